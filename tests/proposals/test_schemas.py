import json
import socket

import pytest

from app.errors import InvalidRequest
from app.proposals.validation.bounded import validate_bounded
from app.proposals.validation.reading import check_schema, read_schema
from app.settings import Settings

DRAFT_4 = "http://json-schema.org/draft-04/schema#"


def refusal(schema, **settings):
    with pytest.raises(InvalidRequest) as caught:
        check_schema(read_schema(schema, Settings(**settings)))
    return caught.value


def accepts(schema, value):
    found = validate_bounded(schema, value)
    assert not found.schema_is_broken
    return not found.violations


def test_jsonc_loses_its_comments_and_keeps_its_urls():
    text = (
        '\ufeff{ // a "note"\r\n"$id": "https://example.org/a//b", /* more */ "enum": ["/* x */", ",]",], }'
    )
    assert read_schema(text, Settings()) == {"$id": "https://example.org/a//b", "enum": ["/* x */", ",]"]}


def test_a_syntax_error_names_its_line_even_after_comments():
    assert "line 4" in refusal('{\n/* one\ntwo */\n"type" "object"}').detail


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[1]",
        '{"minimum": NaN}',
        '{"minimum": 1e999}',
        '{"const": "\\ud800"}',
        "[" * 9_000,
        "/* " * 150_000,
    ],
    ids=lambda text: text[:20],
)
def test_text_that_is_no_schema_is_refused(text):
    assert refusal(text).code == "invalid_schema"


def test_a_broken_keyword_is_pointed_to():
    ((pointer, detail),) = refusal({"properties": {"age": {"type": "int"}}}).faults
    assert pointer == "/schema/properties/age/type"
    assert '"integer"' in detail


@pytest.mark.parametrize(
    "schema",
    [False, {"$ref": "#/$defs/none"}, {"pattern": "("}, {"$schema": "urn:mine"}, {"dependentRequired": 5}],
    ids=str,
)
def test_a_schema_that_cannot_be_used_is_refused(schema):
    assert refusal(schema).code == "invalid_schema"


def test_a_reference_to_a_url_is_refused_and_not_fetched():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/part.json"
        assert url in refusal({"properties": {"a": {"$ref": url}}}).detail
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_reference_to_a_file_is_refused(tmp_path):
    (tmp_path / "part.json").write_text("{}")
    assert "only to its own parts" in refusal({"$ref": (tmp_path / "part.json").as_uri()}).detail


def test_limits_hold_for_objects_and_for_text():
    assert "SYNTHESIS_MAX_SCHEMA_BYTES" in refusal({"title": "x" * 100}, max_schema_bytes=50).detail
    assert "SYNTHESIS_MAX_JSON_DEPTH" in refusal('{"not":' * 70 + "{}" + "}" * 70).detail


def test_references_that_multiply_are_cut_short():
    steps = {f"s{n}": {"anyOf": [{"$ref": f"#/$defs/s{n + 1}"}] * 2} for n in range(60)}
    schema = {"$ref": "#/$defs/s0", "$defs": steps | {"s60": {"type": "string"}}}
    assert "too much time or memory" in refusal(json.dumps(schema)).detail


@pytest.mark.parametrize("pattern", ["^(a+)+$", r"^(?=a)(a+)+\1$"])
def test_a_pattern_that_backtracks_does_not_stall(pattern):
    assert not accepts({"pattern": pattern}, "a" * 5_000 + "!")


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"$schema": DRAFT_4, "minimum": 1, "exclusiveMinimum": True}, 2, 1),
        ({"minimum": 1, "exclusiveMinimum": True}, 2, 1),
        ({"items": [{"type": "string"}], "additionalItems": False}, ["a"], ["a", "b"]),
        ({"prefixItems": [{"type": "string"}], "unevaluatedItems": False}, ["a"], ["a", "b"]),
        ({"format": "date"}, "2024-02-29", "2023-02-29"),
        ({"pattern": "^(?!tmp)"}, "data", "tmp1"),
        ({"pattern": r"^[\w-.]{2,9}$"}, "a-b.c", "a b"),
        ({"$schema": DRAFT_4, "patternProperties": {"^{{.+}}$": {"type": "null"}}}, {"a": 1}, {"{{a}}": 1}),
        ({"type": "array", "items": {"$ref": "#"}}, [[[]]], [[1]]),
    ],
)
def test_schemas_are_read_as_their_authors_meant(schema, good, bad):
    assert accepts(schema, good)
    assert not accepts(schema, bad)


def test_a_loose_pattern_leaves_the_same_text_elsewhere_alone():
    schema = {"properties": {"a": {"pattern": "{{x}}"}, "b": {"const": "{{x}}"}}, "required": ["{{x}}"]}
    assert accepts(schema, {"a": "{{x}}", "b": "{{x}}", "{{x}}": 1})


@pytest.mark.parametrize("later", [{"const": 5}, {"if": {"minimum": 3}, "then": {"multipleOf": 2}}])
def test_an_older_form_never_switches_off_a_later_keyword(later):
    older = {"minimum": 1, "exclusiveMinimum": True}
    assert refusal(older | {"allOf": [later]}).faults[0][0] == "/schema/exclusiveMinimum"
    assert accepts(older | {"properties": {name: {} for name in later}}, 3)
