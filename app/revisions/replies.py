"""Reads the JSON that models return, so that one misshapen item spoils no other."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Item = TypeVar("Item", bound=BaseModel)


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
