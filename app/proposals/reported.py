"""Errors as a caller or a validation tool words them."""

import re
from typing import Any

from app.proposals.documents import compact
from app.proposals.schemas import ProposalError
from app.wire import json_pointer

_PLACES = (
    "pointer",
    "instancePath",
    "instance_path",
    "instanceLocation",
    "json_path",
    "path",
    "loc",
    "field",
)
_MESSAGES = ("detail", "message", "msg", "error", "description")
_LONGEST = 3_000


def reported_error(entry: Any, rule: str) -> ProposalError:
    fields = entry if isinstance(entry, dict) else {}
    place = next((fields[name] for name in _PLACES if name in fields), "")
    whole = entry if isinstance(entry, str) else compact(entry)
    message = next((fields[name] for name in _MESSAGES if isinstance(fields.get(name), str)), "") or whole
    return ProposalError(pointer=_as_pointer(place), rule=rule, detail=message[:_LONGEST])


def _as_pointer(place: Any) -> str:
    """Reads `/a/0`, `#/a/0`, `$.a[0]`, `a.0` and `["a", 0]`."""
    if isinstance(place, list):
        return json_pointer(*place)
    if not isinstance(place, str):
        return ""
    if place.startswith(("/", "#")):
        return place.removeprefix("#")
    return json_pointer(*re.findall(r"[^./\[\]'\"]+", place.removeprefix("$")))
