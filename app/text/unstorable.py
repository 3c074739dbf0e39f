"""Postgres stores neither a NUL nor a lone surrogate. A model may write them, and a source may hold them."""

import re
from typing import Any

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

# A noncharacter takes their place in a stored request, so that the job can still warn of them.
_PLACEHOLDER = "\ufdd0"
_REMOVED = re.compile(f"[\x00\ud800-\udfff{_PLACEHOLDER}]")


def replace_unstorable(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)


def storable_json(value: Any) -> Any:
    return _replaced(value, UNSTORABLE, "\ufffd")


def with_placeholders(value: Any) -> Any:
    return _replaced(value, UNSTORABLE, _PLACEHOLDER)


def without_unstorable(value: Any) -> Any:
    """Returns the JSON value with neither these characters nor their placeholders."""
    return _replaced(value, _REMOVED, "")


def _replaced(value: Any, pattern: re.Pattern[str], new: str) -> Any:
    if isinstance(value, dict):
        return {_replaced(key, pattern, new): _replaced(item, pattern, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, pattern, new) for item in value]
    return pattern.sub(new, value) if isinstance(value, str) else value
