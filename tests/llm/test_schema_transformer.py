import json

import jsonschema
import pytest

from app.llm.interface import Prompt
from app.llm.schema_transformer import Dialect, transform_schema
from harness.scripted import Scripted

STRICT = Dialect(bounds=frozenset({"minimum"}), all_required=True)
CLOSED = Dialect(max_optional=24)
OPEN = Dialect(open_values=True)
TEXT = {"type": "string"}


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


TREE = record(children={"type": "array", "items": {"$ref": "#"}})
MAP = {"type": "object", "patternProperties": {"^x": record(["path"], path=TEXT)}}
LOOSENED = [
    (record(tags={"type": "array", "items": TEXT, "uniqueItems": True}), {"tags": ["a"]}),
    (record(a=TEXT) | {"propertyNames": {"maxLength": 1}}, {"a": "x"}),
    (record(a=TEXT, b=TEXT) | {"if": {"required": ["a"]}, "then": {"required": ["b"]}}, {"a": "x", "b": "y"}),
    (record(a={"oneOf": [TEXT, {"type": "integer"}]}, never=False), {"a": 1}),
]
INEXPRESSIBLE = [
    (TREE, {"children": [{"children": []}]}),
    (record(a={"$ref": "#/$defs/a"}) | {"$defs": {"a": record(a={"$ref": "#/$defs/a"})}}, {"a": {"a": {}}}),
    (record(map={"type": "object", "additionalProperties": TEXT}), {"map": {"any": "key"}}),
    (record(map={"type": "object"}), {"map": {"any": 1}}),
    (record(map=record(a=TEXT) | {"patternProperties": {"^x": TEXT}}), {"map": {"x1": "a"}}),
    (record(anything={}), {"anything": [1]}),
    (record(["unlisted"], a=TEXT), {"unlisted": 1}),
    (record(a=TEXT) | {"if": {"required": ["a"]}, "then": {"required": ["b"]}}, {"a": "x", "b": "y"}),
    (record(a=TEXT) | {"allOf": [record(b=TEXT)]}, {"b": "y"}),
    (
        record(a={"items": record(b=TEXT)}) | {"allOf": [record(a={"items": record(["c"])})]},
        {"a": [{"c": 1}]},
    ),
    (MAP | {"additionalProperties": {"type": "integer"}}, {"x": {"path": "/"}, "y": 1}),
    (MAP | {"unevaluatedProperties": {"type": "integer"}}, {"y": 1}),
    (MAP | record(a=TEXT), {"y": 1}),
    (
        {"type": "object", "patternProperties": {".": record(["a"], a=TEXT), "^x": record(["b"], b=TEXT)}},
        {"x": {"a": "1", "b": "2"}},
    ),
    (MAP | {"additionalProperties": True}, {"y": [1]}),
    (record(pair={"type": "array", "items": [TEXT, {"type": "integer"}]}), {"pair": ["a", 1]}),
    ({"type": "array", "items": TEXT}, ["a"]),
    (True, 1),
]


@pytest.mark.parametrize(("schema", "value"), LOOSENED)
@pytest.mark.parametrize("dialect", [STRICT, CLOSED, OPEN])
def test_a_rule_that_the_provider_lacks_is_left_to_the_prompt(schema, value, dialect):
    transformed = transform_schema(schema, dialect)
    jsonschema.validate(value, transformed.schema)
    assert not transformed.exact


@pytest.mark.parametrize(("schema", "value"), INEXPRESSIBLE)
def test_a_copy_never_forbids_what_the_original_asks_for(schema, value):
    assert transform_schema(schema, STRICT) is transform_schema(schema, CLOSED) is None
    if transformed := transform_schema(schema, OPEN):
        jsonschema.validate(value, transformed.schema)


@pytest.mark.parametrize(
    ("schema", "wrong"),
    [
        (MAP, {"x": {"delay": 1}}),
        (record(["a"], a=TEXT) | {"if": {"required": ["a"]}, "then": {"required": ["b"]}}, {"b": "y"}),
        (record(a={"enum": ["x"]}) | {"allOf": [record(b=TEXT)]}, {"a": "y"}),
    ],
)
def test_an_open_copy_keeps_the_rules_that_it_can(schema, wrong):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(wrong, transform_schema(schema, OPEN).schema)


def test_a_property_is_not_taken_for_a_keyword():
    names = ["type", "title", "minimum", "$ref", "properties", "enum"]
    schema = record(names, **dict.fromkeys(names, TEXT))
    assert transform_schema(schema, CLOSED).schema == schema | {"additionalProperties": False}


@pytest.mark.parametrize(("length", "sent"), [(20, True), (5_000, False)])
def test_a_least_length_is_sent_unless_its_grammar_would_be_huge(length, sent):
    transformed = transform_schema(
        record(a=TEXT | {"minLength": length}), Dialect(bounds=frozenset({"minLength"}))
    )
    assert ("minLength" in transformed.schema["properties"]["a"]) == transformed.exact == sent


def test_references_are_written_out():
    schema = record(["a"], a={"$ref": "#/definitions/x~1y"}) | {"definitions": {"x/y": TEXT}}
    assert transform_schema(schema, CLOSED).schema["properties"] == {"a": TEXT}


@pytest.mark.parametrize("dialect", [CLOSED, OPEN])
def test_references_that_multiply_stay_small(dialect):
    doubling = {
        str(n): record(a={"$ref": f"#/$defs/{n + 1}"}, b={"$ref": f"#/$defs/{n + 1}"}) for n in range(60)
    }
    transformed = transform_schema({"$ref": "#/$defs/0", "$defs": doubling | {"60": TEXT}}, dialect)
    assert transformed is None or len(json.dumps(transformed.schema)) < 100_000


def test_too_many_optional_properties_for_anthropic():
    assert transform_schema(record(**{f"p{n}": TEXT for n in range(25)}), CLOSED) is None


def test_only_the_nulls_that_lowering_brought_are_removed():
    either = {"anyOf": [record(["a"], a=TEXT, x=TEXT), record(["b", "x"], b=TEXT, x={"type": "null"})]}
    transformed = transform_schema(
        record(absent=TEXT, empty={"type": ["string", "null"]}, rows={"items": either}), STRICT
    )
    written = {"absent": None, "empty": None, "rows": [{"a": "1", "x": None}, {"b": "2", "x": None}]}
    jsonschema.validate(written, transformed.schema)
    assert transformed.schema["required"] == ["absent", "empty", "rows"]
    assert transformed.restore(written) == {"empty": None, "rows": [{"a": "1"}, {"b": "2", "x": None}]}


def test_an_enum_value_gets_its_own_case_back():
    assert transform_schema(record(a={"enum": ["Daily", None]}), CLOSED).restore({"a": "daily"}) == {
        "a": "Daily"
    }


@pytest.mark.anyio
@pytest.mark.parametrize("schema", [TREE, False])
async def test_without_a_copy_the_schema_goes_into_the_prompt(schema):
    model = Scripted([{}])
    await model.run(None).writer.write(Prompt("write", "Write.", "A tree", schema))
    assert model.prompts[0].schema is None
    assert json.loads(model.prompts[0].system.splitlines()[-1]) == schema
