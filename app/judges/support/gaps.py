"""Objections to a claim of which the sources lack a part."""

import re
from collections.abc import Iterator
from itertools import groupby

from app.judges.support.objection import NOT_SAID, RELATED, Objection
from app.judges.support.premise import SHORT_CLAIM, Premise
from app.judges.support.signals import Signals
from app.judges.support.wording import Wording, name_terms
from app.text.clauses import clauses
from app.text.pronouns import opens_with_pronoun
from app.text.values import Quantity

_PHRASE = 3  # terms


def unmentioned_figures(premise: Premise) -> Iterator[Objection]:
    for figure in premise.missing_figures:
        spelling = premise.claim.spelling(figure)
        # A date, a rank or a small count can often be worked out from a text that does not spell it out.
        if (
            isinstance(figure, Quantity)
            and not figure.ordinal
            and not (spelling.isalpha() and figure.low <= 10)
        ):
            yield Objection("unsupported", _lacks(spelling))
        elif spelling.lower() not in ("one", "first"):
            yield Objection("uncertain", _lacks(spelling))


def unmentioned_names(premise: Premise, signals: Signals) -> Iterator[Objection]:
    for name in premise.claim.names:
        if (
            name.doubtful
            or signals.entailment > 0.95
            or not premise.missing_terms.issuperset(name_terms(name))
        ):
            continue
        abbreviation = f"({premise.claim.spelling(name).upper()})" in premise.claim.text
        if not abbreviation and not any(wording.mentions(name) for wording in premise.wordings):
            yield Objection("uncertain", _lacks(premise.claim.spelling(name)))


def unmentioned_statement(premise: Premise, signals: Signals) -> Iterator[Objection]:
    """The sources share little with the claim, or hardly anything but its names."""
    said = premise.claim.terms - premise.claim.name_terms
    unlikely = signals.entailment < (0.5 if premise.coverage < RELATED else 0.02)
    if unlikely and len(said - premise.missing_terms) * 5 < len(said):
        yield Objection("unsupported", NOT_SAID)
    elif premise.coverage < RELATED and signals.entailment < 0.5:
        yield Objection("uncertain", "The sources have less than half of its words.")


def unmentioned_clauses(premise: Premise, signals: Signals) -> Iterator[Objection]:
    claim = premise.claim
    for clause in clauses(claim.text) if signals.entailment < 0.05 else []:
        terms = Wording(clause).terms
        if terms and terms <= premise.missing_terms and terms != claim.terms:
            if claim.terms - terms <= premise.lead.terms:
                yield Objection("unsupported", _lacks(clause))
            elif len(terms) > 1 and len(premise.chosen) == 1:
                yield Objection("uncertain", _lacks(clause))


def unmentioned_phrase(premise: Premise, signals: Signals) -> Iterator[Objection]:
    """A paraphrase changes a word here and there. Several missing in a row are something added."""
    claim = premise.claim
    placed = claim.placed_terms if signals.entailment < 0.1 else []
    for missing, run in groupby(placed, key=lambda each: each[1] in premise.missing_terms):
        if missing and len(offsets := [offset for offset, _ in run]) >= _PHRASE:
            last_word = re.split(r"\W", claim.text[offsets[-1] :], maxsplit=1)[0]
            yield Objection("uncertain", _lacks(claim.text[offsets[0] : offsets[-1]] + last_word))


def spliced(premise: Premise) -> Iterator[Objection]:
    """A word of the claim stands in an unrelated sentence, and the lead has another in its place."""
    claim, lead = premise.claim, premise.lead.wording
    if len(claim.terms) > SHORT_CLAIM or opens_with_pronoun(claim.text):
        return
    unused = claim.terms.difference(premise.missing_terms, *(each.terms for each in premise.chosen))
    stray = {term for term in unused if not lead.has(term)}
    if any(
        pair[ours] in stray and other[kept] == pair[kept] and other[ours] not in claim.terms
        for pair in claim.term_pairs
        for other in lead.term_pairs
        for ours, kept in ((0, 1), (1, 0))
    ):
        yield Objection("uncertain", "The source has these words, but says them of different things.")


def _lacks(words: str) -> str:
    return f"The sources do not mention “{words}”."
