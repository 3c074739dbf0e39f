"""A sentence, taken apart for comparing with another."""

import re
from dataclasses import dataclass
from functools import cached_property

from app.text.negation import Negation, negations
from app.text.values import Date, Name, Quantity, Value, values
from app.text.words import stem, terms

_WORD = re.compile(r"[^\W_]+")
_NOT_CONTENT = frozenset(
    terms("not no never cannot nor neither didn doesn don isn wasn aren weren hasn haven")
)
_NEIGHBOURS = 3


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
        """Each term with its offset. Figures and negations are compared by what they mean, so they are left out."""
        in_figures = {offset for figure in self.figures for offset in range(figure.start, figure.end)}
        return [
            (word.start(), term)
            for word in _WORD.finditer(self.text)
            if word.start() not in in_figures
            for term in terms(word[0])
            if term not in _NOT_CONTENT
        ]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(term for _, term in self.placed_terms)

    def around(self, start: int, end: int) -> tuple[list[str], list[str]]:
        """The terms before and after a stretch, the nearest first."""
        before = [term for offset, term in self.placed_terms if offset < start]
        after = [term for offset, term in self.placed_terms if offset >= end]
        return before[::-1][:_NEIGHBOURS], after[:_NEIGHBOURS]

    def spelling(self, value: Value) -> str:
        return self.text[value.start : value.end]

    def mentions(self, name: Name) -> bool:
        """In any form: by a part of it, by its initials, or without its capitals."""
        return any(stem(word) in self.terms for word in name.words if len(word) > 1) or any(
            name.compatible(other) for other in self.names
        )
