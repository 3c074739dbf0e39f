"""Changes to a lowered schema that a provider needs, and how they are undone in its reply."""

from typing import Any

import jsonschema_rs

Schema = dict[str, Any]

_ITEM_END = "end_of_item"


def all_required(shape: Schema) -> Schema:
    """The schema with each optional property as a required one that may be null."""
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


def short_last(shape: Schema, *, is_item: bool = False) -> Schema:
    """The schema with a boolean after each array item that may end in free text.

    Moving one of the item's own properties would change what the model decides first.
    """
    if "anyOf" in shape:
        return shape | {"anyOf": [short_last(branch, is_item=is_item) for branch in shape["anyOf"]]}
    if "items" in shape:
        return shape | {"items": short_last(shape["items"], is_item=True)}
    if "properties" not in shape:
        return shape
    properties = {name: short_last(value) for name, value in shape["properties"].items()}
    required = [name for name in properties if name in shape["required"]]
    may_be_last = [*required[-1:], *(name for name in properties if name not in required)]
    if is_item and _ITEM_END not in properties and any(_is_text(properties[name]) for name in may_be_last):
        properties[_ITEM_END] = {"type": "boolean"}
        required.append(_ITEM_END)
    return shape | {"properties": properties, "required": required}


def _is_text(shape: Schema) -> bool:
    return any(each.get("type") == "string" and "enum" not in each for each in shape.get("anyOf", [shape]))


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
            if name != _ITEM_END or name in known or shape["additionalProperties"]
        }
    if isinstance(value, str) and shape.get("type") == "string":
        # Anthropic may return an enum's value in another case.
        spellings = [choice for choice in shape.get("enum", []) if choice.casefold() == value.casefold()]
        return spellings[0] if len(spellings) == 1 else value
    return value
