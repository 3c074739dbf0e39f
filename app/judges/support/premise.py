"""Chooses the few excerpts that a claim is judged on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from app.judges.support.figures import Figure, is_stated
from app.judges.support.wording import Wording
from app.text.values import Name

_MOST_EXCERPTS = 4
_FIGURE_WEIGHT = 1.5


class Candidate(NamedTuple):
    place: int  # in the corpus
    wording: Wording
    context: Wording
    title: Wording

    @property
    def terms(self) -> frozenset[str]:
        return self.wording.terms | self.context.terms


@dataclass(frozen=True)
class Premise:
    claim: Wording
    pool: Sequence[Candidate]  # the excerpts that share most with the claim, the likeliest first

    @cached_property
    def chosen(self) -> list[Candidate]:
        """Each adds most to what those before it cover of the claim."""
        chosen: list[Candidate] = []
        terms, figures = self.claim.terms, self.claim.figures

        def gain(candidate: Candidate) -> float:
            own = len(terms & candidate.wording.terms)
            borrowed = len(terms & candidate.terms) - own
            stated = sum(is_stated(figure, candidate.wording.figures) for figure in figures)
            return own + borrowed / 2 + _FIGURE_WEIGHT * stated

        while len(chosen) < _MOST_EXCERPTS:
            best = max(self.pool, key=gain)
            if chosen and not gain(best):
                break
            chosen.append(best)
            terms -= best.terms | best.title.terms
            figures = [figure for figure in figures if not is_stated(figure, best.wording.figures)]
        return chosen

    @property
    def lead(self) -> Candidate:
        return self.chosen[0]

    @cached_property
    def wordings(self) -> list[Wording]:
        return list(
            dict.fromkeys(part for each in self.pool for part in (each.wording, each.context, each.title))
        )

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(term for wording in self.wordings for term in wording.terms)

    @cached_property
    def coverage(self) -> float:
        """The share of the claim's terms and figures that the pool has."""
        wanted = len(self.claim.terms) + len(self.claim.figures)
        return (
            1 - (len(self.claim.terms - self.terms) + len(self.missing_figures)) / wanted if wanted else 0.0
        )

    @cached_property
    def missing_figures(self) -> list[Figure]:
        stated = [figure for wording in self.wordings for figure in wording.figures]
        return [figure for figure in self.claim.figures if not is_stated(figure, stated)]

    @cached_property
    def missing_names(self) -> list[Name]:
        return [name for name in self.claim.names if not any(each.mentions(name) for each in self.wordings)]

    def text(self, candidates: Sequence[Candidate]) -> str:
        """In reading order, with the title and context that they need."""
        parts: list[str] = []
        wanted = self.claim.terms.difference(*(candidate.wording.terms for candidate in candidates))
        for candidate in sorted(candidates, key=lambda candidate: candidate.place):
            parts += [part.text for part in (candidate.title, candidate.context) if part.terms & wanted]
            parts.append(candidate.wording.text)
        return " ".join(part + "." * part[-1].isalnum() for part in dict.fromkeys(parts) if part)
