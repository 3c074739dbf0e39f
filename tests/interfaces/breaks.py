"""The ways in which a new OpenAPI description would break a client that was generated from an old one.

What a client sends must still be accepted, and what it receives must still be what it was promised.
"""

import math

_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_TYPES = ("null", "boolean", "number", "string", "array", "object")


def breaks(old, new):
    comparison = _Comparison(old, new)
    # Generators name their classes after these.
    found = [f"{name}: the schema is gone" for name in _schemas(old) if name not in _schemas(new)]
    for path, operations in old["paths"].items():
        for method, before in operations.items():
            place = f"{method.upper()} {path}"
            after = new["paths"].get(path, {}).get(method)
            found += comparison.operation(before, after, place) if after else [f"{place}: the route is gone"]
    return found


def _schemas(spec):
    return spec["components"]["schemas"]


class _Comparison:
    def __init__(self, old, new):
        self._old, self._new = old, new
        self._compared = set()

    def operation(self, old, new, place):
        for key in ("operationId", "tags", "security"):
            if old.get(key) != new.get(key):
                yield f"{place}: `{key}` has changed"
        yield from self._schema(_parameters(old), _parameters(new), f"{place} parameters", sent=True)
        if new.get("requestBody", {}).get("required") and not old.get("requestBody", {}).get("required"):
            yield f"{place}: a body is now required"
        yield from self._content(old.get("requestBody", {}), new.get("requestBody", {}), place, sent=True)
        for status, before in old["responses"].items():
            after = new["responses"].get(status)
            if after is None:
                yield f"{place} {status}: the response is gone"
                continue
            for header in before.get("headers", {}).keys() - after.get("headers", {}).keys():
                yield f"{place} {status}: the header {header} is gone"
            yield from self._content(before, after, f"{place} {status}", sent=False)

    def _content(self, old, new, place, *, sent):
        for media_type, before in old.get("content", {}).items():
            if after := new.get("content", {}).get(media_type):
                yield from self._schema(before["schema"], after["schema"], place, sent=sent)
            else:
                yield f"{place}: {media_type} is gone"

    def _schema(self, old, new, place, *, sent):
        """`sent` says that the client writes the value. Otherwise it reads it."""
        branch = old.get("anyOf", [old])[0]
        if sent and "$ref" in branch and new.get("anyOf") == [branch, {"type": "string"}]:
            old = new = branch  # a string may stand in the object's place
        if "$ref" in old and "$ref" in new:
            if (pair := (old["$ref"], new["$ref"], sent)) in self._compared:
                return
            self._compared.add(pair)
            place = old["$ref"].rpartition("/")[2]
        before, after = _by_type(old, self._old), _by_type(new, self._new)
        written, read = (before, after) if sent else (after, before)
        for name, branch in written.items():
            reader = read.get(name) or (name == "integer" and read.get("number"))
            if not reader:
                yield f"{place}: {'no longer takes' if sent else 'may now be'} {name}"
                continue
            yield from (f"{place}: {fault}" for fault in _value_faults(branch, reader))
            yield from self._parts(*((branch, reader) if sent else (reader, branch)), place, sent=sent)

    def _parts(self, old, new, place, *, sent):
        for name, before in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self._schema(before, new["properties"][name], f"{place}.{name}", sent=sent)
            else:
                yield f"{place}.{name}: the field is gone"
        was, now = set(old.get("required", ())), set(new.get("required", ()))
        for name in sorted(now - was if sent else (was - now) & new.get("properties", {}).keys()):
            yield f"{place}.{name}: {'is now required' if sent else 'may now be missing'}"
        for key in ("items", "additionalProperties"):
            before, after = ({} if side.get(key, True) is True else side[key] for side in (old, new))
            if sent and after is False and before is not False:
                yield f"{place}: unknown fields are now refused"
            elif (before or after) and before is not False and after is not False:
                yield from self._schema(before, after, f"{place}[]", sent=sent)


def _parameters(operation):
    parameters = {f"{each['name']} ({each['in']})": each for each in operation.get("parameters", ())}
    return {
        "type": "object",
        "properties": {name: parameter["schema"] for name, parameter in parameters.items()},
        "required": [name for name, parameter in parameters.items() if parameter.get("required")],
    }


def _by_type(schema, spec):
    """The branches of a schema, by JSON type."""
    if "$ref" in schema:
        return _by_type(_schemas(spec)[schema["$ref"].rpartition("/")[2]], spec)
    if "anyOf" in schema:
        branches = [pair for branch in schema["anyOf"] for pair in _by_type(branch, spec).items()]
        assert len(dict(branches)) == len(branches), "Two branches of one type cannot be compared."
        return dict(branches)
    types = schema.get("type", _TYPES)
    return {name: schema | {"type": name} for name in ([types] if isinstance(types, str) else types)}


def _value_faults(written, read):
    """Why a value that fits `written` may not fit `read`."""
    for key in _UPPER_BOUNDS:
        if written.get(key, math.inf) > read.get(key, math.inf):
            yield f"`{key}` has changed"
    for key in _LOWER_BOUNDS:
        if written.get(key, -math.inf) < read.get(key, -math.inf):
            yield f"`{key}` has changed"
    for key in ("format", "pattern", "const"):
        if key in read and written.get(key) != read[key]:
            yield f"`{key}` has changed"
    if "enum" in read and not ("enum" in written and set(written["enum"]) <= set(read["enum"])):
        yield "`enum` has changed"
