"""Whether the figures and names of a claim stand in its sources. No judge or model can overrule this."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

from app.answers.finding import Finding
from app.judges.support.figures import Figure, is_stated
from app.sources.source import Source
from app.text.names import names
from app.text.values import Name, values
from app.text.words import stem, terms, words

_NUMBER = re.compile(r"\d+(?:(?:[.,]|\s(?=\d{3}\b))\d+)*")


class Mentions:
    """Reads a source's text, title and site once, and only as far as a question needs it."""

    def __init__(self) -> None:
        self._read: dict[str, _Text] = {}

    def missing_figures(self, claim: str, finding: Finding, sources: Sequence[Source]) -> list[str]:
        missing = _Text(claim).figures
        quoted = _Text(".\n\n".join(quote.text for quote in finding.quotes if quote.source in sources))
        for texts in ([quoted], self._texts(sources)):
            stated = [figure for text in texts for figure in text.figures] if missing else []
            missing = [figure for figure in missing if not is_stated(figure, stated)]
        return [claim[figure.start : figure.end] for figure in missing]

    def missing_names(self, claim: str, sources: Sequence[Source], *, doubtful: bool) -> list[str]:
        """With `doubtful`, the capital that opens a sentence counts as a name's too."""
        texts = self._texts(sources)
        named = [
            value for value in values(claim) if isinstance(value, Name) and (doubtful or not value.doubtful)
        ]
        return [claim[name.start : name.end] for name in named if not _is_named(name, texts)]

    def missing_numbers(self, claim: str, sources: Sequence[Source]) -> list[str]:
        """Digits alone, for a language in which figures and names cannot be read."""
        texts = self._texts(sources)
        return [
            number
            for number in _NUMBER.findall(claim)
            if not any(_digits(number) in text.numbers for text in texts)
        ]

    def shares_only_names(self, claim: str, sources: Sequence[Source]) -> bool:
        """Whether the sources have no word of what the claim says of its subject."""
        named = {stem(word) for name in names(claim) if not name.doubtful for word in name.words}
        said = set(terms(claim)) - named
        return not any(said & text.stems for text in self._texts(sources))

    def _texts(self, sources: Sequence[Source]) -> list["_Text"]:
        for source in sources:
            if source.id not in self._read:
                self._read[source.id] = _Text(
                    ".\n\n".join(filter(None, (source.text, source.title, source.site)))
                )
        return [self._read[source.id] for source in sources]


class _Text:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def stems(self) -> set[str]:
        # "U.S." is one word as a name, and two in a text.
        return {stem(word) for word in {*words(self._text), *words(self._text.replace(".", ""))}}

    @cached_property
    def initials(self) -> set[str]:
        return {name.initials for name in names(self._text)}

    @cached_property
    def figures(self) -> list[Figure]:
        return [value for value in values(self._text) if not isinstance(value, Name)]

    @cached_property
    def numbers(self) -> set[str]:
        return {_digits(number) for number in [*_NUMBER.findall(self._text), *re.findall(r"\d+", self._text)]}


def _is_named(name: Name, texts: list[_Text]) -> bool:
    if all(any(stem(word) in text.stems for text in texts) for word in name.words):
        return True
    return len(name.words) == 1 and any(name.words[0] in text.initials for text in texts)


def _digits(number: str) -> str:
    return "".join(str(unicodedata.decimal(character)) for character in number if character.isdecimal())
