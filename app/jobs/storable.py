"""Postgres stores neither a NUL nor a lone surrogate. Callers may not send them, but a model can."""

import re
from typing import Any

from pydantic import BaseModel

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def clean_text(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)


def storable(model: BaseModel) -> Any:
    return _cleaned(model.model_dump(mode="json", by_alias=True))


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {clean_text(key): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return clean_text(value) if isinstance(value, str) else value
