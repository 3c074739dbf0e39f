"""The one rule that turns a premise's score and objections into a verdict."""

from dataclasses import dataclass, field
from typing import Literal

from app.judges.support.objection import NOT_SAID, Objection
from app.judges.support.premise import Premise
from app.judges.support.signals import Weights

Verdict = Literal["supported", "uncertain", "unsupported", "contradicted", "unchecked"]


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    score: float | None = None
    excerpts: tuple[int, ...] = ()  # the places in the corpus that it rests on
    reason: str = ""
    verbatim: bool = False
    by_document: dict[int, Verdict] = field(default_factory=dict)  # of those that were read
    cut_short: bool = False  # the budget left the claim, or a document that it cites, unread


def decide(premise: Premise, score: float, raised: list[Objection], weights: Weights) -> Ruling:
    gravest = raised[0] if raised else None
    if gravest and gravest.verdict != "uncertain":
        against = (gravest.against.place,) if gravest.against else ()
        return Ruling(gravest.verdict, score * weights.unsupported_below, against, gravest.reason)
    if score < weights.unsupported_below:
        return Ruling("unsupported", score, (), gravest.reason if gravest else NOT_SAID)
    excerpts = tuple(candidate.place for candidate in premise.chosen)
    if gravest:
        # Scaled into the band of its verdict, so that scores still rank claims.
        band = weights.supported_from - weights.unsupported_below
        return Ruling(
            "uncertain", min(score, weights.unsupported_below + score * band), excerpts, gravest.reason
        )
    if score < weights.supported_from:
        return Ruling(
            "uncertain", score, excerpts, "The sources come close to this, but do not clearly say it."
        )
    return Ruling("supported", score, excerpts)
