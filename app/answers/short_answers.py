"""Compares the few words with which two sources answer a question."""

from dataclasses import dataclass

from app.answers.question import Question
from app.text.values import Date, Name, Quantity, Value, comparable, compatible, values
from app.text.words import terms

_KINDS: dict[str, tuple[type, ...]] = {"date": (Date, Quantity), "quantity": (Quantity, Date)}


@dataclass(frozen=True)
class ShortAnswer:
    text: str
    terms: frozenset[str]  # without those of the question
    values: tuple[Value, ...]  # of the kind asked for

    def is_what(self, question: Question) -> bool:
        """False when a date, a figure or a name was asked for, and this holds none."""
        if question.wanted in ("person", "place"):
            return any(isinstance(value, Name) for value in self.values)
        return question.wanted not in _KINDS or bool(self.values)

    def agrees(self, other: "ShortAnswer") -> bool:
        pairs = self._pairs(other)
        if any(compatible(ours, theirs) for ours, theirs in pairs):
            return True
        if any(not isinstance(ours, Name) for ours, _ in pairs):
            return False
        shared = len(self.terms & other.terms)
        return shared > 0 and shared > min(len(self.terms), len(other.terms)) / 2

    def excludes(self, other: "ShortAnswer") -> bool:
        """Only values can: two phrases may well be two ways to say one thing."""
        return bool(self._pairs(other)) and not self.agrees(other)

    def _pairs(self, other: "ShortAnswer") -> list[tuple[Value, Value]]:
        return [(ours, theirs) for ours in self.values for theirs in other.values if comparable(ours, theirs)]


def short_answer(question: Question, sentence: str, start: int, end: int) -> ShortAnswer:
    """Values are read in the whole sentence, where they have their unit, their hedge and their full name."""
    touched = [value for value in values(sentence) if value.start < end and start < value.end]
    asked = [value for value in values(question.text) if not isinstance(value, Name)]
    new = [
        value
        for value in touched
        if not set(terms(sentence[value.start : value.end])) <= question.terms
        and not any(isinstance(given, Quantity) and compatible(value, given) for given in asked)
    ]
    by_kind = (
        [value for value in new if isinstance(value, kind)] for kind in _KINDS.get(question.wanted, ())
    )
    typed = next(filter(None, by_kind), []) if question.wanted in _KINDS else new
    text = sentence[start:end]
    return ShortAnswer(text, frozenset(terms(text)) - question.terms, tuple(typed))
