"""A strict provider wants every property, so an optional one is sent as nullable and its null is undone."""

from typing import Any

import jsonschema_rs

Schema = dict[str, Any]


def all_required(shape: Schema) -> Schema:
    if "anyOf" in shape:
        return shape | {"anyOf": [all_required(branch) for branch in shape["anyOf"]]}
    if "items" in shape:
        return shape | {"items": all_required(shape["items"])}
    if "properties" not in shape:
        return shape
    properties = {name: all_required(value) for name, value in shape["properties"].items()}
    for name, value in properties.items():
        if name not in shape["required"] and not _allows_null(value):
            branches = [*value.get("anyOf", [value]), {"type": "null"}]
            properties[name] = (value if "anyOf" in value else {}) | {"anyOf": branches}
    return shape | {"properties": properties, "required": list(properties)}


def _allows_null(shape: Schema) -> bool:
    return not shape or any(branch.get("type") == "null" for branch in shape.get("anyOf", [shape]))


def restored(value: Any, shape: Schema) -> Any:
    if "anyOf" in shape:
        readings = ((branch, restored(value, branch)) for branch in shape["anyOf"])
        return next((read for branch, read in readings if jsonschema_rs.is_valid(branch, read)), value)
    if isinstance(value, list) and "items" in shape:
        return [restored(item, shape["items"]) for item in value]
    if isinstance(value, dict) and "properties" in shape:
        known = shape["properties"]
        return {
            name: restored(item, known.get(name, {}))
            for name, item in value.items()
            if item is not None or name in shape["required"] or _allows_null(known.get(name, {}))
        }
    if isinstance(value, str) and shape.get("type") == "string":
        # Anthropic may return an enum's value in another case.
        spellings = [choice for choice in shape.get("enum", []) if choice.casefold() == value.casefold()]
        return spellings[0] if len(spellings) == 1 else value
    return value
