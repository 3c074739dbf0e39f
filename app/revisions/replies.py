"""The JSON that models return: its schema, and reading it so that one misshapen item spoils no other."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Item = TypeVar("Item", bound=BaseModel)
Schema = dict[str, Any]


def schema_of(shape: type[BaseModel], **choices: list[str]) -> Schema:
    """Asks for every field, though a reply may leave some out. `choices` are the values of named fields."""
    schema = shape.model_json_schema()

    def strict(node: Schema, name: str = "") -> Schema:
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        if "properties" in node:
            return _object({name: strict(field, name) for name, field in node["properties"].items()})
        if "items" in node:
            return {"type": "array", "items": strict(node["items"], name)}
        values = choices.get(name, node.get("enum"))
        return {"type": node["type"]} | ({} if values is None else {"enum": values})

    return strict(schema)


def lists_of(**items: Schema) -> Schema:
    """The schema of a reply that holds a list of each."""
    return _object({name: {"type": "array", "items": item} for name, item in items.items()})


def _object(properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def items_of(reply: Any, name: str, shape: type[Item]) -> tuple[list[Item], list[str]]:
    """The items of one of the reply's lists, and what is wrong with each that cannot be read."""
    items = reply.get(name) if isinstance(reply, dict) else None
    found, faults = [], []
    for number, item in enumerate(items if isinstance(items, list) else [], 1):
        try:
            found.append(shape.model_validate(item))
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"])) or "the item"
            faults.append(f"Item {number} of `{name}` cannot be read ({field}: {fault['msg']}).")
    return found, faults
