"""Finds the stances that are opposed, and reports them as conflicts between points."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, islice, product
from typing import NamedTuple

import numpy as np

from app.judges.allowance import Allowance
from app.judges.conflict import MIN_SIMILARITY, may_conflict
from app.judges.encoder import Floats
from app.judges.opinions import opposed_verdicts
from app.judges.review_judge import ReviewJudge
from app.revisions.critiques.schemas import Conflict, ConflictPosition, Earlier, Point, next_number
from app.revisions.critiques.sections import Sections
from app.revisions.critiques.stances import Stance, are_comparable
from app.text.words import terms

# These bound the work for each stance: how many neighbours it looks at, and how many are judged.
_NEIGHBOURS = 30
_JUDGED = 2


class Clash(NamedTuple):
    a: int
    b: int
    score: float


def clashes(
    stances: Sequence[Stance],
    table: Floats,
    earlier: Earlier,
    sections: Sections,
    judge: ReviewJudge,
    allowance: Allowance,
) -> list[Clash]:
    """Opposed pairs of stances, the surest and closest first. `table` holds their similarities."""
    live = [
        index
        for index, stance in enumerate(stances)
        if stance.kind != "note"
        and (stance.remarks or (stance.earlier and stance.earlier.id in earlier.open_ids))
    ]

    def is_candidate(a: Stance, b: Stance) -> bool:
        return (
            bool(a.remarks or b.remarks)
            and len(a.critics | b.critics) > 1
            and are_comparable(a, b, sections)
            and may_conflict(a.opinion, b.opinion)
        )

    candidates = set(_opposed_in_verdict(stances, live))
    for index in live:
        row = table[index, live]
        closest = (
            live[at] for at in np.argsort(-row, kind="stable")[:_NEIGHBOURS] if row[at] >= MIN_SIMILARITY
        )
        rivals = (
            other for other in closest if other != index and is_candidate(stances[index], stances[other])
        )
        candidates.update((index, rival) for rival in islice(rivals, _JUDGED))
    pairs = sorted(
        {(min(a, b), max(a, b)) for a, b in candidates if a != b and is_candidate(stances[a], stances[b])}
    )
    scores = judge.conflict([(stances[a].opinion, stances[b].opinion) for a, b in pairs], allowance)
    found = [Clash(a, b, round(score, 2)) for (a, b), score in zip(pairs, scores, strict=True) if score > 0.5]
    return sorted(found, key=lambda clash: (-clash.score, -table[clash.a, clash.b]))


def _opposed_in_verdict(stances: Sequence[Stance], live: list[int]) -> Iterator[tuple[int, int]]:
    """Verdicts on the whole work need not be neighbours: they may share no word."""
    holders: dict[tuple[str, int], list[int]] = {}
    for index in sorted(live, key=lambda index: len(stances[index].text)):
        for verdict in stances[index].opinion.verdicts.items():
            holders.setdefault(verdict, []).append(index)
    for (aspect, sign), ours in holders.items():
        yield from product(ours[:_NEIGHBOURS], holders.get((aspect, -sign), [])[:_NEIGHBOURS])


def conflicts_of(
    found: Sequence[Clash], stances: Sequence[Stance], point_of: dict[int, Point], earlier: Earlier
) -> list[Conflict]:
    """One conflict for each matter. A clash between two points that both have theirs adds nothing."""
    known = {_point_ids(conflict): conflict.id for conflict in earlier.conflicts}
    numbers = count(next_number(conflict.id for conflict in earlier.conflicts))
    conflicts: dict[frozenset[str], Conflict] = {}
    in_conflict: set[str] = set()
    aspects_seen: set[str] = set()
    for clash in found:
        a, b = stances[clash.a], stances[clash.b]
        ours, theirs = point_of[clash.a], point_of[clash.b]
        ids = frozenset((ours.id, theirs.id))
        aspects = opposed_verdicts(a.opinion, b.opinion)
        positions = _positions(a, ours, b, theirs)
        if (
            not positions
            or ids in conflicts
            or (set(aspects) <= aspects_seen if aspects else ids <= in_conflict)
        ):
            continue
        conflicts[ids] = Conflict(
            id=known.get(ids) or f"c{next(numbers)}",
            about=" and ".join(aspects) or _matter(a, b),
            score=clash.score,
            positions=positions,
        )
        in_conflict |= ids
        aspects_seen.update(aspects)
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


def _positions(a: Stance, ours: Point, b: Stance, theirs: Point) -> list[ConflictPosition]:
    """A critic who said both things is counted only for a side that nobody else holds."""
    only_ours = set(ours.supporters) - set(theirs.supporters)
    only_theirs = set(theirs.supporters) - set(ours.supporters)
    if not only_ours and not only_theirs:
        return []
    sides = ((only_ours or set(ours.supporters), a, ours), (only_theirs or set(theirs.supporters), b, theirs))
    return [
        ConflictPosition(critics=sorted(critics), text=stance.text, point_id=point.id)
        for critics, stance, point in sides
    ]


def _matter(a: Stance, b: Stance) -> str:
    shorter = min(a.opinion, b.opinion, key=lambda opinion: len(opinion.text))
    shared = (a.opinion.subject & b.opinion.subject) or shorter.subject
    spans = [word.span() for word in re.finditer(r"[^\W_]+", shorter.text) if shared & set(terms(word[0]))]
    return shorter.text[spans[0][0] : spans[-1][1]] if spans else shorter.text
