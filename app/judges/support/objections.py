"""Runs the exact checks for what the entailment model overlooks."""

from collections.abc import Iterator
from typing import get_args

from app.judges.panel import Judges
from app.judges.support import gaps, polarity, swaps
from app.judges.support.objection import CLOSE, Ceiling, Objection
from app.judges.support.premise import Candidate, Premise
from app.judges.support.qualifiers import changed_qualifier, dropped_hedge
from app.judges.support.roles import roles_are_reversed
from app.judges.support.signals import Signals
from app.judges.support.wording import Wording
from app.text.negation import labels_as_false, unasserted
from app.text.pronouns import opens_with_pronoun


def objections(premise: Premise, signals: Signals, judges: Judges) -> list[Objection]:
    """The gravest first and, among equals, the most telling."""
    raised = [
        *swaps.other_figure(premise, signals, judges),
        *swaps.other_names(premise, signals),
        *polarity.added_negation(premise, signals),
        *polarity.dropped_negation(premise, signals),
        *_same_terms_other_sense(premise),
        *out_of_context(premise.claim, premise.previous, premise.lead),
        *gaps.unmentioned_figures(premise),
        *gaps.unmentioned_statement(premise, signals),
        *gaps.unmentioned_names(premise, signals),
        *gaps.unmentioned_clauses(premise, signals),
        *gaps.unmentioned_phrase(premise, signals),
        *gaps.spliced(premise),
        *polarity.opposite(premise, signals),
    ]
    return sorted(raised, key=lambda objection: get_args(Ceiling).index(objection.verdict))


def _same_terms_other_sense(premise: Premise) -> Iterator[Objection]:
    claim, lead = premise.claim, premise.lead
    if premise.closeness < CLOSE:
        return
    if roles_are_reversed(claim, lead.wording):
        verdict: Ceiling = "unsupported" if premise.closeness == 1 else "uncertain"
        yield Objection(verdict, "The source has the roles the other way round.", lead)
    if changed := changed_qualifier(claim, lead.wording):
        yield Objection("uncertain", f"The source has “{changed[0]}”, not “{changed[1]}”.", lead)
    if hedge := dropped_hedge(claim, lead.wording):
        yield Objection("uncertain", f"The source says only “{hedge}”.", lead)


def out_of_context(claim: Wording, previous: Wording, excerpt: Candidate) -> Iterator[Objection]:
    """The words are there, but the source does not assert them, or says them of someone else."""
    source = excerpt.wording
    span = unasserted(source.text)
    if span and not unasserted(claim.text) and not (span.negated and claim.negations):
        shared = [(offset, term) for offset, term in source.placed_terms if term in claim.terms]
        outside = {term for offset, term in shared if not span.start <= offset < span.end}
        if shared and len(outside) * 3 <= len(claim.terms & source.terms):
            verdict: Ceiling = "uncertain" if span.open_question else "unsupported"
            yield Objection(verdict, "The source mentions this, but does not say that it is so.", excerpt)
    if labels_as_false(excerpt.context.text, excerpt.following) and not unasserted(claim.text):
        yield Objection("unsupported", "The source calls this false.", excerpt)
    if opens_with_pronoun(claim.text) and previous.text.endswith(".") and previous.names:
        subjects = [name for part in excerpt.parts for name in part.names if name.opens and not name.doubtful]
        known = any(part.mentions(name) for name in previous.names for part in excerpt.parts)
        if not known and (not all(map(claim.mentions, subjects)) or _has_other_subject(excerpt, previous)):
            yield Objection("uncertain", "The source may be about someone or something else.", excerpt)


def _has_other_subject(excerpt: Candidate, previous: Wording) -> bool:
    """Its pronoun follows a sentence that has no word in common with the one before the claim."""
    context = excerpt.context
    names_subject = bool(context.terms) and not opens_with_pronoun(context.text)
    return names_subject and opens_with_pronoun(excerpt.wording.text) and not previous.terms & excerpt.terms
