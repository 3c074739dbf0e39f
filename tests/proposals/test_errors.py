import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.proposals.validation.validating import validate
from app.proposals.validation.violations import value_at

pytestmark = pytest.mark.anyio

PAYMENT = {
    "oneOf": [
        {"required": ["by", "last4"], "properties": {"by": {"const": "card"}, "last4": {"type": "string"}}},
        {"required": ["by", "days"], "properties": {"by": {"const": "invoice"}, "days": {"type": "integer"}}},
    ]
}
DELIVERY = {
    "if": {"required": ["by"], "properties": {"by": {"const": "post"}}},
    "then": {"required": ["street"]},
    "else": {"properties": {"street": False}},
}


@pytest.mark.parametrize(
    ("schema", "value", "pointer", "detail"),
    [
        (PAYMENT, {"by": "invoice", "days": "soon"}, "/days", '"days" must be a whole number, not "soon".'),
        (PAYMENT, {"by": "card", "days": 3}, "", 'The proposal must have the property "last4".'),
        (
            PAYMENT,
            {"by": "cash", "days": 3, "last4": "1"},
            "/by",
            '"by" must be "card" or "invoice", not "cash".',
        ),
        (
            {"anyOf": [{"type": "string"}, {"type": "null"}]},
            [],
            "",
            "The proposal must be a string or null, not a list.",
        ),
        (
            {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]},
            {},
            "",
            'The proposal must meet one of these: (1) it must have the property "a"; '
            'or (2) it must have the property "b".',
        ),
        (
            {"items": {"$ref": "#/$defs/delivery"}, "$defs": {"delivery": DELIVERY}},
            [{"by": "post"}],
            "/0",
            'This item must have the property "street" (because "by" is "post").',
        ),
        (DELIVERY, {"street": "Elm"}, "/street", '"street" must be left out (unless "by" is "post").'),
        (
            {"propertyNames": {"maxLength": 1}},
            {"ab": 1},
            "",
            'The proposal must not have the property "ab": a name must have at most 1 character, not 2.',
        ),
        (
            {"contains": {"const": 1}},
            [2],
            "",
            'The proposal must have at least 1 of its items fit {"const": 1}.',
        ),
        (
            {"additionalProperties": {"maximum": 1}},
            {"a/b~": 2},
            "/a~1b~0",
            '"a/b~" must be at most 1, not 2.',
        ),
        ({"additionalProperties": {"maximum": 1}}, {"007": 2}, "/007", '"007" must be at most 1, not 2.'),
    ],
)
async def test_an_error_has_its_pointer_and_plain_words(proposing, schema, value, pointer, detail):
    assert (await proposing(schema=schema, original_proposal=value)).errors == [(pointer, detail)]


@pytest.mark.parametrize(
    ("schema", "sent", "meant"),
    [
        ({"type": "integer"}, " 12 ", 12),
        ({"type": "number"}, "1e-3", 0.001),
        ({"type": "boolean"}, "False", False),
        ({"enum": ["fixed_income", "equity"]}, "Fixed Income", "fixed_income"),
        ({"enum": [1, 2]}, "2", 2),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, "5", 5),
        ({"properties": {"a": {"type": "string"}}}, {"a": None}, {}),
        (PAYMENT, {"by": "INVOICE", "days": "30"}, {"by": "invoice", "days": 30}),
        (
            {"properties": {"by": {"enum": ["post"]}}, **DELIVERY},
            {"by": "Post", "street": "Elm"},
            {"by": "post", "street": "Elm"},
        ),
    ],
)
def test_local_repairs(schema, sent, meant):
    assert validate(schema, sent, repair=True)[:2] == (meant, [])


@pytest.mark.parametrize(
    ("schema", "sent"),
    [
        ({"type": "integer"}, "1.5"),
        ({"type": "integer"}, "007"),
        ({"type": "number"}, "1,200"),
        ({"type": "number"}, "1e999"),
        ({"type": "number"}, "0.12345678901234567890123"),
        ({"type": "boolean"}, "yes"),
        ({"enum": ["Mb", "MB"]}, "mb"),
        ({"enum": ["1"]}, "-1"),
        ({"maximum": 5}, 6),
        ({"items": {"type": "string"}}, [None]),
        ({"required": ["a"], "properties": {"a": {"type": "string"}}}, {"a": None}),
        ({"required": ["a"], "properties": {"a": {"default": 1}}}, {}),
        ({"additionalProperties": False}, {"a": 1}),
    ],
)
def test_what_needs_a_guess_is_left_to_the_model(schema, sent):
    found = validate(schema, sent, repair=True)
    assert found.document == sent
    assert found.violations


keys = st.sampled_from(["a", "b", "", "0", "01", "then"])
scalars = st.sampled_from([None, True, 0, 1, 2.5, "1", "true", "a", "A"])
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner))
schemas = st.recursive(
    st.one_of(
        st.booleans(),
        st.fixed_dictionaries({"type": st.sampled_from(["integer", "string", "object", "boolean", "array"])}),
        st.fixed_dictionaries({"enum": st.lists(scalars, min_size=1, max_size=2, unique_by=repr)}),
        st.fixed_dictionaries({"required": st.lists(keys, unique=True, max_size=2)}),
    ),
    lambda inner: st.fixed_dictionaries(
        {},
        optional={
            "properties": st.dictionaries(keys, inner, max_size=3),
            **dict.fromkeys(["anyOf", "oneOf"], st.lists(inner, min_size=1, max_size=3)),
            **dict.fromkeys(["items", "additionalProperties", "propertyNames", "not", "if", "then"], inner),
        },
    ),
    max_leaves=12,
)


@given(schemas, st.lists(values, min_size=5, max_size=5), st.booleans())
def test_the_verdict_is_that_of_a_second_validator_and_each_fault_has_a_place(schema, documents, repair):
    for document in documents:
        found = validate(schema, document, repair)
        assert (not found.violations) == jsonschema.Draft202012Validator(schema).is_valid(found.document)
        for fault in found.violations:
            value_at(found.document, fault.path)
        if jsonschema.Draft202012Validator(schema).is_valid(document):
            assert found.document is document
