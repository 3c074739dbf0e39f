"""Decides whether documents support claims."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from app.judges.panel import Judges
from app.judges.support.corpus import Corpus
from app.judges.support.objections import objections
from app.judges.support.premise import Premise
from app.judges.support.search import Search
from app.judges.support.signals import Signals, Weights, measure
from app.judges.support.wording import Wording

Verdict = Literal["supported", "uncertain", "unsupported", "contradicted"]
_RANKS = {"supported": 3, "contradicted": 2, "uncertain": 1, "unsupported": 0}


class Claim(NamedTuple):
    text: str
    cited: tuple[int, ...] = ()  # documents that are read whatever they share with it
    previous: str = ""


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    score: float
    excerpts: tuple[int, ...] = ()  # places in the corpus
    reason: str = ""
    verbatim: bool = False
    by_document: dict[int, "Ruling"] = field(default_factory=dict)  # for each that was read on its own


def judge(
    claims: Sequence[Claim], corpus: Corpus, judges: Judges, weights: Weights | None = None
) -> list[Ruling]:
    weights = weights or Weights.fitted()
    search = Search(corpus)
    rulings = []
    for claim in claims:
        found = {
            corpus.excerpts[place].document: Ruling("supported", 1.0, (place,), verbatim=True)
            for place in corpus.verbatim(claim.text)
        }
        premises = (
            search.premises(Wording(claim.text), claim.previous, claim.cited) if corpus.excerpts else {}
        )
        ranked = sorted(premises, key=lambda document: -premises[document].coverage)
        read = [
            each
            for each in dict.fromkeys([*claim.cited[:8], *ranked[:4]])
            if each in premises and each not in found
        ]
        for document, signals in zip(read, measure([premises[each] for each in read], judges), strict=True):
            found[document] = _decide(premises[document], signals, weights)
        nothing = Ruling("unsupported", 0.0, reason="The sources do not say this.")
        best = max(found.values(), key=lambda ruling: (_RANKS[ruling.verdict], ruling.score), default=nothing)
        rulings.append(replace(best, by_document=found))
    return rulings


def _decide(premise: Premise, signals: Signals, weights: Weights) -> Ruling:
    score = weights.score(signals)
    excerpts = tuple(candidate.place for candidate in premise.chosen)
    raised = objections(premise)
    for objection in raised:
        if objection.against and signals.contradiction > 0.8 and premise.coverage >= 0.6:
            return Ruling("contradicted", 0.0, (objection.against.place,), objection.reason)
    if score < weights.unsupported_below:
        return Ruling(
            "unsupported", score, (), raised[0].reason if raised else "The sources do not say this."
        )
    if raised or score < weights.supported_from:
        reason = raised[0].reason if raised else "The sources say something like this, but not clearly this."
        return Ruling("uncertain", min(score, weights.supported_from), excerpts, reason)
    return Ruling("supported", score, excerpts)
