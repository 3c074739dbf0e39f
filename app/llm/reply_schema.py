"""The JSON Schema that a model is asked to follow, from the Pydantic model that reads its reply."""

from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

# In a field's `json_schema_extra`: the model need not write it.
OPTIONAL: Schema = {"optional": True}


def schema_of(shape: type[BaseModel], **choices: list[str]) -> Schema:
    """Asks for every field, though a reply may leave some out. `choices` are the values of named fields."""
    schema = shape.model_json_schema()

    def strict(node: Schema, name: str = "") -> Schema:
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        if fields := node.get("properties"):
            required = [name for name, field in fields.items() if not field.get("optional")]
            return _object({name: strict(field, name) for name, field in fields.items()}, required)
        if "items" in node:
            bound = {"maxItems": node["maxItems"]} if "maxItems" in node else {}
            return {"type": "array", "items": strict(node["items"], name), **bound}
        values = choices.get(name, node.get("enum"))
        return {"type": node["type"]} | ({} if values is None else {"enum": values})

    return strict(schema)


def lists_of(**items: Schema) -> Schema:
    """The schema of a reply that holds a list of each."""
    return _object({name: {"type": "array", "items": item} for name, item in items.items()}, list(items))


def _object(properties: Schema, required: list[str]) -> Schema:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
