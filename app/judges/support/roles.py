"""Tells "A bought B" from "B bought A", which have the same words."""

import re
from typing import NamedTuple

from app.judges.support.wording import Wording

_SYMMETRIC = re.compile(
    r"\w+ (?:and|or|with)\b|marri|met\b|meet|border|resembl|equal|face[ds]?\b|play|vs\b|versus"
)
_LINK = re.compile(r"[a-z]+ (?:(by|than|to|from|of|in|on|for|over|against|before|after) )?")


class _Roles(NamedTuple):
    doer: set[str]
    link: str
    done_to: set[str]


def roles_are_reversed(claim: Wording, source: Wording) -> bool:
    """Whether the terms on either side of some word have changed places, allowing for the passive."""
    for term in claim.terms & source.terms:
        ours, theirs = _roles(claim, term), _roles(source, term)
        if ours and theirs and ours.link == theirs.link:
            crossed = _shared(ours.doer, theirs.done_to, ours.done_to, theirs.doer)
            straight = _shared(ours.doer, theirs.doer, ours.done_to, theirs.done_to)
            if min(crossed) > min(straight):
                return True
    return False


def _shared(a: set[str], b: set[str], c: set[str], d: set[str]) -> tuple[int, int]:
    return len(a & b), len(c & d)


def _roles(wording: Wording, term: str) -> _Roles | None:
    first, *others = [offset for offset, other in wording.placed_terms if other == term]
    link = _LINK.match(wording.text, first)
    if others or not link or _SYMMETRIC.match(wording.text, first):
        return None
    before, after = map(set, wording.around(first, first + 1))
    return _Roles(after, "", before) if link[1] == "by" else _Roles(before, link[1] or "", after)
