"""A sentence, taken apart for comparing with another."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from app.text.lemmas import lemma
from app.text.negation import Negation, negations
from app.text.values import Date, Name, Quantity, Value, values
from app.text.words import STOP_WORDS, stem, terms

_WORD = re.compile(r"[^\W\d_]+|\d+")
_LINKING_WORDS = """
    not no never cannot nor neither didn doesn don isn wasn aren weren hasn haven
    additionally along alongside although among another around because currently during either even finally
    furthermore however including instead later many moreover often overall respectively several since still
    subsequently therefore though thus upon various via well whereas within yet
"""
_NOT_CONTENT = frozenset(_LINKING_WORDS.split())
_NEXT_STATEMENT = re.compile(r",? (?:and|but|while|whereas) (?!\d)|;")
_NEIGHBOURS = 3
_ROOT = 5


@dataclass(frozen=True)
class Wording:
    text: str

    @cached_property
    def values(self) -> list[Value]:
        return values(self.text)

    @cached_property
    def figures(self) -> list[Date | Quantity]:
        return [value for value in self.values if not isinstance(value, Name)]

    @cached_property
    def names(self) -> list[Name]:
        return [value for value in self.values if isinstance(value, Name)]

    @cached_property
    def negations(self) -> list[Negation]:
        return negations(self.text)

    @cached_property
    def placed_terms(self) -> list[tuple[int, str]]:
        """Each term with its offset. Figures and negations are compared by their meaning instead."""
        in_figures = {offset for figure in self.figures for offset in range(figure.start, figure.end)}
        return [
            (word.start(), lemma(term))
            for word in _WORD.finditer(self.text)
            if word.start() not in in_figures and word[0].lower() not in _NOT_CONTENT
            for term in terms(word[0])
        ]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(term for _, term in self.placed_terms)

    @cached_property
    def name_terms(self) -> frozenset[str]:
        return frozenset(term for name in self.names if not name.doubtful for term in name_terms(name))

    @cached_property
    def term_pairs(self) -> frozenset[tuple[str, str]]:
        return frozenset(pairwise(term for _, term in self.placed_terms))

    def around(self, start: int, end: int) -> tuple[list[str], list[str]]:
        """The terms before and after a stretch, the nearest first."""
        first, last = (bisect_left(self.placed_terms, (offset,)) for offset in (start, end))
        before = self.placed_terms[max(0, first - _NEIGHBOURS) : first][::-1]
        return self._until_figure(before), self._until_figure(self.placed_terms[last : last + _NEIGHBOURS])

    def around_figure(self, figure: Date | Quantity) -> tuple[list[str], list[str]]:
        """What follows an "and" has a figure of its own."""
        before, after = self.around(figure.start, figure.end)
        return before, [] if _NEXT_STATEMENT.match(self.text, figure.end) else after

    def _until_figure(self, placed: list[tuple[int, str]]) -> list[str]:
        """What lies beyond another figure belongs to that one."""
        return [
            term
            for offset, term in placed
            if not any(
                min(offset, placed[0][0]) < each.start < max(offset, placed[0][0]) for each in self.figures
            )
        ]

    def spelling(self, value: Value) -> str:
        return self.text[value.start : value.end]

    def mentions(self, name: Name) -> bool:
        """In any form: by a part of it, by its initials, or without its capitals."""
        return any(self.has(term) for term in name_terms(name)) or any(map(name.compatible, self.names))

    def has(self, term: str) -> bool:
        """Also in a related form: "Libya" for "Libyan", "waterfront" for "front", a name for its initials."""
        if term in self.terms:
            return True
        return (
            term in self._initials
            if len(term) < _ROOT
            else term[:_ROOT] in self._roots or term in self._letters
        )

    @cached_property
    def _initials(self) -> frozenset[str]:
        return frozenset(name.initials for name in self.names if len(name.words) > 1)

    @cached_property
    def _roots(self) -> frozenset[str]:
        return frozenset(term[:_ROOT] for term in self.terms)

    @cached_property
    def _letters(self) -> str:
        return self.text.casefold().replace("-", "")


def name_terms(name: Name) -> list[str]:
    return [lemma(stem(word)) for word in name.words if len(word) > 1 and word not in STOP_WORDS]
