"""Exact checks for what the entailment model overlooks: a "not", another number or name, reversed roles."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from app.judges.support.figures import conflict, is_stated
from app.judges.support.premise import Candidate, Premise
from app.judges.support.wording import Wording
from app.text.negation import unasserted
from app.text.values import Value

_SYMMETRIC = re.compile(
    r"\w+ (?:and|or|with)\b|(?:marri|met\b|meet|border|resembl|equal|fac|play|join|vs|versus)"
)


class Objection(NamedTuple):
    reason: str
    against: Candidate | None = None  # the excerpt that says otherwise; None when the sources are only silent


def objections(premise: Premise) -> list[Objection]:
    checks = (_other_figures, _polarity, _other_names, _reversed_roles, _not_asserted, _unmentioned)
    return [objection for check in checks for objection in check(premise)]


def _other_figures(premise: Premise) -> Iterator[Objection]:
    claim, lead = premise.claim, premise.lead
    for ours in claim.figures:
        stated = [
            _same_slot(claim, ours, each.wording, theirs)
            for each in premise.pool
            for theirs in each.wording.figures
            if is_stated(ours, [theirs])
        ]
        for theirs in lead.wording.figures:
            spare = (
                not stated or is_stated(ours, lead.wording.figures) or not is_stated(theirs, claim.figures)
            )
            if spare and conflict(ours, theirs) and (stated or not is_stated(theirs, claim.figures)):
                fit = _same_slot(claim, ours, lead.wording, theirs)
                if fit > max(stated, default=-1) + 0.9 and (stated or ours in premise.missing_figures):
                    yield _differs(claim, ours, lead, theirs)


def _other_names(premise: Premise) -> Iterator[Objection]:
    claim, lead = premise.claim, premise.lead
    for ours in claim.names:
        if any(part.mentions(ours) for part in (lead.wording, lead.context, lead.title)):
            continue
        elsewhere = [
            _same_slot(claim, ours, each.wording, theirs)
            for each in premise.pool
            for theirs in each.wording.names
            if ours.compatible(theirs)
        ]
        for theirs in lead.wording.names:
            fit = _same_slot(claim, ours, lead.wording, theirs)
            if not claim.mentions(theirs) and fit >= 1 and fit > max(elsewhere, default=0):
                yield _differs(claim, ours, lead, theirs)


def _differs(claim: Wording, ours: Value, lead: Candidate, theirs: Value) -> Objection:
    return Objection(f"The source has “{lead.wording.spelling(theirs)}”, not “{claim.spelling(ours)}”.", lead)


def _same_slot(claim: Wording, ours: Value, source: Wording, theirs: Value) -> float:
    """How alike the neighbours of two values are. The same next term counts 1, others less."""
    sides = zip(claim.around(ours.start, ours.end), source.around(theirs.start, theirs.end), strict=True)
    return sum(
        1 / (1 + distance + there.index(term))
        for here, there in sides
        for distance, term in enumerate(here)
        if term in there
    )


def _polarity(premise: Premise) -> Iterator[Objection]:
    claim = premise.claim
    for negation in claim.negations:
        denied = set(negation.scope)
        aligned = [each for each in premise.chosen if each is premise.lead or denied & each.terms]
        if any(_denies(each.wording, denied, claim) for each in aligned):
            continue
        affirming = next((each for each in aligned if denied & each.wording.terms), None)
        yield Objection("The claim denies something that the source does not deny.", affirming)
    denied = {term for negation in claim.negations for term in negation.scope}
    for negation in premise.lead.wording.negations:
        head = next((term for term in negation.scope[:2] if term in claim.terms), None)
        uses = sum(term == head for _, term in premise.lead.wording.placed_terms)
        if head and uses == 1 and not denied & set(negation.scope) and not claim.negations:
            yield Objection("The source denies what the claim says.", premise.lead)


def _denies(source: Wording, denied: set[str], claim: Wording) -> bool:
    return any(denied & set(negation.scope) or not denied & source.terms for negation in source.negations)


def _reversed_roles(premise: Premise) -> Iterator[Objection]:
    """Whether the terms on either side of some word have changed places, allowing for the passive."""
    claim, source = premise.claim, premise.lead.wording
    for term in sorted(claim.terms & source.terms):
        ours, theirs = _sides(claim, term), _sides(source, term)
        if ours is None or theirs is None or ours.link != theirs.link:
            continue
        crossed = ours.doer & theirs.done_to and ours.done_to & theirs.doer
        if crossed and not ours.doer & theirs.doer and not ours.done_to & theirs.done_to:
            yield Objection("The source has the roles the other way round.", premise.lead)
            return


class _Sides(NamedTuple):
    doer: set[str]
    link: str
    done_to: set[str]


def _sides(wording: Wording, term: str) -> _Sides | None:
    offsets = [offset for offset, other in wording.placed_terms if other == term]
    rest = wording.text[offsets[0] : offsets[0] + 60]
    link = re.match(r"[a-z]+ (?:(by|than|to|from|of|in|on|for|over|against|before|after) )?", rest)
    if len(offsets) > 1 or not link or _SYMMETRIC.match(rest):
        return None
    before, after = map(set, wording.around(offsets[0], offsets[0] + 1))
    return _Sides(after, "", before) if link[1] == "by" else _Sides(before, link[1] or "", after)


def _not_asserted(premise: Premise) -> Iterator[Objection]:
    claim, source = premise.claim, premise.lead.wording
    span = unasserted(source.text)
    if span and not unasserted(claim.text):
        shared = [(offset, term) for offset, term in source.placed_terms if term in claim.terms]
        outside = {term for offset, term in shared if not span.start <= offset < span.end}
        if len(outside) * 3 <= len(claim.terms & source.terms) > 0:
            yield Objection("The source mentions this, but does not say that it is so.")


def _unmentioned(premise: Premise) -> Iterator[Objection]:
    missing: list[Value] = [*premise.missing_figures]
    for value in missing:
        yield Objection(f"The sources do not mention “{premise.claim.spelling(value)}”.")
