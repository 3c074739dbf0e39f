"""Tells "A bought B" from "B bought A", which have the same words."""

import re
from typing import NamedTuple

from app.judges.support.wording import Wording

_SYMMETRIC = re.compile(
    r"\w+ (?:and|or|with)\b|marri|met\b|meet|border|resembl|equal|face[ds]?\b|play|vs\b|versus"
)
_LINK = re.compile(r"[a-z]+ (?:(by|than|to|from|of|in|on|for|over|against|before|after) )?")


class _Roles(NamedTuple):
    doer: list[str]  # the nearest term first
    link: str
    done_to: list[str]


def roles_are_reversed(claim: Wording, source: Wording) -> bool:
    """Whether the terms on either side of some word have changed places, allowing for the passive."""
    for term in claim.terms & source.terms:
        ours, theirs = _roles(claim, term), _roles(source, term)
        if ours and theirs and ours.link == theirs.link:
            moved = ours.doer[0] != theirs.doer[0] and ours.done_to[0] != theirs.done_to[0]
            crossed = min(_shared(ours.doer, theirs.done_to), _shared(ours.done_to, theirs.doer))
            if moved and crossed > min(
                _shared(ours.doer, theirs.doer), _shared(ours.done_to, theirs.done_to)
            ):
                return True
    return False


def _shared(ours: list[str], theirs: list[str]) -> int:
    return len(set(ours) & set(theirs))


def _roles(wording: Wording, term: str) -> _Roles | None:
    first, *others = [offset for offset, other in wording.placed_terms if other == term]
    link = _LINK.match(wording.text, first)
    left, right = wording.around(first, first + 1)
    before, after = [each for each in left if each not in right], [each for each in right if each not in left]
    if others or not (link and before and after) or _SYMMETRIC.match(wording.text, first):
        return None
    return _Roles(after, "", before) if link[1] == "by" else _Roles(before, link[1] or "", after)
