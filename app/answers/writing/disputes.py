"""Finds the sides of each disagreement among a model's sentences. The model can add one, but hide none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from app.answers.draft import Dispute, Side, dispute
from app.answers.writing.checking import Sentence
from app.answers.writing.cleaning import LINK_REMOVED
from app.grounding.checker import Finding
from app.judges.panel import Judges
from app.text.plain import plain_text
from app.text.values import Value, compatible, values

_CONTRADICTS = 0.5
_MOST_SIDES = 4


@dataclass(frozen=True)
class Disagreement:
    dispute: Dispute
    claims: tuple[Finding, ...]  # what stands in the text for each side
    places: tuple[int, ...]  # those of the model's sentences that it uses


def find_disagreements(
    known: Sequence[Dispute], sentences: Sequence[Sentence], findings: Sequence[Finding], judges: Judges
) -> list[Disagreement]:
    free = {place: finding for place, finding in enumerate(findings) if not finding.failed}
    if not free:
        return []
    found = [_restated(each, free) for each in known]
    labelled: dict[str, list[int]] = {}
    for place in free:
        if sentences[place].dispute and LINK_REMOVED not in sentences[place].dispute:
            labelled.setdefault(sentences[place].dispute, []).append(place)
    for about, places in labelled.items():
        places = places[:_MOST_SIDES]
        claims = [free[place] for place in places]
        if len(claims) > 1 and all(_opposed(a, b, judges) for a, b in combinations(claims, 2)):
            added = dispute(about, claims)
            found.append(Disagreement(added, tuple(side.claim for side in added.sides), tuple(places)))
    return found


def _restated(known: Dispute, free: dict[int, Finding]) -> Disagreement:
    """Each side in the model's words where it gave it, else quoted. The sentences used leave `free`."""
    sides, claims, places = [], [], []
    for side in known.sides:
        others = [other.claim for other in known.sides if other is not side]
        place = next((place for place, claim in free.items() if _states(claim, side.claim, others)), None)
        if place is None:
            claim = _as_quoted(side.claim)
        else:
            claim = free.pop(place)
            places.append(place)
        cited = tuple(dict.fromkeys([*claim.cited, *side.claim.cited]))
        sides.append(Side(replace(side.claim, text=claim.text, cited=cited), side.standing))
        claims.append(claim)
    return Disagreement(Dispute(known.about, tuple(sides)), tuple(claims), tuple(places))


def _as_quoted(side: Finding) -> Finding:
    own = side.quotes[0]
    return replace(side, cited=(own.source,), quotes=(own,))


def _states(claim: Finding, side: Finding, others: list[Finding]) -> bool:
    """It rests on the side's passages, and has a figure or name that sets the side apart, if it has any."""
    if not _share_evidence(claim, side) or any(_share_evidence(claim, other) for other in others):
        return False
    theirs = [value for other in others for value in _values(other)]
    own = [value for value in _values(side) if not any(compatible(value, other) for other in theirs)]
    return not own or any(compatible(value, said) for value in own for said in _values(claim))


def _share_evidence(a: Finding, b: Finding) -> bool:
    return any(
        ours.source.id == theirs.source.id and ours.start < theirs.end and theirs.start < ours.end
        for ours in a.quotes
        for theirs in b.quotes
    )


def _values(finding: Finding) -> list[Value]:
    return values(plain_text(finding.text))


def _opposed(a: Finding, b: Finding, judges: Judges) -> bool:
    if {source.page for source in a.cited} == {source.page for source in b.cited}:
        return False
    if "unchecked" in (a.verdict, b.verdict):
        return True  # the judges cannot read it, so the model's word stands
    first, second = plain_text(a.text), plain_text(b.text)
    return (
        max(odds.contradiction for odds in judges.entailment([(first, second), (second, first)]))
        > _CONTRADICTS
    )
