"""Turns groups of stances into ranked points, under the ids that they have in the document."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from statistics import fmean
from typing import TypeVar

from app.revisions.critiques.reading import Remark
from app.revisions.critiques.schemas import (
    DEFAULT_PRIORITY,
    KINDS,
    Earlier,
    Point,
    Statement,
    leading_kind,
    next_number,
)
from app.revisions.critiques.sections import Sections
from app.revisions.critiques.stances import Stance

_Value = TypeVar("_Value", bound=str)


def point_from(
    members: Sequence[Stance], weights: Mapping[str, float], sections: Sections, earlier: Earlier
) -> Point:
    """`weights` has every critic of this round. A new point has no id yet."""
    remarks = [remark for member in members for remark in member.remarks]
    before = members[0].earlier
    if before and not remarks:
        return before
    listed = [remark for remark in remarks if remark.is_listed]
    kind = leading_kind(remark.kind or "note" for remark in listed or remarks)
    spokesman = next(remark for remark in remarks if remark.kind == kind)
    supporters = sorted({remark.critic for remark in remarks})
    said = sorted(remarks, key=lambda remark: (remark.critic, remark.position, remark.text))
    point = Point(
        id="",
        kind=kind,
        text=spokesman.text,
        category=_commonest(remark.category for remark in remarks),
        section=_commonest(member.section for member in members)
        or _commonest(sections.named(remark.section) for remark in remarks),
        priority=_mean_priority(remarks),
        weight=round(sum(weights[critic] for critic in supporters), 6),
        supporters=supporters,
        consensus=len(supporters) >= max(2, len(weights) / 2),
        first_round=earlier.round,
        statements=[
            Statement(critic=remark.critic, text=text) for remark in said for text in remark.sentences
        ],
    )
    if not point.section and kind != "note" and not members[0].opinion.verdicts:
        point.section = sections.likeliest(point.text)
    return _raised_again(point, before, weights, is_open=before.id in earlier.open_ids) if before else point


def _raised_again(point: Point, before: Point, weights: Mapping[str, float], *, is_open: bool) -> Point:
    """A settled point starts afresh under its old id. An open one keeps its backing, and gains the new."""
    kept = {
        "id": before.id,
        "first_round": before.first_round,
        "category": point.category or before.category,
        "section": point.section or before.section,
    }
    if not is_open:
        return point.model_copy(update=kept)
    newcomers = [critic for critic in point.supporters if critic not in before.supporters]
    supporters = sorted([*before.supporters, *newcomers])
    priorities = [priority for priority in (point.priority, before.priority) if priority is not None]
    gained = {
        "kind": leading_kind((point.kind, before.kind)),
        "priority": min(priorities, default=None),
        "weight": round(before.weight + sum(weights[critic] for critic in newcomers), 6),
        "supporters": supporters,
        "consensus": before.consensus or len(supporters) >= max(2, len({*weights, *supporters}) / 2),
        "statements": before.statements
        + [said for said in point.statements if said not in before.statements],
    }
    return point.model_copy(update=kept | gained)


def _commonest(values: Iterable[_Value | None]) -> _Value | None:
    counts = Counter(value for value in values if value)
    return min(counts, key=lambda value: (-counts[value], value), default=None)


def _mean_priority(remarks: Sequence[Remark]) -> float | None:
    """A critic who says it twice counts once, with the more urgent priority."""
    by_critic: dict[str, int] = {}
    for remark in remarks:
        if remark.priority is not None:
            by_critic[remark.critic] = min(remark.priority, by_critic.get(remark.critic, remark.priority))
    return round(fmean(by_critic.values()), 2) if by_critic else None


def ranked(points: Iterable[Point], earlier: Earlier) -> list[Point]:
    """Ties keep their order. New points are numbered by rank."""
    in_order = sorted(
        points,
        key=lambda point: (
            point.kind == "note",
            -point.weight,
            point.priority or DEFAULT_PRIORITY,
            KINDS.index(point.kind),
        ),
    )
    numbers = count(next_number(point.id for point in earlier.points))
    for point in in_order:
        point.id = point.id or f"p{next(numbers)}"
    return in_order
