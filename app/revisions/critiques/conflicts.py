"""Opposed findings as conflicts between points."""

import re
from collections.abc import Mapping
from itertools import count

from app.revisions.critiques.findings import Finding
from app.revisions.critiques.local_reader import Reading
from app.revisions.critiques.schemas import Conflict, ConflictPosition, Earlier, Point, next_number
from app.revisions.wording import shortened
from app.text.words import terms


def conflicts_of(reading: Reading, point_of: Mapping[int, Point], earlier: Earlier) -> list[Conflict]:
    """`point_of` has the findings whose points are in this round."""
    known = {_point_ids(conflict): conflict.id for conflict in earlier.conflicts}
    numbers = count(next_number(conflict.id for conflict in earlier.conflicts))
    conflicts: dict[frozenset[str], Conflict] = {}
    in_conflict: set[str] = set()
    for a, b, chance in reading.relations.opposed:
        if a not in point_of or b not in point_of:
            continue
        ours, theirs = point_of[a], point_of[b]
        ids = frozenset((ours.id, theirs.id))
        sides = reading.findings[a], reading.findings[b]
        positions = _positions(sides[0], ours, sides[1], theirs)
        # An estimated conflict between two points that both have theirs adds nothing.
        is_known = ids in conflicts or (chance is not None and ids <= in_conflict)
        if positions and not is_known and (ours.needs_decision or theirs.needs_decision):
            conflicts[ids] = Conflict(
                id=known.get(ids) or f"c{next(numbers)}",
                about=_matter(*sides) or ours.section or theirs.section or shortened(sides[0].gist.text, 60),
                score=chance and round(chance, 2),
                positions=positions,
            )
            in_conflict |= ids
    for conflict in carried_conflicts(earlier):
        conflicts.setdefault(_point_ids(conflict), conflict)
    return list(conflicts.values())


def carried_conflicts(earlier: Earlier) -> list[Conflict]:
    """Those that are open, as long as none of their points has been decided."""
    decided = {point.id for point in earlier.points if point.needs_decision} - earlier.open_ids
    return [
        conflict.model_copy(update={"resolution": None, "rationale": None, "escalated": True})
        for conflict in earlier.conflicts
        if conflict.id in earlier.open_ids and decided.isdisjoint(_point_ids(conflict))
    ]


def _point_ids(conflict: Conflict) -> frozenset[str]:
    return frozenset(position.point_id for position in conflict.positions)


def _positions(a: Finding, ours: Point, b: Finding, theirs: Point) -> list[ConflictPosition]:
    """A critic who said both things is counted only for a side that nobody else holds."""
    only_ours = set(ours.supporters) - set(theirs.supporters)
    only_theirs = set(theirs.supporters) - set(ours.supporters)
    if not only_ours and not only_theirs:
        return []
    sides = ((only_ours or set(ours.supporters), a, ours), (only_theirs or set(theirs.supporters), b, theirs))
    return [
        ConflictPosition(critics=sorted(critics), text=finding.text, point_id=point.id)
        for critics, finding, point in sides
    ]


def _matter(a: Finding, b: Finding) -> str:
    """The stretch of one side that holds the words which both use."""
    text, shared = min(a.gist.text, b.gist.text, key=len), a.terms & b.terms
    spans = [word.span() for word in re.finditer(r"[^\W_]+", text) if shared.intersection(terms(word[0]))]
    return shortened(text[spans[0][0] : spans[-1][1]], 60) if spans else ""
