"""Objections to a claim that has one figure or name where the source has another."""

from collections.abc import Iterator

from app.judges.panel import Judges
from app.judges.support.figures import Figure, conflict, is_stated
from app.judges.support.objection import CLOSE, RELATED, Ceiling, Objection
from app.judges.support.premise import SHORT_CLAIM, Candidate, Premise
from app.judges.support.signals import Signals
from app.judges.support.wording import Wording, name_terms
from app.text.values import Name, Value


def other_figure(premise: Premise, signals: Signals, judges: Judges) -> Iterator[Objection]:
    claim = premise.claim
    for ours in claim.figures:
        if rival := _rival(premise, ours, margin=0.4 if signals.entailment < 0.5 else 0.7):
            excerpt, theirs = rival
            shared = premise.share_in(excerpt)
            doubted = ours in premise.missing_figures or signals.entailment < 0.5
            certain = doubted and shared >= RELATED and has_same_subject(premise)
            if certain and shared < 1:
                # "Repainted in 1955" does not contradict "opened in 1932": only the figure may differ.
                mended = claim.text[: ours.start] + excerpt.wording.spelling(theirs) + claim.text[ours.end :]
                certain = judges.entailment([(premise.text, mended)])[0].entailment > (
                    0.2 if shared >= CLOSE else 0.9
                )
            if certain or ours not in premise.missing_figures:
                verdict: Ceiling = "contradicted" if certain else "uncertain"
                yield Objection(verdict, _differs(claim, ours, excerpt, theirs), excerpt)
            return


def _rival(premise: Premise, ours: Figure, margin: float) -> tuple[Candidate, Figure] | None:
    """A conflicting figure that fits the claim better, by the margin, than its own does anywhere."""
    claim = premise.claim
    own_fits = [
        _fit(claim, ours, each.wording, theirs) + margin
        for each in premise.pool
        for theirs in each.wording.figures
        if is_stated(ours, [theirs])
    ]
    if not own_fits and ours not in premise.missing_figures:
        return None  # stated in pieces, or in the title
    rivals = [
        (_fit(claim, ours, each.wording, theirs), each, theirs)
        for each in premise.chosen
        for theirs in each.wording.figures
        if conflict(ours, theirs) and (own_fits or not any(is_stated(one, [theirs]) for one in claim.figures))
    ]
    best = max(rivals, key=lambda rival: rival[0], default=None)
    return best[1:] if best and best[0] > max(own_fits, default=0) else None


def _fit(claim: Wording, ours: Figure, source: Wording, theirs: Figure) -> float:
    """How alike the neighbours of two values are. The same next term on one side counts 1."""
    here, there = claim.around_figure(ours), source.around_figure(theirs)
    return sum(
        (1 if side == other_side else 0.5) / (1 + distance + there[other_side].index(term))
        for side in (0, 1)
        for other_side in (0, 1)
        for distance, term in enumerate(here[side])
        if term in there[other_side]
    )


def has_same_subject(premise: Premise) -> bool:
    return not premise.missing_name_terms and not _swapped_names(premise)


def other_names(premise: Premise, signals: Signals) -> Iterator[Objection]:
    claim = premise.claim
    swapped = _swapped_names(premise)
    for ours, theirs in swapped:
        reason = _differs(claim, ours, premise.lead, theirs)
        if signals.contradiction > 0.8:
            # With no second name to hold the subject fast, the source may just be about someone else.
            anchored = (
                len(swapped) == 1 and len(claim.names) > 1 and premise.missing_terms <= set(name_terms(ours))
            )
            yield Objection("contradicted" if anchored else "unsupported", reason, premise.lead)
        elif len(claim.terms) <= SHORT_CLAIM and (signals.entailment < 0.5 or not ours.doubtful):
            yield Objection("uncertain", reason, premise.lead)


def _swapped_names(premise: Premise) -> list[tuple[Name, Name]]:
    """The claim's names in whose place the leading excerpt has another."""
    claim, lead = premise.claim, premise.lead
    swapped = []
    for ours in claim.names:
        rest = claim.terms.difference(name_terms(ours))
        if (
            not rest
            or len(rest & lead.terms) / len(rest) < CLOSE
            or any(map(ours.compatible, lead.wording.names))
        ):
            continue
        mentioned = lead.wording.mentions(ours)
        for theirs in lead.wording.names:
            stranger = not claim.mentions(theirs) and (not theirs.doubtful or ours.opens)
            if (_is_namesake(ours, theirs) if mentioned else stranger) and _same_neighbour(
                claim, ours, lead, theirs
            ):
                swapped.append((ours, theirs))
                break
    return swapped


def _same_neighbour(claim: Wording, ours: Name, excerpt: Candidate, theirs: Name) -> bool:
    sides = zip(
        claim.around(ours.start, ours.end), excerpt.wording.around(theirs.start, theirs.end), strict=True
    )
    return any(here and here[:1] == there[:1] for here, there in sides)


def _is_namesake(ours: Name, theirs: Name) -> bool:
    """As "Clara Okafor" is to "Mira Okafor", or "Lake Orlen" to "Lake Sava"."""
    if len(ours.words) != len(theirs.words) or len(ours.words) < 2:
        return False
    return sum(a[:3] != b[:3] for a, b in zip(ours.words, theirs.words, strict=True)) == 1


def _differs(claim: Wording, ours: Value, excerpt: Candidate, theirs: Value) -> str:
    return f"The source has “{excerpt.wording.spelling(theirs)}”, not “{claim.spelling(ours)}”."
