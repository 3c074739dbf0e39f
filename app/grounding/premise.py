"""Picks, from all sources, the few units that the entailment model reads beside a claim."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from app.grounding.antecedents import in_other_rows
from app.grounding.hypotheses import Hypothesis
from app.grounding.index import Content, Index
from app.judges.encoder import Floats
from app.judges.panel import Judges
from app.sources.units import Unit
from app.text.figures import figures, is_stated, written_like
from app.text.terms import Term, keys_of, placed_terms

_MOST_WORDS = 110
_FILLED_TO = 70  # words; a shorter premise gets surroundings
_CANDIDATES = 40
_CANDIDATES_ACROSS_LANGUAGES = 1_000  # shared words say little there, so far more are embedded
_CANDIDATES_OF_A_CITED_SOURCE = 5


@dataclass(frozen=True)
class Premise:
    candidates: "Candidates"
    covering: list[int]  # the columns that were picked for the claim's words and figures, the best first
    by_words: int  # how many of them were picked before the figures had a say
    columns: list[int]  # those and their surroundings, in reading order

    @property
    def units(self) -> list[Unit]:
        return [self.candidates.units[column] for column in self.columns]

    @property
    def text(self) -> str:
        return self.candidates.in_claims_notation(render(self.units), self.language)

    @property
    def language(self) -> str:
        return self.candidates.index.languages[self.candidates.units[self.covering[0]].source.id]

    @property
    def across(self) -> bool:
        """Whether it is in another language than the claim."""
        candidates = self.candidates
        languages = {candidates.index.languages[unit.source.id] for unit in self.units}
        return candidates.across and languages != {candidates.language}

    @property
    def multilingual(self) -> bool:
        return self.across or self.candidates.language != "en"

    @property
    def readable(self) -> bool:
        return self.candidates.multilingual or not self.multilingual

    @property
    def verbatim(self) -> bool:
        """Whether one of its units is the claim, but for case, quotation marks and a full stop."""
        return any(_wording(unit.text) == _wording(self.candidates.claim) for unit in self.units)

    @property
    def similarity(self) -> float:
        return float(self.candidates.similarity[self.columns].max())

    @property
    def coverage(self) -> float:
        return self.candidates.coverage(self.columns)


class Candidates:
    """The units that may bear on a claim. Its matrices have a row for each term, a column for each unit."""

    def __init__(
        self,
        hypothesis: Hypothesis,
        cited: Collection[int],
        index: Index,
        judges: Judges,
        has_multilingual: Callable[[], bool],
    ) -> None:
        """`cited` are numbers of sources. `has_multilingual` is asked only when those judges are needed."""
        claim, language, context = hypothesis
        self.claim, self.language, self.index = claim, language, index
        self.terms = placed_terms(claim, language)
        self.weights = np.array([index.weight(term.keys) for term in self.terms], dtype=np.float32)
        own = {
            key: float(weight) / len(term.keys)
            for term, weight in zip(self.terms, self.weights, strict=True)
            for key in sorted(term.keys)
        }
        self.context_keys = {
            key: index.weight([key]) / 2**distance
            for distance, text in reversed(list(enumerate(context)))
            for key in sorted(keys_of(text, language))
        }
        topic = index.scores({key: weight for key, weight in self.context_keys.items() if key not in own})
        topic /= max(1, topic.max())
        shared = index.scores(own)
        # A unit that has half of the claim's words is in its language, whatever the rest of its source is in.
        self.across = set(index.languages.values()) != {language} and shared.max() <= self.weights.sum() / 2
        self.multilingual = (self.across or language != "en") and has_multilingual()
        places = self._shortlist(np.add(shared, topic / 2), cited, judges)
        ruled_out = in_other_rows(hypothesis, [index.units[place] for place in places])
        self.places = [place for place, out in zip(places, ruled_out, strict=True) if not out]
        self.units = [index.units[place] for place in self.places]
        self.sources = index.source_numbers[self.places]
        self.topic = topic[self.places]
        self.cited = np.isin(self.sources, list(cited))
        self.similarity = self._similarity(self.units, judges)
        self.stated, self.implied, self.labelled = np.zeros(
            (3, len(self.terms), len(self.places)), np.float32
        )
        for column, place in enumerate(self.places):
            self._match(column, place)

    def coverage(self, columns: Sequence[int]) -> float:
        """The share of the claim, by weight, that these units hold."""
        held = self.stated[:, columns].max(axis=1, initial=0)
        return float(self.weights @ held / (self.weights.sum() + 1e-6))

    def in_claims_notation(self, text: str, language: str) -> str:
        """With each figure that equals one of the claim's written as there. A model cannot convert them."""
        ours = [term.figure for term in self.terms if term.figure]
        done = len(text)
        for theirs in reversed(figures(text, language) if ours else []):
            forms = (written_like(theirs, figure, self.claim[figure.start : figure.end]) for figure in ours)
            if (
                (form := next(filter(None, forms), None))
                and theirs.end <= done
                and not text[theirs.end : theirs.end + 1].isalpha()
            ):
                text, done = text[: theirs.start] + form + text[theirs.end :], theirs.start
        return text

    def premise(self, source: int | None = None) -> Premise:
        """From one source, or from all."""
        allowed = np.array([source in (None, each) for each in self.sources])
        shares = self.weights / (self.weights.sum() + 1e-6)
        # A wrong figure must not steer the search away from the place that has the right one.
        by_words = shares * [0.15 if term.figure else 1 for term in self.terms]
        fit = 0.4 * by_words @ self.implied + 0.3 * self.similarity + 0.04 * self.topic + 0.05 * self.cited
        fit -= 0.1 * np.array([unit.kind == "heading" for unit in self.units])
        chosen: list[int] = []
        self._cover(chosen, by_words * [not term.figure for term in self.terms], fit, allowed)
        picked = len(chosen)
        self._cover(chosen, shares, fit, allowed)
        return Premise(self, chosen, picked, self._surrounded(chosen, fit))

    def _cover(self, chosen: list[int], shares: Floats, fit: Floats, allowed: Floats) -> None:
        """Adds units, greedily, for the terms that are not yet covered."""
        while True:
            gain = shares * (1 - self.stated[:, chosen].max(axis=1, initial=0)) @ self.stated
            useful = allowed & ((gain > 0) | (not chosen))
            value = gain + fit + 0.1 * np.isin(self.sources, self.sources[chosen])
            ranked = (int(column) for column in np.argsort(-value, kind="stable") if useful[column])
            best = next(
                (column for column in ranked if not chosen or self._fits([*chosen, column], _MOST_WORDS)),
                None,
            )
            if best is None:
                return
            chosen.append(best)

    def _surrounded(self, chosen: list[int], fit: Floats) -> list[int]:
        """With the sentences beside the best one, and then the next best units of the same sources."""
        columns = set(chosen)
        beside = [
            self.places.index(place)
            for column in chosen[:2]
            for place in self.index.beside(self.places[column])
            if place in self.places and self.units[column].kind == "sentence"
        ]
        others = [
            int(column)
            for column in np.argsort(-fit, kind="stable")[:6]
            if self.sources[column] in self.sources[chosen] and self.units[column].kind != "heading"
        ]
        for column in (*beside, *others):
            if self._fits([*columns, column], _FILLED_TO):
                columns.add(column)
        return sorted(columns)

    def _fits(self, columns: list[int], words: int) -> bool:
        # By bytes too: some scripts have no spaces, and some texts no words.
        text = render([self.units[column] for column in sorted(set(columns))])
        return len(text.split()) <= words and len(text) <= 7 * words and len(text.encode()) <= 14 * words

    def _shortlist(self, scores: Floats, cited: Collection[int], judges: Judges) -> list[int]:
        index = self.index
        ranked = _best(scores, _CANDIDATES)
        if self.across:
            many = _best(scores, _CANDIDATES_ACROSS_LANGUAGES)
            nearest = _best(
                self._similarity([index.units[place] for place in many], judges), _CANDIDATES // 2
            )
            ranked = ranked[: _CANDIDATES // 2] + [many[each] for each in nearest]
        for source in cited:
            first, last = np.searchsorted(index.source_numbers, [source, source + 1])
            ranked += [
                int(first) + place for place in _best(scores[first:last], _CANDIDATES_OF_A_CITED_SOURCE)
            ]
        return sorted({*ranked, *(other for place in ranked[:3] for other in index.beside(place))})

    def _similarity(self, units: Sequence[Unit], judges: Judges) -> Floats:
        texts = [
            f"{unit.context[-1]}: {unit.text}" if unit.kind == "field" and unit.context else unit.text
            for unit in units
        ]
        known = self.index.vectors[self.multilingual]
        new = [text for text in dict.fromkeys([self.claim, *texts]) if text not in known]
        known.update(zip(new, judges.embed(new, multilingual=self.multilingual), strict=True))
        vectors = np.stack([known[text] for text in (self.claim, *texts)])
        similarity: Floats = np.einsum("ui,i->u", vectors[1:], vectors[0])
        return similarity

    def _match(self, column: int, place: int) -> None:
        """A unit states the terms of its text and context. It half implies those of its row or paragraph."""
        index, unit = self.index, self.index.units[place]
        language = index.languages[unit.source.id]
        own = _joined([index.content(text, language) for text in (unit.text, *unit.context)])
        beside = [index.units[other] for other in index.beside(place)]
        around = _joined([index.content(other.value or other.text, language) for other in beside])
        for row, term in enumerate(self.terms):
            self.stated[row, column] = holds(own, term)
            self.labelled[row, column] = self.stated[row, column] and not holds(
                index.content(unit.value or unit.text, language), term
            )
            self.implied[row, column] = self.stated[row, column] or holds(around, term) / 2


def holds(content: Content, term: Term) -> bool:
    if term.figure:
        return is_stated(term.figure, content.figures, loosely=True)
    return not term.keys.isdisjoint(content.keys)


def render(units: Sequence[Unit]) -> str:
    """The units as prose. Context that a unit shares with the one before it is not repeated."""
    parts = []
    for before, unit in zip([None, *units], units, strict=False):
        known = (*before.context, before.text) if before and before.source is unit.source else ()
        labels = [label.rstrip(".:") for label in unit.context if label not in known]
        parts.append(": ".join([*labels, unit.text]))
    return " ".join(part if part[-1:] in ".!?:。" else f"{part}." for part in parts)


def _wording(text: str) -> str:
    return text.casefold().translate(str.maketrans("’‘–—", "''--", '"“”`')).rstrip(".…。 ")


def _joined(contents: list[Content]) -> Content:
    return Content(
        set().union(*(each.keys for each in contents)), [one for each in contents for one in each.figures]
    )


def _best(scores: Floats, count: int) -> list[int]:
    """The places of the highest scores; among equals, the first."""
    bar = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    places = np.flatnonzero(scores >= bar)
    best: list[int] = places[np.argsort(-scores[places], kind="stable")[:count]].tolist()
    return best
