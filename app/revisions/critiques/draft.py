"""The draft as critics refer to it: by section, quotation or line, or by what its sentences are about."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from app.judges.encoder import Floats
from app.judges.panel import Judges
from app.judges.roles import plain
from app.revisions.outline import Outline
from app.text.sentences import sentences
from app.text.words import STOP_WORDS, stem, terms, words

_SHORT_DRAFT = 30  # sentences, which are all embedded
_MAX_POSTINGS = 50  # a term in more sentences says nothing about which is meant
_SEARCHED_CHARACTERS = 1_000
_MAX_TITLE_WORDS = 6
_QUOTED_WORDS = 4
_QUOTATION = re.compile(r'"([^"]+)"|“([^“”]+)”|(?<!\w)\'([^\']+)\'')
_NUMBERING = re.compile(r"^[\W_]*(?:(?i:section|chapter) )?(?:\d[\d.]*[.):]?\s+)?")
_NUMBERED = re.compile(r"(?i)(?:\bsection|§) ?(\d+(?:\.\d+)*)")
_PART = ("section", "chapter", "part", "paragraph")
_WHOLE_DRAFT = ("", "general", "overall", "all", "global", "none", "n a", "whole document", "entire document")

_Key = tuple[str, ...]


class DraftIndex:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.sections = Sections(outline.titled_texts())

    @cached_property
    def _words(self) -> str:
        return f" {' '.join(words(self.outline.text))} "

    @cached_property
    def _lines(self) -> list[str]:
        return self.outline.text.removeprefix("\ufeff").splitlines()

    @cached_property
    def _sentences(self) -> list[tuple[str, str]]:
        """Each with the title of its section."""
        outline = self.outline
        return [
            (outline.sections[block.section].title, sentence)
            for block in outline.blocks
            if not block.is_heading
            for sentence in sentences(block.span.of(outline.text))
        ]

    def has(self, quotation: str) -> bool:
        """Whether its words stand in the draft, whatever the case and punctuation."""
        said = words(quotation)
        return bool(said) and f" {' '.join(said)} " in self._words

    def line(self, number: int) -> str | None:
        return self._lines[number - 1] if 0 < number <= len(self._lines) else None

    def section_of(self, quote: str, line: int | None = None) -> str | None:
        """The title above a quotation. The line decides where the quotation stands twice."""
        text = self.outline.text
        skipped = sum(map(len, text.splitlines(keepends=True)[: max(0, line - 1)])) if line else 0
        first_line = quote.strip().partition("\n")[0].strip()
        for start in (skipped, 0):
            if first_line and (found := text.find(first_line, start)) >= 0:
                return self.outline.title_at(found) or None
        return self.sections.pointed_at(f'"{quote}"', None)

    def embedded(self, texts: Sequence[str], judges: Judges) -> tuple[list[str], Floats]:
        """The titles above the sentences that the texts may be about, and those sentences' embeddings.

        Of a long draft, only the sentences that share most words with a text are taken.
        """
        chosen = self._sentences
        if len(chosen) > _SHORT_DRAFT:
            chosen = [chosen[at] for at in sorted(self._nearest_by_words(texts))]
        chosen = chosen or [("", ".")]
        said = [plain(f"{title}: {text}" if title else text) for title, text in chosen]
        return [title for title, _ in chosen], judges.embed(said)

    def _nearest_by_words(self, texts: Sequence[str]) -> set[int]:
        postings = defaultdict(list)
        for at, (title, sentence) in enumerate(self._sentences):
            for term in set(terms(f"{title} {sentence}")):
                postings[term].append(at)
        nearest: set[int] = set()
        for text in texts:
            shared: defaultdict[int, float] = defaultdict(float)
            for term in dict.fromkeys(terms(text)):
                if len(places := postings.get(term, [])) <= _MAX_POSTINGS:
                    for at in places:
                        shared[at] += 1 / math.sqrt(len(places))
            nearest.update(heapq.nlargest(max(1, _SHORT_DRAFT // len(texts)), shared, key=shared.__getitem__))
        return nearest


class Sections:
    def __init__(self, sections: Sequence[tuple[str, str]]) -> None:
        self._titles = {title for title, _ in sections if title}
        self._by_name: dict[_Key, str] = {}
        self._by_number: dict[str, str] = {}
        self._by_phrase: dict[int, set[str]] = defaultdict(set)
        for title, text in sections:
            if title:
                self._index(title, text)
        for title, _ in sections:
            # "Results and discussion" also goes by either half.
            for half in re.split(r" and | & |: | > ", title):
                self._by_name.setdefault(_key(half), title)
        self._by_name.pop((), None)

    def _index(self, title: str, text: str) -> None:
        self._by_name.setdefault(_key(title), title)
        if number := re.match(r"\d+(?:\.\d+)*", title):
            self._by_number.setdefault(number[0], title)
        for phrase in _phrases(text):
            self._by_phrase[phrase].add(title)

    def __contains__(self, title: str | None) -> bool:
        return title in self._titles

    def named(self, name: str | None) -> str | None:
        """The draft's title for what a critic calls a section, or else the critic's own words."""
        if name is None or name in self._titles:
            return name
        name = name.strip()
        found = (
            self._by_name.get(_key(name)) or self._by_number.get(name) or self._mentioned(f"in the {name}")
        )
        return found or (None if " ".join(words(name)) in _WHOLE_DRAFT else name)

    def pointed_at(self, text: str, heading: str | None) -> str | None:
        """The section that the text quotes or names, or that its heading in the review names."""
        text = text[:_SEARCHED_CHARACTERS]
        under = self.named(heading)
        return self._mentioned(text) or (under if under in self else None) or self._quoted(text)

    def opened_with(self, text: str) -> str | None:
        """The section whose title the text begins with."""
        opening = _key(text)
        titles = (self._by_name.get(opening[:length]) for length in range(_MAX_TITLE_WORDS, 0, -1))
        return next(filter(None, titles), None)

    def _mentioned(self, text: str) -> str | None:
        found = {self._by_number.get(number) for number in _NUMBERED.findall(text)}
        said = words(text)
        stems = [stem(word) for word in said]
        capitals = {word.casefold() for word in re.findall(r"(?<=[a-z,] )[A-Z]\w+|^\w+(?= ?:)", text)}
        start = 0
        while start < len(said):
            ends = range(min(start + _MAX_TITLE_WORDS, len(said)), start, -1)
            end = next((end for end in ends if tuple(stems[start:end]) in self._by_name), start)
            # "in the discussion" names a section; "some discussion of cost" does not.
            as_place = said[max(start - 2, 0) : start] == ["in", "the"] or any(
                w in _PART for w in said[end : end + 1]
            )
            if end > start and (as_place or said[start] in capitals):
                found.add(self._by_name[tuple(stems[start:end])])
            start = max(end, start + 1)
        found.discard(None)
        return found.pop() if len(found) == 1 else None

    def _quoted(self, text: str) -> str | None:
        votes: Counter[str] = Counter()
        for quotation in _QUOTATION.findall(text):
            for phrase in _phrases("".join(quotation)):
                titles = self._by_phrase.get(phrase, set())
                votes.update(titles if len(titles) == 1 else ())
        return votes.most_common(1)[0][0] if votes else None


def _key(title: str) -> _Key:
    said = words(_NUMBERING.sub("", title[:_SEARCHED_CHARACTERS]))
    while said and said[0] in STOP_WORDS and len(said) > 1:
        del said[0]
    if len(said) > 1 and said[-1] == "section":
        del said[-1]
    return tuple(stem(word) for word in said)


def _phrases(text: str) -> list[int]:
    said = words(text)
    return [hash(tuple(said[at : at + _QUOTED_WORDS])) for at in range(len(said) - _QUOTED_WORDS + 1)]
