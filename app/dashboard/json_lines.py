"""Finds the line of JSON that an error points to, in a proposal or in a request as it was typed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from app.dashboard.forms import FieldError
from app.errors import InvalidRequest, SynthesisError
from app.proposals.schemas import ProposalAttempt, ProposalError
from app.wire import json_pointer

_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_EXCERPT = 60


@dataclass
class Line:
    pointer: str | None  # None for a closing bracket
    depth: int
    key: str
    value: str
    comma: str
    changed: bool = False
    errors: list[ProposalError] = field(default_factory=list)


def json_lines(attempt: ProposalAttempt) -> list[Line]:
    lines = list(_lines(attempt.proposal, "", 0, "", ""))
    places = {line.pointer: line for line in lines}
    for error in attempt.errors:
        pointer = error.pointer
        while pointer not in places:  # a caller's error may point to something that is not there
            pointer = pointer.rpartition("/")[0]
        places[pointer].errors.append(error)
    for change in (*attempt.changes, *attempt.local_repairs):
        if change.type != "deletion" and change.pointer in places:
            places[change.pointer].changed = True
    return lines


def _lines(value: Any, pointer: str, depth: int, key: str, comma: str) -> Iterator[Line]:
    if not (isinstance(value, dict | list) and value):
        yield Line(pointer, depth, key, as_json(value), comma)
        return
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    yield Line(pointer, depth, key, opening, "")
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for place, (step, child) in enumerate(members, start=1):
        name = as_json(step) + ": " if isinstance(step, str) else ""
        yield from _lines(child, pointer + json_pointer(step), depth + 1, name, "," * (place < len(value)))
    yield Line(None, depth, "", closing, comma)


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def errors_by_line(text: str, error: SynthesisError) -> list[FieldError]:
    """Returns the faults of the request `text`, each with its line where it has one."""
    if not isinstance(error, InvalidRequest):
        return [FieldError(error.detail)]
    try:
        json.loads(text)
        return [_at(text, _offset(text, pointer), pointer, detail) for pointer, detail in error.faults]
    except json.JSONDecodeError as broken:
        return [_at(text, broken.pos, "", error.detail)]
    except (ValueError, RecursionError):
        return [FieldError(error.detail)]


def _at(text: str, offset: int | None, pointer: str, detail: str) -> FieldError:
    if offset is None:
        return FieldError(detail, pointer)
    line = text.count("\n", 0, offset) + 1
    before = text[max(0, offset - _EXCERPT) : offset].rpartition("\n")[2]
    excerpt = before + text[offset : offset + _EXCERPT].partition("\n")[0]
    return FieldError(detail, f"Line {line}, {pointer}".removesuffix(", "), "body", line, excerpt.strip())


def _offset(text: str, pointer: str) -> int | None:
    """Returns where the member begins or, if it is missing, the nearest one that should hold it."""
    found, value = None, len(text) - len(text.lstrip())
    for step in pointer.split("/")[1:]:
        member = next((each for each in _members(text, value) if json_pointer(each[0]) == f"/{step}"), None)
        if member is None:
            break
        _, found, value = member
    return found


def _members(text: str, start: int) -> Iterator[tuple[str | int, int, int]]:
    """Yields each member's key, where the member begins, and where its value does."""

    def next_value(offset: int) -> int:
        gap = _BETWEEN_VALUES.match(text, offset)
        return gap.end() if gap else offset

    decode, end = json.JSONDecoder().raw_decode, start + 1
    for key in count() if text[start] in "[{" else ():
        member = value = next_value(end)
        if text[member] in "]}":
            return
        if text[start] == "{":
            key, end = decode(text, member)
            value = next_value(end)
        yield key, member, value
        _, end = decode(text, value)
