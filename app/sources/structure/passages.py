"""Cuts a source into the passages that can be quoted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from app.sources.source import Source
from app.sources.structure.blocks import TextBlock, blocks
from app.text.sentences import Span, sentence_spans, trimmed

MAX_PASSAGE_CHARACTERS = 600

# The first of four dots is a full stop. Dots between digits are a range.
_ELLIPSIS = re.compile(r"[\[(](?:\.\.\.|…)[\])]|(?!(?<=\d)\.\.\.\d)\.\.\.(?!\.)|…+|(?<= )\. \. \.")
_GAP = re.compile(rf"{_ELLIPSIS.pattern}| [·•;] ")
_LIST_NUMBER = re.compile(r"\d\d?[.)]")
_PLACES_TO_CUT = [
    re.compile(place) for place in (r"[a-z]{2}[.!?][\"”)]? ", r"\n|[;:] |；", r", |[，、]", " ")
]


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, a table's row or some lines of code. It never crosses an ellipsis."""

    source: Source
    start: int
    end: int
    block: TextBlock

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]


def passages(source: Source) -> list[Passage]:
    text = source.text
    return [
        Passage(source, *span, block)
        for block in blocks(text)
        for piece in _pieces(text, block)
        for span in _short_enough(text, piece)
        if any(map(str.isalnum, span.of(text))) and not _LIST_NUMBER.fullmatch(text, *span)
    ]


def _pieces(text: str, block: TextBlock) -> Iterator[Span]:
    if block.kind == "code":
        yield block.span
    elif block.kind == "row":
        yield from _between(_ELLIPSIS, text, block.span)
    else:
        for stretch in _between(_GAP, text, block.span):
            yield from _sentences(text, stretch)


def _between(gaps: re.Pattern[str], text: str, span: Span) -> Iterator[Span]:
    start = span.start
    for gap in gaps.finditer(text, *span):
        yield trimmed(text, start, gap.start())
        start = gap.end()
    yield trimmed(text, start, span.end)


def _sentences(text: str, stretch: Span) -> list[Span]:
    piece = stretch.of(text)
    spans: list[Span] = []
    for start, end in sentence_spans(piece.replace("\n", " ")):
        if spans and _is_false_break(piece, spans[-1].end, start):
            start = spans.pop().start
        spans.append(Span(start, end))
    return [Span(stretch.start + start, stretch.start + end) for start, end in spans]


def _is_false_break(text: str, end: int, start: int) -> bool:
    before, after = text[max(0, end - 3) : end], text[start : start + 2]
    if end == start and before.endswith("."):  # "ASP.NET", but not "at school.The next"
        return not (after.istitle() and after[-1] != "." and before.islower())
    return before[-1].isalnum() or before[-1] == ","  # the edge of a window


def _short_enough(text: str, span: Span) -> Iterator[Span]:
    start, end = span
    while end - start > MAX_PASSAGE_CHARACTERS:
        window = (start + MAX_PASSAGE_CHARACTERS // 4, start + MAX_PASSAGE_CHARACTERS)
        places = ([found.end() for found in place.finditer(text, *window)] for place in _PLACES_TO_CUT)
        cut = next((found[-1] for found in places if found), window[1])
        yield trimmed(text, start, cut)
        start = cut
    yield trimmed(text, start, end)
