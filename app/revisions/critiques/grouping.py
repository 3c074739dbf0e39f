"""Merges the stances that make the same point."""

from collections.abc import Sequence

import numpy as np

from app.judges.allowance import Allowance
from app.judges.encoder import Floats
from app.judges.review_judge import ReviewJudge
from app.judges.same_point import MIN_SIMILARITY, may_be_same
from app.revisions.critiques.sections import Sections
from app.revisions.critiques.stances import Stance, are_comparable

# These bound the work for each stance: how many neighbours it looks at, and how often it may be wrong.
_NEIGHBOURS = 20
_MISSES = 2
_CLOSE = 0.55
# The least similarity that is worth judging, in each pass: a second choice must be a close one.
_FLOORS = (MIN_SIMILARITY, *[_CLOSE] * 4)
_BAR, _HIGH_BAR = 0.5, 0.8
_MANY_TERMS = 7


def group(
    stances: Sequence[Stance],
    table: Floats,
    opposed: set[frozenset[int]],
    sections: Sections,
    judge: ReviewJudge,
    allowance: Allowance,
) -> list[list[int]]:
    """Groups of indexes, each with its leader first. `table` holds the stances' similarities.

    Only leaders are judged against each other, so a likeness to a member pulls nothing into its group.
    """
    groups = {index: [index] for index in range(len(stances))}
    apart = set(opposed)
    misses = dict.fromkeys(groups, 0)

    def may_join(ours: int, theirs: int) -> bool:
        members = [stances[index] for index in groups[ours] + groups[theirs]]
        return (
            sum(member.earlier is not None for member in members) <= 1
            and bool(frozenset.intersection(*(member.sides for member in members)))
            and len({member.section for member in members if member.section in sections}) <= 1
            and are_comparable(stances[ours], stances[theirs], sections)
            and may_be_same(stances[ours].opinion, stances[theirs].opinion)
            and not any(frozenset((a, b)) in apart for a in groups[ours] for b in groups[theirs])
        )

    def nearest(leader: int, leaders: list[int], floor: float) -> int | None:
        for at in np.argsort(-table[leader, leaders], kind="stable")[:_NEIGHBOURS]:
            other = leaders[int(at)]
            if table[leader, other] < floor:
                break
            in_reach = (
                table[leader, other] >= _CLOSE or _bar(stances[leader], stances[other], sections) == _BAR
            )
            if other != leader and in_reach and may_join(leader, other):
                return other
        return None

    for floor in _FLOORS:
        leaders = list(groups)
        asking = [leader for leader in leaders if misses[leader] < _MISSES and not stances[leader].earlier]
        wishes = {
            leader: other for leader in asking if (other := nearest(leader, leaders, floor)) is not None
        }
        pairs = sorted({(min(pair), max(pair)) for pair in wishes.items()})
        chances = judge.same_point([(stances[a].opinion, stances[b].opinion) for a, b in pairs], allowance)
        for chance, (a, b) in sorted(zip(chances, pairs, strict=True), key=lambda judged: -judged[0]):
            if chance <= _bar(stances[a], stances[b], sections):
                apart.add(frozenset((a, b)))
                misses[a] += wishes.get(a) == b
                misses[b] += wishes.get(b) == a
            elif a in groups and b in groups and may_join(a, b):
                stays, joins = sorted(
                    (a, b), key=lambda leader: _claim_to_lead(stances[leader], groups[leader])
                )
                groups[stays] += groups.pop(joins)
    return list(groups.values())


def _bar(a: Stance, b: Stance, sections: Sections) -> float:
    """A critic seldom says one thing twice, and long remarks on one draft look alike through its topic."""
    one_critic = bool(a.remarks and b.remarks) and len(a.critics | b.critics) == 1
    ours, theirs = a.opinion.subject, b.opinion.subject
    topical = [sections.is_topic(term) for term in ours & theirs]
    by_topic = max(len(ours), len(theirs)) >= _MANY_TERMS and 2 * sum(topical) > len(topical)
    if by_topic and (a.kind == "note") != (b.kind == "note"):
        return 1  # a recap has the draft's topic in common with every remark
    return _HIGH_BAR if one_critic or by_topic else _BAR


def _claim_to_lead(stance: Stance, members: list[int]) -> tuple[bool, int, int]:
    """An earlier point leads, then the larger group, then the shorter text, which is the more general."""
    return stance.earlier is None, -len(members), len(stance.text)
