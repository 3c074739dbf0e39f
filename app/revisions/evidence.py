"""The evidence that one change answers one point, on the scale of a similarity."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz import fuzz

from app.revisions.aims import Aim, phrases, plain
from app.revisions.bearing import Bearing
from app.revisions.changes.log import section_path
from app.revisions.changes.regions import text_start
from app.revisions.outline import Outline
from app.revisions.schemas import Change
from app.text.sentences import Span
from app.text.words import terms

BY_RULE = 0.5
PLENTY = 0.8

_FACT = re.compile(r"\d+|\b(?:no|not|never|without)\b|n['’]t\b")


class Likeness(NamedTuple):
    """How like a point is to the sentences of the draft."""

    usual: float
    most: float


@dataclass(frozen=True)
class Found:
    """What is known of a change, asked once for all points."""

    change: Change
    path: list[str]
    before: str  # as `plain` has it
    after: str
    broken_phrases: set[tuple[str, ...]]
    new_term_count: int
    section_terms: set[str]  # before the change
    takes_heading: bool
    is_touch_up: bool

    @classmethod
    def of(cls, change: Change, old: Outline, new: Outline) -> "Found":
        before, after, span = change.before, change.after, Span(change.before_start, change.before_end)
        path = section_path(change, old, new)
        same_facts = _FACT.findall(before) == _FACT.findall(after)
        return cls(
            change,
            path,
            plain(before),
            plain(after),
            phrases(before) - phrases(after),
            len(set(terms(after)) - set(terms(before))),
            old.section_terms.get(path[0] if path else "", set()),
            bool(before.strip()) and old.is_heading(Span(text_start(span, old.text), span.end)),
            same_facts and fuzz.ratio(before[:2_000], after[:2_000]) >= 90,
        )


def evidence(found: Found, aim: Aim, likeness: Likeness, bearing: Bearing, rarity: dict[str, float]) -> float:
    change = found.change
    at_home = aim.home in found.path or change.section in aim.named
    if change.type == "restructure":
        if change.section in aim.named and len(aim.named) > 1 and not aim.only_adds:
            return PLENTY
        return aim.about_structure * (PLENTY if at_home or aim.named else 0.3 + bearing.before)
    if change.type == "deletion" and found.takes_heading:
        is_named = change.section in aim.unwanted_sections
        return PLENTY if is_named else aim.removes * (bearing.before - 0.15) * (aim.home is None)
    alters_quotation = any((each in found.before) != (each in found.after) for each in aim.quotations)
    if (alters_quotation or found.broken_phrases & aim.phrases) and len(change.before) < 1_000:
        return PLENTY + bearing.before / 10

    def weight(shared: set[str]) -> float:
        return min(0.35, 0.15 * math.fsum(rarity.get(term, 1) for term in shared))

    base = (0.1 if at_home else -0.1 if aim.home else 0) - max(0, likeness.usual - 0.15)
    went = base + bearing.before + weight(bearing.gone_terms)
    if change.type == "deletion":
        return _for_deletion(found, aim, bearing, went, at_home)

    came = base + bearing.added
    if bearing.new_terms - found.section_terms:
        # A long text shares a few words with any point.
        came += weight(bearing.new_terms) * min(1, math.sqrt(30 / found.new_term_count))
        came += max(0, bearing.after - bearing.added) / 2
    elif len(bearing.new_terms) == 1 and len(aim.subject) > 1:
        came -= 0.3  # it shares only the theme of its section with the point
    came *= not aim.only_removes and found.new_term_count > 0
    if change.type == "addition":
        return came

    is_aimed_at = bearing.gone_terms or (found.new_term_count and bearing.before >= likeness.most - 0.02)
    went = went + 0.05 if is_aimed_at and not aim.only_adds else 0
    shortened = aim.trims and len(change.after) < 0.8 * len(change.before)
    polished = aim.about_style and (at_home or (aim.home is None and found.is_touch_up))
    return max(came, went, BY_RULE * (aim.is_general and (polished or (shortened and at_home))))


def _for_deletion(found: Found, aim: Aim, bearing: Bearing, went: float, at_home: bool) -> float:
    if aim.removes or aim.trims:
        names_other_text = aim.subject & found.section_terms - aim.title_terms and not bearing.gone_terms
        return 0 if names_other_text and bearing.before < 0.4 else max(went + 0.1, at_home * BY_RULE)
    before = found.change.before.strip()
    is_retraction = (
        len(before) <= 300 and "\n" not in before and not aim.only_adds and bool(bearing.gone_terms)
    )
    return is_retraction * (went - 0.3)
