"""Finds the sides of each disagreement among a model's sentences. The model can add one, but hide none."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from app.answers.draft import DraftDisagreement, DraftPosition, disagreement_of
from app.answers.generated.checking import CheckedSentence
from app.answers.generated.cleaning import LINK_REMOVED
from app.grounding.checker import Finding
from app.judges.panel import Judges
from app.text.language import is_english
from app.text.plain import plain_text

_CONTRADICTS = 0.5
_MOST_SIDES = 4


@dataclass(frozen=True)
class WrittenDisagreement:
    disagreement: DraftDisagreement
    sentences: tuple[CheckedSentence, ...]  # those of the model's that it uses


def takes_a_side(claim: Finding, known: Sequence[DraftDisagreement]) -> bool:
    return any(_rests_on(claim, side) for each in known for side in each.positions)


def find_disagreements(
    known: Sequence[DraftDisagreement], checked: Sequence[CheckedSentence], judges: Judges
) -> list[WrittenDisagreement]:
    free = [each for each in checked if not each.finding.failed]
    found = [_restated(each, free, judges) for each in known]
    labelled: dict[str, list[CheckedSentence]] = {}
    for each in free:
        if each.sentence.dispute and LINK_REMOVED not in each.sentence.dispute:
            labelled.setdefault(each.sentence.dispute, []).append(each)
    for about, sentences in labelled.items():
        claims = [each.finding for each in sentences[:_MOST_SIDES]]
        if len(claims) > 1 and all(_opposed(a, b, judges) for a, b in combinations(claims, 2)):
            found.append(
                WrittenDisagreement(
                    disagreement_of(about, [[claim] for claim in claims]), tuple(sentences[:_MOST_SIDES])
                )
            )
    return found


def _restated(known: DraftDisagreement, free: list[CheckedSentence], judges: Judges) -> WrittenDisagreement:
    """Each side in the model's words where it gave it, else quoted. The sentences used leave `free`."""
    sides, used = [], []
    for side in known.positions:
        others = [other for other in known.positions if other is not side]
        stated = next((each for each in free if _states(each.finding, side, others, judges)), None)
        if stated:
            free.remove(stated)
            used.append(stated)
            quoted = [
                one for one in (side.claim, *side.seconds) if not {*one.cited} <= {*stated.finding.cited}
            ]
            side = DraftPosition(stated.finding, side.standing, tuple(quoted))
        sides.append(side)
    return WrittenDisagreement(DraftDisagreement(known.about, tuple(sides)), tuple(used))


def _states(claim: Finding, side: DraftPosition, others: list[DraftPosition], judges: Judges) -> bool:
    """Whether it rests on the side's passages alone, and says what sets the side apart."""
    if not _rests_on(claim, side) or any(_rests_on(claim, other) for other in others):
        return False
    return claim.text == side.claim.text or any(_opposed(claim, other.claim, judges) for other in others)


def _rests_on(claim: Finding, side: DraftPosition) -> bool:
    return any(
        ours.source.id == theirs.source.id and ours.start < theirs.end and theirs.start < ours.end
        for ours in claim.quotes
        for each in (side.claim, *side.seconds)
        for theirs in each.quotes
    )


def _opposed(a: Finding, b: Finding, judges: Judges) -> bool:
    if {source.page for source in a.cited} == {source.page for source in b.cited}:
        return False
    first, second = plain_text(a.text), plain_text(b.text)
    if not is_english(f"{first} {second}"):
        return True  # the English judge cannot read it, so the model's word stands
    both_ways = judges.entailment([(first, second), (second, first)])
    return max(odds.contradiction for odds in both_ways) > _CONTRADICTS
