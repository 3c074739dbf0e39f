"""Objections to a claim that affirms what the source denies, or the other way round."""

from collections.abc import Iterator

from app.judges.support.objection import CLOSE, RELATED, Objection
from app.judges.support.premise import SHORT_CLAIM, Candidate, Premise
from app.judges.support.signals import Signals
from app.judges.support.swaps import has_same_subject
from app.judges.support.wording import Wording
from app.text.negation import implies_negation


def added_negation(premise: Premise, signals: Signals) -> Iterator[Objection]:
    reason = "The claim denies something that the source does not deny."
    for negation in premise.claim.negations:
        if not any(_denies(each.wording, negation.scope, signals) for each in premise.chosen):
            affirming = [each for each in premise.chosen if each.wording.terms.intersection(negation.scope)]
            if affirming:
                yield _against(premise, signals, affirming[0], reason)
            elif signals.entailment < 0.9:
                yield Objection("uncertain", reason)


def _denies(source: Wording, scope: tuple[str, ...], signals: Signals) -> bool:
    """Whether the source denies the same, in these words or in others."""
    for negation in source.negations:
        reworded = not scope or (scope[0] not in source.terms and set(scope).intersection(negation.scope))
        if set(scope[:2]).intersection(negation.scope[:3]) or (reworded and signals.contradiction < 0.5):
            return True
    return signals.entailment > 0.85 and _is_negative(source)


def dropped_negation(premise: Premise, signals: Signals) -> Iterator[Objection]:
    claim, lead = premise.claim, premise.lead
    if signals.entailment > 0.5 and _is_negative(claim):
        return
    denied = {term for negation in claim.negations for term in negation.scope}
    for negation in lead.wording.negations:
        head = next((term for term in negation.scope[:2] if term in claim.terms), None)
        only_use = sum(term == head for _, term in lead.wording.placed_terms) == 1
        if only_use and denied.isdisjoint(negation.scope):
            yield _against(premise, signals, lead, "The source denies what the claim says.")


def _is_negative(wording: Wording) -> bool:
    return bool(wording.negations) or implies_negation(wording.text)


def opposite(premise: Premise, signals: Signals) -> Iterator[Objection]:
    """The model calls much that is unrelated a contradiction, so the rest must be the same."""
    threshold = 0.7 if len(premise.claim.terms) <= SHORT_CLAIM else 0.9
    if signals.contradiction > 0.95 and not premise.missing_figures and _differs_in_one_word(premise):
        yield _against(premise, signals, premise.lead, "The source says the opposite.")
    elif signals.contradiction > threshold and premise.closeness >= RELATED:
        yield Objection("uncertain", "The source seems to say something else.")


def _differs_in_one_word(premise: Premise) -> bool:
    claim, lead = premise.claim, premise.lead
    ours = [offset for offset, term in claim.placed_terms if term not in lead.terms]
    if len(ours) != 1 or len(claim.terms) + len(claim.figures) < 3:
        return False
    here = claim.around(ours[0], ours[0] + 1)
    places = (
        lead.wording.around(at, at + 1) for at, term in lead.wording.placed_terms if term not in claim.terms
    )
    return any(all(a[:1] == b[:1] for a, b in zip(here, there, strict=True) if a) for there in places)


def _against(premise: Premise, signals: Signals, excerpt: Candidate, reason: str) -> Objection:
    shared = premise.share_in(excerpt)
    certain = shared == 1 or (shared >= RELATED and signals.contradiction > (0.5 if shared >= CLOSE else 0.9))
    return Objection(
        "contradicted" if certain and has_same_subject(premise) else "uncertain", reason, excerpt
    )
