"""A proposal as lines of JSON, with each error under the line that it points to."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from app.proposals.schemas import ProposalAttempt, ProposalError
from app.wire import json_pointer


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
    for count, (step, child) in enumerate(members, start=1):
        name = as_json(step) + ": " if isinstance(step, str) else ""
        yield from _lines(child, pointer + json_pointer(step), depth + 1, name, "," * (count < len(value)))
    yield Line(None, depth, "", closing, comma)


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
