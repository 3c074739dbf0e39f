"""Small words that change a sentence while all its terms stay the same."""

import re

from app.judges.support.wording import Wording

_HEDGES = "may might could can possibly perhaps probably likely potentially"
# What the source has before a term, and what the claim must then not have there instead.
_CONTRARY = {
    "before": "after",
    "after": "before",
    "more": "less fewer",
    "less": "more",
    "fewer": "more",
    "some": "all every most",
    "most": "all every least",
    "many": "all every",
    "sometimes": "always",
    "often": "always",
}
_WORD = re.compile(r"[a-z]+")


def changed_qualifier(claim: Wording, source: Wording) -> tuple[str, str] | None:
    """The source's word and the claim's, such as "after" and "before" ahead of the same term."""
    ours, theirs = _lead_ins(claim), _lead_ins(source)
    for term in (term for term in ours if term in theirs):
        for word in theirs[term]:
            for rival in _CONTRARY.get(word, "").split():
                if rival in ours[term] and word not in ours[term] and rival not in theirs[term]:
                    return word, rival
    return None


def dropped_hedge(claim: Wording, source: Wording) -> str | None:
    """The "may" of a source's "may cause", where the claim has "causes"."""
    if set(_WORD.findall(claim.text.lower())).isdisjoint(_HEDGES.split()):
        for term, lead_in in _lead_ins(source).items():
            hedge = next((word for word in lead_in if word in ("may", "might", "possibly", "perhaps")), None)
            if hedge and term in claim.terms and hedge in source.text:  # not the month
                return hedge
    return None


def _lead_ins(wording: Wording) -> dict[str, list[str]]:
    """For each term, the words between it and the term before it."""
    found: dict[str, list[str]] = {}
    start = 0
    for offset, term in wording.placed_terms:
        found.setdefault(term, []).extend(_WORD.findall(wording.text[start:offset].lower())[-3:])
        start = offset
    return found
