"""What a model returns. One item of the wrong shape does not spoil the others."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from app.revisions.replies import TEXT, TEXTS, Schema, items_of, list_of, object_of, one_of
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


def read_plan(value: Any) -> Plan:
    missed, first = items_of(value, "missed_conflicts", MissedConflict)
    settlements, second = items_of(value, "conflicts", Settlement)
    verdicts, third = items_of(value, "decisions", Verdict)
    edits, fourth = items_of(value, "edits", Edit)
    return Plan(missed, settlements, verdicts, edits, first + second + third + fourth)


def plan_schema(
    point_ids: list[str], conflict_ids: list[str], side_ids: list[str], *, may_add_conflicts: bool
) -> Schema:
    """Reasons come before edits, so that a model has decided before it writes."""
    point = one_of(point_ids)
    lists = {
        "conflicts": list_of(
            conflict=one_of(conflict_ids),
            rationale=TEXT,
            follow=one_of([*side_ids, "both", "neither", "escalate"]),
            resolution=TEXT,
        ),
        "missed_conflicts": list_of(sides=TEXTS, about=TEXT, rationale=TEXT, follow=TEXT, resolution=TEXT),
        "decisions": list_of(point=point, rationale=TEXT, outcome=one_of(list(get_args(_Outcome)))),
        "edits": list_of(
            points={"type": "array", "items": point},
            block=TEXT,
            action=one_of(list(get_args(Edit.model_fields["action"].annotation))),
            find=TEXT,
            text=TEXT,
        ),
    }
    is_asked = {"conflicts": bool(conflict_ids), "missed_conflicts": may_add_conflicts}
    return object_of(**{name: items for name, items in lists.items() if is_asked.get(name, True)})
