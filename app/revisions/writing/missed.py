"""Conflicts that a model sees and the judges did not, such as opposed ideas that share no wording."""

from collections.abc import Collection

from app.revisions.case import Case
from app.revisions.critiques.schemas import Conflict, ConflictPosition, next_number
from app.revisions.rulings import sides_of
from app.revisions.wording import shortened
from app.revisions.writing.edits import Refusal
from app.revisions.writing.reply import MissedConflict


def has_several_critics(case: Case) -> bool:
    points = [point for point in case.understanding.points if point.kind != "note"]
    return len({critic for point in points for critic in point.supporters}) > 1


def conflict_from(missed: MissedConflict, case: Case, known: Collection[Conflict]) -> Conflict:
    """Two points that have had a conflict in an earlier round have it again, under its id."""
    sides = [
        point for point in case.understanding.points if point.id in missed.sides and point.kind != "note"
    ]
    if len(sides) != 2 or len(missed.sides) != 2:
        raise Refusal("it must name two points that were shown")
    if sides[0].supporters == sides[1].supporters:
        raise Refusal("a conflict is between different critics")
    if any(side.id in case.rulings or case.is_ruled_out(side.id) for side in sides):
        raise Refusal("the author has ruled on it already")
    every = [*case.start.conflicts, *known]
    same = (conflict.id for conflict in every if set(sides_of(conflict)) == set(missed.sides))
    return Conflict(
        id=next(same, f"c{next_number(conflict.id for conflict in every)}"),
        about=shortened(missed.about),
        score=None,
        positions=[
            ConflictPosition(critics=side.supporters, text=side.text, point_id=side.id) for side in sides
        ],
    )
