"""What a model returns. One item of the wrong shape does not spoil the others."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import ValidationError

from app.revisions.writing.edits import Edit
from app.wire import AnySpelling, NonBlank, Pasted

_Outcome = Literal["applied", "rejected", "deferred"]


class Verdict(Pasted):
    point: str
    outcome: Annotated[_Outcome, AnySpelling]
    rationale: NonBlank


class Settlement(Pasted):
    conflict: str
    follow: str
    resolution: NonBlank
    rationale: NonBlank


class MissedConflict(Pasted):
    sides: list[str]
    about: NonBlank
    follow: str
    resolution: NonBlank
    rationale: NonBlank


@dataclass(frozen=True)
class Plan:
    missed: list[MissedConflict]
    settlements: list[Settlement]
    verdicts: list[Verdict]
    edits: list[Edit]
    misshapen: list[str]


Item = TypeVar("Item", bound=Pasted)


def read_plan(value: Any) -> Plan:
    misshapen: list[str] = []

    def read(name: str, shape: type[Item]) -> list[Item]:
        items = value.get(name) if isinstance(value, dict) else None
        found = []
        for number, item in enumerate(items if isinstance(items, list) else [], 1):
            try:
                found.append(shape.model_validate(item))
            except ValidationError as error:
                fault = error.errors()[0]
                field = ".".join(map(str, fault["loc"])) or "the item"
                misshapen.append(f"Item {number} of `{name}` cannot be read ({field}: {fault['msg']}).")
        return found

    return Plan(
        read("missed_conflicts", MissedConflict),
        read("conflicts", Settlement),
        read("decisions", Verdict),
        read("edits", Edit),
        misshapen,
    )


def plan_schema(
    point_ids: list[str], conflict_ids: list[str], side_ids: list[str], *, may_add_conflicts: bool
) -> dict[str, Any]:
    """Reasons come before edits, so that a model has decided before it writes."""
    text = {"type": "string"}
    point = _one_of(point_ids)
    lists = {
        "conflicts": _list_of(
            conflict=_one_of(conflict_ids),
            rationale=text,
            follow=_one_of([*side_ids, "both", "neither", "escalate"]),
            resolution=text,
        ),
        "missed_conflicts": _list_of(
            sides={"type": "array", "items": text}, about=text, rationale=text, follow=text, resolution=text
        ),
        "decisions": _list_of(point=point, rationale=text, outcome=_one_of(list(get_args(_Outcome)))),
        "edits": _list_of(
            points={"type": "array", "items": point},
            block=text,
            action=_one_of(list(get_args(Edit.model_fields["action"].annotation))),
            find=text,
            text=text,
        ),
    }
    is_asked = {"conflicts": bool(conflict_ids), "missed_conflicts": may_add_conflicts}
    return _object({name: items for name, items in lists.items() if is_asked.get(name, True)})


def _one_of(values: list[str]) -> dict[str, Any]:
    return {"type": "string", "enum": values}


def _list_of(**properties: Any) -> dict[str, Any]:
    return {"type": "array", "items": _object(properties)}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
