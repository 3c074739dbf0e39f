"""A result as JSON that Postgres can store."""

from typing import Any

from pydantic import BaseModel

from app.text.unstorable import UNSTORABLE
from app.text.unstorable import replace_unstorable as clean_text

__all__ = ["UNSTORABLE", "clean_text", "storable"]


def storable(model: BaseModel) -> Any:
    return _cleaned(model.model_dump(mode="json", by_alias=True))


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {clean_text(key): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return clean_text(value) if isinstance(value, str) else value
