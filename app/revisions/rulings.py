"""A person's rulings. A resolution is two of them: one side is ordered, and the other rejected."""

from collections.abc import Iterator, Mapping

from app.errors import InvalidRequest
from app.revisions.critiques.schemas import Conflict
from app.revisions.schemas import RevisionRequest, Ruling, Start
from app.wire import json_pointer


def with_rulings(start: Start, request: RevisionRequest) -> Start:
    """The points that are ruled on now come into this round, even if they had been closed."""
    fresh: dict[str, Ruling] = {}
    for pointer, ruling in (*_resolved(start, request), *_decided(start, request)):
        if fresh.get(ruling.point_id, ruling).outcome != ruling.outcome:
            outcomes = f"`{fresh[ruling.point_id].outcome}` and `{ruling.outcome}`"
            raise InvalidRequest(f"The rulings make {ruling.point_id} both {outcomes}.", pointer=pointer)
        fresh[ruling.point_id] = ruling
    rulings = {id: ruling for id, ruling in (start.rulings | fresh).items() if ruling.outcome != "open"}
    named = {resolution.conflict_id for resolution in request.resolutions}
    return reopening(start, {*fresh, *named}).model_copy(update={"rulings": rulings})


def reopening(start: Start, ids: set[str]) -> Start:
    """These points and conflicts come into the round, and what was settled about them no longer binds."""
    standing = [conflict for conflict in start.settlements if ids.isdisjoint(sides_of(conflict))]
    return start.model_copy(update={"open_ids": sorted({*start.open_ids, *ids}), "settlements": standing})


def _decided(start: Start, request: RevisionRequest) -> Iterator[tuple[str, Ruling]]:
    points = {point.id: point for point in start.points}
    for index, ruling in enumerate(request.decisions):
        pointer = json_pointer("decisions", index, "point_id")
        point = points.get(ruling.point_id)
        if point is None:
            raise InvalidRequest("The document has no such point.", code="unknown_point", pointer=pointer)
        if not point.needs_decision:
            detail = f"{point.id} is a {point.kind}. Only weaknesses and suggestions are decided."
            raise InvalidRequest(detail, pointer=pointer)
        yield pointer, ruling


def _resolved(start: Start, request: RevisionRequest) -> Iterator[tuple[str, Ruling]]:
    conflicts = {conflict.id: conflict for conflict in start.conflicts}
    for index, choice in enumerate(request.resolutions):
        if choice.conflict_id not in conflicts:
            pointer = json_pointer("resolutions", index, "conflict_id")
            raise InvalidRequest(
                "The document has no such conflict.", code="unknown_conflict", pointer=pointer
            )
        pointer = json_pointer("resolutions", index, "point_id")
        sides = sides_of(conflicts[choice.conflict_id])
        if choice.point_id not in sides:
            detail = f"The sides of {choice.conflict_id} are {' and '.join(sides)}."
            raise InvalidRequest(detail, code="unknown_point", pointer=pointer)
        why = choice.rationale or f"The caller settled {choice.conflict_id} for {choice.point_id}."
        for side in sides:
            if side != choice.point_id:
                yield pointer, Ruling(point_id=side, outcome="rejected", rationale=why)
            elif side not in start.applied_ids:
                yield pointer, Ruling(point_id=side, outcome="applied", rationale=why)


def sides_of(conflict: Conflict) -> list[str]:
    return [position.point_id for position in conflict.positions]


def settled_by(rulings: Mapping[str, Ruling], conflict: Conflict) -> Conflict:
    ruled = [rulings[side] for side in sides_of(conflict) if side in rulings]
    ordered = [ruling for ruling in ruled if ruling.outcome == "applied"]
    rejected = [ruling for ruling in ruled if ruling.outcome == "rejected"]
    if not ordered and not rejected:
        return conflict
    losers = {ruling.point_id for ruling in rejected}
    winners = [ruling.point_id for ruling in ordered] or [id for id in sides_of(conflict) if id not in losers]
    return following(conflict, winners, (ordered + rejected)[0].rationale or "The caller ruled so.")


def following(conflict: Conflict, winners: list[str], rationale: str) -> Conflict:
    followed = [f"{side.point_id}: {side.text}" for side in conflict.positions if side.point_id in winners]
    resolution = "Follow " + " And ".join(followed) if followed else "Follow neither side."
    return conflict.model_copy(update={"resolution": resolution, "rationale": rationale, "escalated": False})
