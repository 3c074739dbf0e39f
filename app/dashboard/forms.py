"""Turns a request into the fields of a plain form, and back.

A field is named by its path, such as `topic/title`. In a list it is `sources/<row>/text`, where `<row>` is
any token that stays with the row. What no control shows stands as JSON in the field `*`, so nothing is lost.
"""

import copy
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from app.errors import InvalidRequest, SynthesisError
from app.jobs.intake import read_json
from app.reports.page import Control, ControlList
from app.settings import Settings

OTHERS = "*"
Controls = Sequence[Control | ControlList]


class FieldError(NamedTuple):
    detail: str
    label: str = ""  # its place, in words
    name: str | None = None  # the field
    line: int | None = None
    excerpt: str = ""


@dataclass
class FilledForm:
    controls: Controls
    fields: dict[str, str] = field(default_factory=dict)
    errors: list[FieldError] = field(default_factory=list)
    posted: bool = False  # its fields are newer than any that the browser has kept

    @classmethod
    def of(cls, controls: Controls, request: dict[str, Any]) -> "FilledForm":
        return cls(controls, _fields(controls, request))

    def request(self, settings: Settings) -> dict[str, Any]:
        """Raises InvalidRequest for a field that should hold JSON and does not."""
        return _request(self.controls, self.fields, "", settings)

    def rows(self, control: ControlList) -> list[str]:
        return list(_rows(control, self.fields))

    def refuse(self, error: SynthesisError) -> None:
        """Puts each of the error's faults at its field."""
        faults = error.faults if isinstance(error, InvalidRequest) else [("", error.detail)]
        self.errors = [_placed(self.controls, self.fields, pointer, detail) for pointer, detail in faults]

    def others(self, name: str) -> dict[str, Any]:
        """Returns what a `*` field holds, or nothing if that is no JSON object."""
        with suppress(ValueError, RecursionError):
            if isinstance(held := json.loads(self.fields.get(name, "")), dict):
                return held
        return {}


def indented_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def _fields(controls: Controls, request: dict[str, Any]) -> dict[str, str]:
    fields: dict[str, str] = {}
    others = copy.deepcopy(request)
    for control in controls:
        parent, _, name = control.path.rpartition("/")
        holder = others.get(parent) if parent else others
        if not isinstance(holder, dict) or holder.get(name) is None:
            continue
        if (shown := _shown(control, holder[name])) is not None:
            fields |= shown
            del holder[name]
            if parent and not holder:
                del others[parent]
    return fields | ({OTHERS: indented_json(others)} if others else {})


def _shown(control: Control | ControlList, value: Any) -> dict[str, str] | None:
    """Returns the fields for a value, or None if it has a shape that the control cannot hold."""
    if isinstance(control, ControlList):
        if not isinstance(value, list) or not all(isinstance(item, str | dict) for item in value):
            return None
        items = [{"text": item} if isinstance(item, str) else item for item in value]
        return {
            f"{control.path}/{row}/{name}": text
            for row, item in enumerate(items)
            for name, text in _fields(control.controls, item).items()
        }
    if control.type == "json" or (control.type == "number" and type(value) in (int, float)):
        value = indented_json(value)
    elif control.type == "lines" and isinstance(value, list):
        if all(isinstance(line, str) and "\n" not in line for line in value):
            value = "\n".join(value)
    elif control.type == "choice" and value not in control.choices:
        return None
    return {control.path: value} if isinstance(value, str) else None


def _rows(control: ControlList, fields: dict[str, str]) -> dict[str, dict[str, str]]:
    """Returns the fields of each row that is not blank, by its token."""
    rows: dict[str, dict[str, str]] = {}
    for name, text in fields.items():
        if name.startswith(f"{control.path}/") and text.strip():
            row, _, own = name.removeprefix(f"{control.path}/").partition("/")
            rows.setdefault(row, {})[own] = text
    return rows


def _request(controls: Controls, fields: dict[str, str], pointer: str, settings: Settings) -> dict[str, Any]:
    others = fields.get(OTHERS, "").strip() and _json(fields[OTHERS], f"{pointer}/{OTHERS}", settings)
    request = {} if others == "" else others
    if not isinstance(request, dict):
        raise InvalidRequest("must be a JSON object", pointer=f"{pointer}/{OTHERS}")
    for control in controls:
        place = f"{pointer}/{control.path}"
        if isinstance(control, ControlList):
            rows = enumerate(_rows(control, fields).values())
            value: Any = [_request(control.controls, row, f"{place}/{at}", settings) for at, row in rows]
            if not value:
                continue
        elif (text := fields.get(control.path, "")).strip():
            value = _value(control, text, place, settings)
        else:
            continue
        parent, _, name = control.path.rpartition("/")
        holder = request.setdefault(parent, {}) if parent else request
        if isinstance(holder, dict):  # anything else is refused with the request
            holder[name] = value
    return request


def _value(control: Control, text: str, pointer: str, settings: Settings) -> Any:
    if control.type == "lines":
        return [line for line in text.split("\n") if line.strip()]
    is_number = control.type == "number" and re.fullmatch(r"(0|[1-9][0-9]*)(\.[0-9]+)?", text.strip())
    return _json(text, pointer, settings) if control.type == "json" or is_number else text


def _json(text: str, pointer: str, settings: Settings) -> Any:
    try:
        return read_json(text.encode(), settings)
    except InvalidRequest as error:
        raise InvalidRequest(error.detail.replace("The body", "This"), pointer=pointer) from None


def _placed(controls: Controls, fields: dict[str, str], pointer: str, detail: str) -> FieldError:
    for control in controls:
        path = f"/{control.path}"
        item = re.fullmatch(rf"{re.escape(path)}/([0-9]+)(.*)", pointer)
        if item and isinstance(control, ControlList):
            for row in list(_rows(control, fields))[int(item[1]) :][:1]:
                own = _placed(control.controls, {}, item[2], detail)
                label = f"{control.item.capitalize()} {int(item[1]) + 1}, {own.label}".removesuffix(", ")
                return FieldError(detail, label, f"{control.path}/{row}/{own.name or OTHERS}")
        if f"{pointer}/".startswith(f"{path}/") or (pointer and path.startswith(f"{pointer}/")):
            return FieldError(detail, control.label, control.path)
    if pointer == f"/{OTHERS}":
        return FieldError(detail, "Other fields", OTHERS)
    return FieldError(detail, pointer, OTHERS if pointer and fields.get(OTHERS, "").strip() else None)
