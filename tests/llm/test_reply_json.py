import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.llm.reply_json import json_in

OBJECT = {"type": "object"}
VALUE = {"code": '```json\n{"a": [1}\n```', "note": "</think> // kept,}"}
TEXT = json.dumps(VALUE)


@pytest.mark.parametrize(
    "reply",
    [
        TEXT,
        f"\ufeff{TEXT}",
        f"```json\n{TEXT}\n```",
        f"```json\r\n{TEXT}\r\n```\r\nThat is all {{name}} needs.",
        f'As [1] says, with {{"a": 1}} and a stray {{ in it:\n{TEXT}',
        f'<think>Perhaps {{"code": "{"a long first try " * 9}"}} or {{"</think>\n{TEXT}',
        f'Perhaps {{"code"\n</think>{TEXT}',
        f"Here it is: {TEXT}",
        TEXT[:-1] + ", // done\n}",
    ],
)
def test_the_object_is_found_unchanged(reply):
    assert json_in(reply, OBJECT) == VALUE


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "See [1].",
        '{"items": [{"a": 1}, {"a": 2}',
        '{"a": oops, "inner": {"b": 1}}',
        "{'a': 1, 'inner': {}}",
        '{a: 1, "inner": {"b": 1}}',
        '<think>{"a": 1}',
        pytest.param('{"a": 1' + "/* " * 100_000, id="unclosed comments"),
        '{"a": NaN}',
        '{"a": 1e999}',
        pytest.param('{"a":' * 5000 + "1" + "}" * 5000, id="deep"),
    ],
)
def test_nothing_is_completed_or_guessed(reply):
    with pytest.raises(ValueError, match=r"\w"):
        json_in(reply, OBJECT)


def test_what_no_database_stores_is_replaced():
    assert json_in(r'{"a\u0000": "\ud83d"}', OBJECT) == {"a\ufffd": "\ufffd"}


texts = st.text(st.sampled_from('{}[]"\\`/,\n a<>'))
values = st.recursive(
    texts | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=6
)


@given(st.dictionaries(texts, values), st.sampled_from(["%s", "Per [2]:\n```json\n%s\n```\nDone."]))
def test_any_object_survives_its_wrapping(value, wrapping):
    assert json_in(wrapping % json.dumps(value), OBJECT) == value
