"""Narrows the sources to the few stretches that are worth the judges' time."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from app.answers.question import Question
from app.judges.panel import Judges
from app.sources.source import Passage, Source
from app.text.words import terms

_WINDOW_CHARACTERS = 330
_TITLE_CHARACTERS = 120
_JUDGED_WINDOWS = 48
_BARE_REPLY_WORDS = 4
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2}")
IRRELEVANT = -12.0


@dataclass(frozen=True)
class Window:
    """Neighbouring passages, read together under their page's title so that "he" and "it" have a meaning."""

    passages: tuple[Passage, ...]

    @property
    def source(self) -> Source:
        return self.passages[0].source

    @property
    def heading(self) -> str:
        first = self.passages[0]
        parts = ((self.source.title or "")[:_TITLE_CHARACTERS], first.context[-_TITLE_CHARACTERS * 2 :])
        needed = parts if first.fragment or leans_on_context(first.text) else parts[:1]
        return "".join(f"{part.rstrip('.')}. " for part in needed if part)

    @property
    def text(self) -> str:
        return self.heading + self.source.text[self.passages[0].start : self.passages[-1].end]


@dataclass(frozen=True)
class Ranked:
    window: Window
    relevance: float  # a logit
    coverage: float  # the share of the query's words that it holds, rare ones counting more


def leans_on_context(sentence: str) -> bool:
    if re.match(r"It(?: is| was|['’]s| takes| took) (?:\w+ ){1,4}(?:to|that)\b", sentence):
        return False  # "It is safe to…" refers to nothing
    return bool(re.match(r"\W*(?:He|She|It|They|His|Her|Its|Their|This|That|These|Those)\b", sentence))


def is_table_row(passage: Passage) -> bool:
    return passage.fragment and " | " in passage.text


def has_header(passage: Passage) -> bool:
    return is_table_row(passage) and " | " in passage.context


def is_bare_reply(passage: Passage) -> bool:
    """As on a quiz page, where a name by itself belongs to the question before it."""
    return passage.context.endswith("?") and len(passage.text.split()) <= _BARE_REPLY_WORDS


def rank(question: Question, passages: Sequence[Passage], judges: Judges) -> list[Ranked]:
    """Every window, the most relevant first. Only the best by their words are shown to the judge."""
    windows = list(_windows(passages))
    matches = _match_words(question.text, [window.text for window in windows])
    # Each source's best goes first, so that one long page cannot crowd out the rest.
    seen: Counter[str] = Counter()
    turn = {}
    for place in sorted(range(len(windows)), key=lambda place: -matches[place][0]):
        seen[windows[place].source.id] += 1
        turn[place] = -matches[place][0] / math.sqrt(seen[windows[place].source.id])
    order = sorted(turn, key=turn.__getitem__)
    judged = order[:_JUDGED_WINDOWS] if question.english else []
    logits = judges.relevance([(question.text, windows[place].text) for place in judged])
    relevance = dict(zip(judged, logits, strict=True))
    ranked = [Ranked(windows[place], relevance.get(place, IRRELEVANT), matches[place][1]) for place in order]
    return sorted(ranked, key=lambda entry: -entry.relevance)


def _windows(passages: Sequence[Passage]) -> Iterator[Window]:
    for _, of_one_source in groupby(passages, key=lambda passage: passage.source.id):
        held: list[Passage] = []
        for passage in of_one_source:
            # The reader mixes up the rows of a table and the entries of a quiz, so each is read alone.
            apart = held and (has_header(passage) or has_header(held[-1]))
            apart = apart or (held and is_bare_reply(held[-1]) and passage.text.endswith("?"))
            if apart or (held and passage.end - held[0].start > _WINDOW_CHARACTERS):
                yield Window(tuple(held))
                held = []
            held.append(passage)
        yield Window(tuple(held))


def search_terms(text: str) -> list[str]:
    """Scripts that are written without spaces are matched by pairs of characters."""
    if text.isascii():
        return terms(text)
    return [
        piece
        for term in terms(text)
        for piece in (
            [term[at : at + 2] for at in range(len(term) - 1)] if _UNSPACED.search(term) else [term]
        )
    ]


def _match_words(query: str, texts: list[str]) -> list[tuple[float, float]]:
    """BM25, and the share of the query that is covered."""
    asked = set(search_terms(query))
    counts, lengths = [], []
    for text in texts:
        found = search_terms(text)
        counts.append(Counter(term for term in found if term in asked))
        lengths.append(len(found))
    holders = Counter(term for count in counts for term in count)
    rarity = {term: math.log(2 + len(texts) / (holders[term] + 1)) for term in sorted(asked)}
    whole = sum(rarity.values()) or 1
    usual_length = sum(lengths) / max(1, len(lengths)) or 1
    return [
        (
            sum(rarity[term] * n / (n + 0.6 + 0.6 * length / usual_length) for term, n in count.items()),
            sum(rarity[term] for term in count) / whole,
        )
        for count, length in zip(counts, lengths, strict=True)
    ]
