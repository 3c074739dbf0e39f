"""Names, known by their capitals."""

import re
from dataclasses import dataclass

from app.text.words import STOP_WORDS, words

_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|[A-Z]\.(?= [A-Z])|[^\W\d_][^\W_]*(?:['’](?!s\b)[^\W\d_]+)?")
_PARTICLES = frozenset(["of", "de", "da", "del", "der", "di", "du", "van", "von", "bin", "al", "la", "le"])
_TITLES = frozenset(["mr", "mrs", "ms", "dr", "prof", "sir", "jr", "sr", "inc", "ltd"])
_OPENING_WORDS = """
    according additionally although among another around because besides between born despite during earlier
    even every finally following furthermore however instead later like many meanwhile moreover neither
    nevertheless no none not now once overall several since still therefore though thus today together under
    unlike until upon within without yes yet
"""
_OPENERS = STOP_WORDS | frozenset(_OPENING_WORDS.split())


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    words: tuple[str, ...]  # in lower case, without accents, titles and particles
    doubtful: bool = False  # one word that opens a sentence, which may be its only reason for a capital

    @property
    def opens(self) -> bool:
        """Whether it stands first in the text, but for an article."""
        return self.start <= len("The ")

    @property
    def initials(self) -> str:
        return "".join(word[0] for word in self.words)

    def compatible(self, other: "Name") -> bool:
        """Whether one is a shorter form of the other: "Curie" or "M. Curie" of "Marie Curie"."""
        return self._shortens(other) or other._shortens(self)

    def _shortens(self, other: "Name") -> bool:
        if self.words == (other.initials,) or "".join(self.words) == "".join(other.words):
            return True
        return any(word in other.words for word in self.words if len(word) > 1) and all(
            word in other.words or (len(word) == 1 and word in other.initials) for word in self.words
        )


def names(text: str) -> list[Name]:
    runs: list[list[re.Match[str]]] = []
    reach = -2  # where the last run ends, with a particle that may follow it
    for token in _TOKEN.finditer(text):
        joined = token.start() == reach + 1 and text[reach] in " -\xa0"
        if token[0] in _PARTICLES and joined:
            reach = token.end()
        elif not token[0].islower() and token[0].lower() != token[0]:
            if token[0] == "I" or (token[0].lower() in _OPENERS and token[0].istitle() and not joined):
                continue
            if not joined:
                runs.append([])
            runs[-1].append(token)
            reach = token.end()
    return [name for run in runs if (name := _name(text, run)).words]


def _name(text: str, run: list[re.Match[str]]) -> Name:
    parts = [word for token in run for word in words(token[0].replace(".", "")) if word not in _TITLES]
    before = text[max(0, run[0].start() - 4) : run[0].start()].rstrip(" \"'“‘(*_")
    opens = not before or before[-1] in ".!?:\n"
    return Name(run[0].start(), run[-1].end(), tuple(parts), opens and len(run) == 1 and run[0][0].istitle())
