"""Rewrites a JSON Schema into the subset that a provider enforces.

The copy may allow more than the original, which the caller still validates against. It forbids nothing but
properties that the original does not name. Where that cannot be had, there is no copy.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from app.llm.reshaping import Schema, all_required, restored, short_last

_MAX_NODES = 1_000  # references are written out, which can multiply a schema
_MAX_DEPTH = 20
_MAX_MIN_LENGTH = 500  # a grammar spells out every character of it
_STRUCTURE = {
    "type",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "enum",
    "const",
    "description",
}
_NOTES = {"$schema", "$id", "id", "$comment", "$defs", "definitions", "title"}
_CONDITIONS = ("allOf", "anyOf", "oneOf", "then", "else", "dependencies", "dependentSchemas", "contains")
_TYPE_NAMES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


@dataclass(frozen=True)
class Dialect:
    bounds: frozenset[str] = frozenset()  # the numeric keywords that it enforces
    all_required: bool = False  # an optional property must be sent as a nullable one
    max_optional: int | None = None
    open_values: bool = False  # it can leave a value or an object's keys free
    shown_to_model: bool = True  # false where the schema only steers the sampler
    short_last: bool = False  # it may end an array after one item whose last property is long text


@dataclass(frozen=True)
class Lowered:
    schema: Schema  # what the provider is sent
    exact: bool  # false when it lacks a rule of the original
    _shape: Schema

    def restore(self, value: Any) -> Any:
        """The value without what was added for the provider's sake, and with its enum values respelled."""
        return restored(value, self._shape)


class _Inexpressible(Exception):
    pass


def lower(schema: Schema | bool, dialect: Dialect) -> Lowered | None:
    lowering = _Lowering(schema, dialect)
    try:
        shape = lowering.node(schema, depth=0)
    except _Inexpressible:
        return None
    too_loose = dialect.max_optional is not None and lowering.optional > dialect.max_optional
    if not shape or too_loose or (shape.get("type") != "object" and not dialect.open_values):
        return None
    sent = all_required(shape) if dialect.all_required else shape
    return Lowered(short_last(sent) if dialect.short_last else sent, lowering.exact, shape)


class _Lowering:
    def __init__(self, root: Schema | bool, dialect: Dialect) -> None:
        self._root = root
        self._dialect = dialect
        self._nodes = 0
        self._entered: list[str] = []
        self.exact = True
        self.optional = 0

    def node(self, schema: Any, depth: int) -> Schema:
        self._nodes += 1
        try:
            if not isinstance(schema, dict) or self._nodes > _MAX_NODES or depth > _MAX_DEPTH:
                raise _Inexpressible
            return self._expressed(schema, depth + 1)
        except _Inexpressible:
            if not self._dialect.open_values:
                raise
            self.exact = False
            return {}

    def _expressed(self, schema: Schema, depth: int) -> Schema:
        if "$ref" in schema:
            return self._referenced(schema, depth)
        if "$dynamicRef" in schema or "$recursiveRef" in schema:
            raise _Inexpressible
        kinds = _kinds(schema)
        if "enum" in schema or "const" in schema:
            lowered = _choice(schema["enum"] if "enum" in schema else [schema["const"]])
        elif kinds:
            lowered = _union([self._typed(schema, kind, depth) for kind in kinds])
        else:
            return self._combined(schema, depth)
        self.exact &= schema.keys() <= _STRUCTURE | _NOTES | lowered.keys()
        return _described(lowered, schema)

    def _referenced(self, schema: Schema, depth: int) -> Schema:
        reference = schema["$ref"]
        if reference in self._entered or not reference.startswith("#/") or _named(_beside(schema, "$ref")):
            raise _Inexpressible
        target: Any = self._root
        try:
            for step in unquote(reference).split("/")[1:]:
                target = target[
                    int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")
                ]
        except (LookupError, TypeError, ValueError):
            raise _Inexpressible from None
        self.exact &= not _beside(schema, "$ref")
        self._entered.append(reference)
        lowered = self.node(target, depth)
        self._entered.pop()
        return _described(lowered, schema)

    def _combined(self, schema: Schema, depth: int) -> Schema:
        keyword = next((word for word in ("anyOf", "oneOf", "allOf") if word in schema), None)
        if (
            keyword is None
            or (keyword == "allOf" and len(schema[keyword]) > 1)
            or _named(_beside(schema, keyword))
        ):
            raise _Inexpressible
        self.exact &= keyword != "oneOf" and not _beside(schema, keyword)
        return _described(_union([self.node(branch, depth) for branch in schema[keyword]]), schema)

    def _typed(self, schema: Schema, kind: str, depth: int) -> Schema:
        lowered: Schema = {"type": kind}
        if kind == "object":
            lowered |= self._object(schema, depth)
        elif kind == "array":
            if "prefixItems" in schema:
                raise _Inexpressible
            lowered["items"] = self.node(schema.get("items", True), depth)
        if kind in ("object", "array"):
            # A condition may be left out only while the properties that it asks for can still be written.
            conditions = [schema.get(word) for word in (*_CONDITIONS, "dependentRequired")]
            if any(conditions) and not _named(conditions) <= _named(lowered):
                if kind == "array" or not self._dialect.open_values:
                    raise _Inexpressible
                lowered = _opened(lowered)
        bounds = {
            "array": ("minItems", "maxItems"),
            "string": ("minLength",) if schema.get("minLength", 0) <= _MAX_MIN_LENGTH else (),
            "integer": ("minimum", "maximum"),
            "number": ("minimum", "maximum"),
        }
        return lowered | {
            word: schema[word]
            for word in bounds.get(kind, ())
            if word in schema and word in self._dialect.bounds
        }

    def _object(self, schema: Schema, depth: int) -> Schema:
        declared = {name: value for name, value in schema.get("properties", {}).items() if value is not False}
        required = schema.get("required", [])
        others = schema.get("additionalProperties")
        needs_others = "patternProperties" in schema or schema.get("minProperties", 0) > len(declared)
        is_open = needs_others or (others is not False and (others is not None or not declared))
        if is_open and not self._dialect.open_values:
            raise _Inexpressible
        self.optional += len(declared.keys() - set(required))
        declared |= {name: True for name in required if name not in declared}
        return {
            "properties": {name: self.node(value, depth) for name, value in declared.items()},
            "required": required,
            "additionalProperties": is_open and self._other_values(schema, depth),
        }

    def _other_values(self, schema: Schema, depth: int) -> Schema | bool:
        """The keys are left free, so a value may follow the pattern's schema or that of the others."""
        patterns = schema.get("patternProperties", {})
        if len(patterns) > 1:
            return True  # a key may match two, and need the properties of both
        # A plain map means its pattern for every key. Beside other rules, a pattern is for some keys only.
        is_map = schema.keys().isdisjoint({"properties", "unevaluatedProperties", *_CONDITIONS})
        allowed = [*patterns.values(), schema.get("additionalProperties", not is_map)]
        branches = [self.node(each, depth) for each in allowed if each is not False]
        return _union(branches) if branches and all(branches) else True


def _opened(shape: Schema) -> Schema:
    """The object with room for any property, at any depth. Its plain values keep their rules."""
    properties: Schema = {
        name: {} if _has_objects(value) else value for name, value in shape["properties"].items()
    }
    return shape | {"properties": properties, "additionalProperties": True}


def _has_objects(shape: Schema) -> bool:
    inner = [shape["items"]] if "items" in shape else shape.get("anyOf", [])
    return "properties" in shape or any(map(_has_objects, inner))


def _kinds(schema: Schema) -> list[str]:
    kind = schema.get("type") or (
        "object" if "properties" in schema else "array" if "items" in schema else []
    )
    return [kind] if isinstance(kind, str) else kind


def _choice(values: list[Any]) -> Schema:
    by_type: dict[str, list[Any]] = {}
    for value in values:
        if type(value) not in _TYPE_NAMES:
            raise _Inexpressible
        by_type.setdefault(_TYPE_NAMES[type(value)], []).append(value)
    return _union(
        [{"type": kind} if kind == "null" else {"type": kind, "enum": same} for kind, same in by_type.items()]
    )


def _union(branches: list[Schema]) -> Schema:
    if not branches or not all(branches):
        raise _Inexpressible
    flat = [inner for branch in branches for inner in branch.get("anyOf", [branch])]
    return flat[0] if len(flat) == 1 else {"anyOf": flat}


def _described(lowered: Schema, original: Schema) -> Schema:
    return (
        lowered | {"description": original["description"]}
        if lowered and "description" in original
        else lowered
    )


def _beside(schema: Schema, keyword: str) -> Schema:
    return {word: value for word, value in schema.items() if word not in {keyword, "description", *_NOTES}}


def _named(schema: Any) -> set[str]:
    """The property names that it mentions at any depth. A reference may hide any, so it counts as one."""
    return set(_names(schema))


def _names(schema: Any) -> Iterator[str]:
    if isinstance(schema, list):
        for item in schema:
            yield from [item] if isinstance(item, str) else _names(item)
    elif isinstance(schema, dict):
        for word, value in schema.items():
            if word == "properties" and isinstance(value, dict):
                yield from value
                yield from _names(list(value.values()))
            elif word in ("$ref", "patternProperties"):
                yield word
            elif word not in ("enum", "const", "type", "default", "examples"):
                yield from _names(value)
