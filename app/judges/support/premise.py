"""Chooses the few excerpts that a claim is judged on, and finds what they lack."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from app.judges.support.figures import Figure, is_stated
from app.judges.support.wording import Wording, name_terms
from app.text.pronouns import opens_with_pronoun
from app.text.values import Quantity

_MOST_EXCERPTS = 4
_FIGURE_WEIGHT = 1.5
SHORT_CLAIM = 6  # terms


class Candidate(NamedTuple):
    place: int  # in the corpus
    wording: Wording
    context: Wording
    title: Wording
    following: str  # the next excerpt, which may take this one back

    @property
    def parts(self) -> tuple[Wording, ...]:
        return self.wording, self.context, self.title

    @property
    def terms(self) -> frozenset[str]:
        return self.wording.terms | self.context.terms | self.title.terms


@dataclass(frozen=True)
class Premise:
    claim: Wording
    previous: Wording  # the sentence before the claim
    pool: Sequence[Candidate]  # the excerpts that share most with the claim, the likeliest first

    @cached_property
    def chosen(self) -> list[Candidate]:
        """Each adds most to what those before it cover of the claim."""
        chosen: list[Candidate] = []
        terms, figures = self.claim.terms, self.claim.figures

        def gain(candidate: Candidate) -> float:
            shared = (len(terms & candidate.wording.terms) + len(terms & candidate.terms)) / 2
            stated = sum(is_stated(figure, candidate.wording.figures) for figure in figures)
            return (shared + _FIGURE_WEIGHT * stated) / (2 if candidate.wording.text.endswith("?") else 1)

        while len(chosen) < _MOST_EXCERPTS:
            best = max((each for each in self.pool if self._may_join(each, chosen)), key=gain)
            if chosen and not gain(best):
                break
            chosen.append(best)
            terms -= best.terms
            figures = [figure for figure in figures if not is_stated(figure, best.wording.figures)]
        return chosen

    def _may_join(self, candidate: Candidate, chosen: list[Candidate]) -> bool:
        """A short claim states one thing, so its excerpts must hang together.

        To the model, "Antibiotics kill bacteria. Viruses cause colds." says that they kill viruses.
        """
        if not chosen or len(self.claim.terms) > SHORT_CLAIM or not candidate.terms & self.claim.terms:
            return True
        return any(
            self.claim.terms & candidate.wording.terms & each.wording.terms
            or opens_with_pronoun((candidate if candidate.place > each.place else each).wording.text)
            or candidate is each
            for each in chosen
        )

    @cached_property
    def hypothesis(self) -> str:
        """The claim with its quantities as the source writes them, for the model cannot convert or round."""
        text = self.claim.text
        stated = [(each.wording, theirs) for each in self.chosen for theirs in each.wording.figures]
        for ours in reversed(self.claim.figures):
            for wording, theirs in stated:
                if isinstance(ours, Quantity) and isinstance(theirs, Quantity) and ours.admits(theirs):
                    text = text[: ours.start] + wording.spelling(theirs) + text[ours.end :]
                    break
        return text

    @property
    def lead(self) -> Candidate:
        return self.chosen[0]

    @cached_property
    def text(self) -> str:
        """The chosen excerpts in reading order, with the title and context that the claim needs."""
        parts: list[str] = []
        wanted = self.claim.terms.difference(*(candidate.wording.terms for candidate in self.chosen))
        for candidate in sorted(self.chosen, key=lambda candidate: candidate.place):
            parts += [part.text for part in (candidate.title, candidate.context) if part.terms & wanted]
            parts.append(candidate.wording.text)
        return " ".join(part + "." * part[-1].isalnum() for part in dict.fromkeys(parts))

    @cached_property
    def wordings(self) -> list[Wording]:
        return list(dict.fromkeys(part for candidate in self.pool for part in candidate.parts if part.text))

    @cached_property
    def missing_terms(self) -> frozenset[str]:
        absent = self.claim.terms.difference(*(wording.terms for wording in self.wordings))
        abbreviated = {
            term
            for name in self.claim.names
            if len(name.words) > 1 and any(name.initials in wording.terms for wording in self.wordings)
            for term in name_terms(name)
        }
        return frozenset(
            term for term in absent - abbreviated if not any(wording.has(term) for wording in self.wordings)
        )

    @cached_property
    def missing_name_terms(self) -> frozenset[str]:
        return self.missing_terms & self.claim.name_terms

    @cached_property
    def missing_figures(self) -> list[Figure]:
        stated = [figure for wording in self.wordings for figure in wording.figures]
        return [figure for figure in self.claim.figures if not is_stated(figure, stated)]

    @cached_property
    def coverage(self) -> float:
        """The share of the claim's terms and figures that the pool has."""
        wanted = len(self.claim.terms) + len(self.claim.figures)
        return 1 - (len(self.missing_terms) + len(self.missing_figures)) / wanted if wanted else 0.0

    @cached_property
    def closeness(self) -> float:
        """The share of the claim's terms that the leading excerpt has by itself."""
        return self.share_in(self.lead)

    def share_in(self, excerpt: Candidate) -> float:
        return len(self.claim.terms & excerpt.terms) / max(1, len(self.claim.terms))
