"""Whether the figures and names of a claim stand in its sources. No judge or model can overrule this."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from app.judges.support.figures import Figure, is_stated
from app.sources.source import Source
from app.text.values import Name, Value, values
from app.text.words import stem, words

_NUMBER = re.compile(r"\d+(?:(?:[.,]|\s(?=\d{3}\b))\d+)*")


class Mentions:
    """What some sources mention, in their text, title or site."""

    def __init__(self, sources: Iterable[Source]) -> None:
        parts = (part for source in sources for part in (source.text, source.title, source.site) if part)
        self._text = ".\n\n".join(parts)

    def missing_figures(self, claim: str) -> list[str]:
        figures = [value for value in values(claim) if not isinstance(value, Name)]
        return [claim[each.start : each.end] for each in figures if not is_stated(each, self._figures)]

    def missing_names(self, claim: str, *, doubtful: bool) -> list[str]:
        """With `doubtful`, the capital that opens a sentence counts as a name's too."""
        names = [
            value for value in values(claim) if isinstance(value, Name) and (doubtful or not value.doubtful)
        ]
        return [claim[name.start : name.end] for name in names if not self._has(name)]

    def missing_numbers(self, claim: str) -> list[str]:
        """Digits alone, for a language in which figures and names cannot be read."""
        known = {
            _digits(number) for number in [*_NUMBER.findall(self._text), *re.findall(r"\d+", self._text)]
        }
        return [number for number in _NUMBER.findall(claim) if _digits(number) not in known]

    def _has(self, name: Name) -> bool:
        if all(stem(word) in self._stems for word in name.words):
            return True
        return len(name.words) == 1 and any(
            isinstance(other, Name) and name.words[0] == other.initials for other in self._values
        )

    @cached_property
    def _stems(self) -> set[str]:
        # "U.S." is one word as a name, and two in a text.
        return {stem(word) for word in {*words(self._text), *words(self._text.replace(".", ""))}}

    @cached_property
    def _values(self) -> list[Value]:
        return values(self._text)

    @cached_property
    def _figures(self) -> list[Figure]:
        return [value for value in self._values if not isinstance(value, Name)]


def _digits(number: str) -> str:
    return "".join(str(unicodedata.decimal(character)) for character in number if character.isdecimal())
