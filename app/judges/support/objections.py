"""Exact checks for what the entailment model overlooks: a "not", another number or name, reversed roles."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from app.judges.support.figures import conflict, is_stated
from app.judges.support.premise import SHORT_CLAIM, Candidate, Premise
from app.judges.support.qualifiers import changed_qualifier, dropped_hedge
from app.judges.support.roles import roles_are_reversed
from app.judges.support.signals import Signals
from app.judges.support.wording import Wording, name_terms
from app.text.clauses import clauses
from app.text.negation import implies_negation, labels_as_false, unasserted
from app.text.pronouns import opens_with_pronoun
from app.text.values import Name, Quantity, Value

# Shares of the claim's terms that an excerpt must have to be about the same thing.
_CLOSE = 0.7
_RELATED = 0.5
NOT_SAID = "The sources do not say this."


class Objection(NamedTuple):
    verdict: Literal["uncertain", "unsupported", "contradicted"]  # the best that the claim can still get
    reason: str
    against: Candidate | None = None  # the excerpt that says otherwise


def objections(premise: Premise, signals: Signals) -> list[Objection]:
    """The gravest first."""
    raised = [
        *_other_figures(premise, signals),
        *_other_names(premise, signals),
        *_polarity(premise, signals),
        *_opposite(premise, signals),
        *_reversed_roles(premise),
        *_qualifiers(premise),
        *_spliced(premise),
        *_unmentioned_figures(premise),
        *_unmentioned_words(premise, signals),
        *out_of_context(premise.claim, premise.previous, premise.lead),
    ]
    return sorted(raised, key=lambda each: ("contradicted", "unsupported", "uncertain").index(each.verdict))


def _against(premise: Premise, signals: Signals, excerpt: Candidate, reason: str) -> Objection:
    """A difference is a contradiction only where the rest is the same, and no name shows another subject."""
    shared = len(premise.claim.terms & excerpt.terms) / max(1, len(premise.claim.terms))
    certain = shared == 1 or (
        shared >= _RELATED and signals.contradiction > (0.5 if shared >= _CLOSE else 0.9)
    )
    same_subject = not premise.missing_name_terms and not _swapped_names(premise)
    return Objection("contradicted" if certain and same_subject else "uncertain", reason, excerpt)


def _other_figures(premise: Premise, signals: Signals) -> Iterator[Objection]:
    claim = premise.claim
    for ours in claim.figures:
        # How well the figure fits where the source does have it; a rival must fit clearly better.
        own_fits = [
            _fit(premise, ours, each, theirs) + (0.4 if signals.entailment < 0.5 else 2)
            for each in premise.pool
            for theirs in each.wording.figures
            if is_stated(ours, [theirs])
        ]
        if not own_fits and ours not in premise.missing_figures:
            continue  # stated in pieces, or in the title
        rivals = [
            (_fit(premise, ours, each, theirs), each, theirs)
            for each in premise.chosen
            for theirs in each.wording.figures
            if conflict(ours, theirs) and (own_fits or not _is_claimed(theirs, claim))
        ]
        if rivals:
            fit, excerpt, theirs = max(rivals, key=lambda rival: rival[0])
            if fit > max(own_fits, default=0):
                yield _against(premise, signals, excerpt, _differs(claim, ours, excerpt, theirs))


def _is_claimed(figure: Value, claim: Wording) -> bool:
    return not isinstance(figure, Name) and any(is_stated(ours, [figure]) for ours in claim.figures)


def _swapped_names(premise: Premise) -> list[tuple[Name, Name]]:
    """The claim's names in whose place the leading excerpt has another."""
    claim, lead = premise.claim, premise.lead
    swapped = []
    for ours in claim.names:
        rest = claim.terms.difference(name_terms(ours))
        if (
            not rest
            or len(rest & lead.terms) / len(rest) < _CLOSE
            or (ours.doubtful and len(ours.words[0]) < 3)
        ):
            continue
        mentioned = lead.wording.mentions(ours)
        for theirs in lead.wording.names:
            if mentioned:
                other = _is_namesake(ours, theirs) and not any(map(ours.compatible, lead.wording.names))
            else:
                other = not claim.mentions(theirs) and (not theirs.doubtful or ours.start < 5)
            if other and _same_neighbour(claim, ours, lead.wording, theirs):
                swapped.append((ours, theirs))
                break
    return swapped


def _same_neighbour(claim: Wording, ours: Value, source: Wording, theirs: Value) -> bool:
    sides = zip(claim.around(ours.start, ours.end), source.around(theirs.start, theirs.end), strict=True)
    return any(here and here[:1] == there[:1] for here, there in sides)


def _is_namesake(ours: Name, theirs: Name) -> bool:
    """Like "Clara Okafor" and "Mira Okafor", or "Lake Orlen" and "Lake Sava"; "Bill" for "William" too, alas."""
    if len(ours.words) != len(theirs.words) or len(ours.words) < 2:
        return False
    return sum(a[:3] != b[:3] for a, b in zip(ours.words, theirs.words, strict=True)) == 1


def _other_names(premise: Premise, signals: Signals) -> Iterator[Objection]:
    swapped = _swapped_names(premise)
    for ours, theirs in swapped:
        reason = _differs(premise.claim, ours, premise.lead, theirs)
        # With no second name to hold the subject fast, the source may just be about someone else.
        anchored = (
            len(swapped) == 1
            and len(premise.claim.names) > 1
            and len(premise.missing_name_terms) <= len(ours.words)
        )
        if signals.contradiction > 0.8:
            yield Objection("contradicted" if anchored else "unsupported", reason, premise.lead)
        elif len(premise.claim.terms) <= SHORT_CLAIM and (signals.entailment < 0.5 or not ours.doubtful):
            yield Objection("uncertain", reason, premise.lead)


def _differs(claim: Wording, ours: Value, excerpt: Candidate, theirs: Value) -> str:
    return f"The source has “{excerpt.wording.spelling(theirs)}”, not “{claim.spelling(ours)}”."


def _fit(premise: Premise, ours: Value, excerpt: Candidate, theirs: Value) -> float:
    """How alike the neighbours of two values are. The same next term counts 1, others less."""
    here, there = premise.claim.around(ours.start, ours.end), excerpt.wording.around(theirs.start, theirs.end)
    return sum(
        (1 if side == other_side else 0.5) / (1 + distance + there[other_side].index(term))
        for side in (0, 1)
        for other_side in (0, 1)
        for distance, term in enumerate(here[side])
        if term in there[other_side]
    )


def _polarity(premise: Premise, signals: Signals) -> Iterator[Objection]:
    claim, lead = premise.claim, premise.lead
    for negation in claim.negations:
        if not any(_denies(each.wording, negation.scope, signals) for each in premise.chosen):
            reason = "The claim denies something that the source does not deny."
            affirming = [each for each in premise.chosen if each.wording.terms.intersection(negation.scope)]
            if affirming:
                yield _against(premise, signals, affirming[0], reason)
            elif signals.entailment < 0.9:
                yield Objection("uncertain", reason)
    denied = {term for negation in claim.negations for term in negation.scope}
    for negation in lead.wording.negations:
        head = next((term for term in negation.scope[:2] if term in claim.terms), None)
        only_use = sum(term == head for _, term in lead.wording.placed_terms) == 1
        if only_use and not denied.intersection(negation.scope) and not _is_reworded(claim, signals):
            yield _against(premise, signals, lead, "The source denies what the claim says.")


def _denies(source: Wording, scope: tuple[str, ...], signals: Signals) -> bool:
    """Whether the source denies the same, in these words or, if it does not have them, in others."""
    heads = set(scope[:2])
    if any(heads.intersection(negation.scope[:3]) for negation in source.negations):
        return True
    negative = bool(source.negations) or implies_negation(source.text)
    reworded = not scope or scope[0] not in source.terms
    near = any(set(scope).intersection(negation.scope) for negation in source.negations) or not scope
    return (near and reworded and signals.contradiction < 0.5) or (negative and signals.entailment > 0.85)


def _is_reworded(claim: Wording, signals: Signals) -> bool:
    return signals.entailment > 0.5 and (bool(claim.negations) or implies_negation(claim.text))


def _opposite(premise: Premise, signals: Signals) -> Iterator[Objection]:
    """The same sentence but for one word, as with "rose" and "fell", which the model finds contrary."""
    if (
        signals.contradiction > (0.7 if len(premise.claim.terms) <= SHORT_CLAIM else 0.9)
        and premise.closeness >= _RELATED
    ):
        claim, lead = premise.claim, premise.lead
        ours = claim.terms - lead.terms
        places = [(offset, offset + 1) for offset, term in claim.placed_terms if term in ours]
        rivals = [
            (offset, offset + 1) for offset, term in lead.wording.placed_terms if term not in claim.terms
        ]
        replaced = (
            len(ours) == 1 and not premise.missing_figures and len(claim.terms) + len(claim.figures) > 2
        )
        replaced = replaced and any(_same_place(claim, places[0], lead.wording, rival) for rival in rivals)
        if signals.contradiction > 0.95 and (replaced or (not ours and not premise.missing_figures)):
            yield _against(premise, signals, lead, "The source says the opposite.")
        else:
            yield Objection("uncertain", "The source seems to say something else.")


def _same_place(claim: Wording, ours: tuple[int, int], source: Wording, theirs: tuple[int, int]) -> bool:
    sides = zip(claim.around(*ours), source.around(*theirs), strict=True)
    return all(here[:1] == there[:1] for here, there in sides if here)


def _reversed_roles(premise: Premise) -> Iterator[Objection]:
    if premise.closeness >= _CLOSE and roles_are_reversed(premise.claim, premise.lead.wording):
        verdict: Literal["unsupported", "uncertain"] = (
            "unsupported" if premise.closeness == 1 else "uncertain"
        )
        yield Objection(verdict, "The source has the roles the other way round.", premise.lead)


def _qualifiers(premise: Premise) -> Iterator[Objection]:
    claim, lead = premise.claim, premise.lead
    if premise.closeness >= _CLOSE:
        if changed := changed_qualifier(claim, lead.wording):
            yield Objection("uncertain", f"The source has “{changed[0]}”, not “{changed[1]}”.", lead)
        if hedge := dropped_hedge(claim, lead.wording):
            yield Objection("uncertain", f"The source says only “{hedge}”.", lead)


def _spliced(premise: Premise) -> Iterator[Objection]:
    """A word of the claim stands in an unrelated sentence, and the leading excerpt has another in its place."""
    claim, lead = premise.claim, premise.lead.wording
    if len(claim.terms) > SHORT_CLAIM or opens_with_pronoun(claim.text):
        return
    stray = claim.terms.difference(premise.missing_terms, *(each.terms for each in premise.chosen))
    for pair in claim.term_pairs:
        for ours, kept in ((0, 1), (1, 0)):
            rivalled = any(
                other[kept] == pair[kept] and other[ours] not in claim.terms for other in lead.term_pairs
            )
            if pair[ours] in stray and rivalled and not lead.has(pair[ours]):
                yield Objection("uncertain", "The source has these words, but says them of different things.")
                return


def _unmentioned_words(premise: Premise, signals: Signals) -> Iterator[Objection]:
    """The sources share little with the claim but its names, or say nothing of one of its clauses."""
    claim, missing = premise.claim, premise.missing_terms
    said = claim.terms - claim.name_terms
    if signals.entailment < 0.5 and premise.coverage < _RELATED and len(said - missing) * 5 < len(said):
        yield Objection("unsupported", NOT_SAID)
    for name in claim.names:
        unknown = missing.issuperset(name_terms(name)) and not any(
            each.mentions(name) for each in premise.wordings
        )
        if unknown and not name.doubtful and signals.entailment < 0.95:
            yield Objection("uncertain", f"The sources do not mention “{claim.spelling(name)}”.")
    for clause in clauses(claim.text) if signals.entailment < 0.05 else []:
        terms = Wording(clause).terms
        if terms and terms <= missing and terms != claim.terms:
            reason = f"The sources do not mention “{clause}”."
            if claim.terms - terms <= premise.lead.terms:
                yield Objection("unsupported", reason)
            elif len(terms) > 1 and len(premise.chosen) == 1:
                yield Objection("uncertain", reason)


def _unmentioned_figures(premise: Premise) -> Iterator[Objection]:
    for figure in premise.missing_figures:
        spelling = premise.claim.spelling(figure)
        reason = f"The sources do not mention “{spelling}”."
        # A date or a small count in words can often be worked out from a text that does not spell it out.
        if (
            isinstance(figure, Quantity)
            and not figure.ordinal
            and (not spelling.isalpha() or figure.low > 10)
        ):
            yield Objection("unsupported", reason)
        elif spelling.lower() not in ("one", "first"):
            yield Objection("uncertain", reason)


def out_of_context(claim: Wording, previous: Wording, excerpt: Candidate) -> Iterator[Objection]:
    """The words are there, but the source does not assert them, or says them of someone else."""
    source = excerpt.wording
    span = unasserted(source.text)
    if span and not unasserted(claim.text) and not (claim.negations and source.negations and span.start):
        shared = [(offset, term) for offset, term in source.placed_terms if term in claim.terms]
        outside = {term for offset, term in shared if not span.start <= offset < span.end}
        if shared and len(outside) * 3 <= len(claim.terms & source.terms):
            verdict: Literal["unsupported", "uncertain"] = "uncertain" if span.conditional else "unsupported"
            yield Objection(verdict, "The source mentions this, but does not say that it is so.", excerpt)
    if labels_as_false(excerpt.context.text):
        yield Objection("unsupported", "The source lists this as a myth.", excerpt)
    if opens_with_pronoun(claim.text) and previous.text.endswith(".") and previous.names:
        subjects = [
            name for part in excerpt.parts for name in part.names[:1] if name.start < 5 and not name.doubtful
        ]
        known = any(part.mentions(name) for name in previous.names for part in excerpt.parts)
        if not known and any(not claim.mentions(name) for name in subjects):
            yield Objection("uncertain", "The source may be about someone or something else.", excerpt)
