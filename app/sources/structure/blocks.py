"""The paragraphs, headings, list items, table rows and code of a cleaned text."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from app.sources.cleaning.markdown import FENCED_CODE
from app.text.sentences import Span, trimmed
from app.text.words import STOP_WORDS

BULLET = re.compile(r"(?:[-*+•▪◦‣·–]|\d{1,2}[.)]) +")
_HEADING = re.compile(r"#{1,6} +(?=\S)")
_PARAGRAPH = re.compile(r"(?:\S[^\n]*+\n?[^\S\n]*+)++")
_LINE = re.compile(r"\S[^\n]*")
# A dump of this many short lines is read a few lines at a time, so that its cost follows its size.
_SHORT_LINES = re.compile(r"(?m)^(?:[^\n]{0,20}+\n)++")
_MOST_SHORT_LINES = 1_000
_FEW_LINES = re.compile(r"(?s)\S.{0,80}(?=\n)")
_DEEPEST_INDENT = 40
_WRAPPED_WIDTHS = range(45, 121)


class TextBlock(NamedTuple):
    kind: Literal["prose", "heading", "item", "row", "code"]
    span: Span  # without its marks
    depth: int = 0  # a heading's level, or a list item's indent


def blocks(text: str) -> Iterator[TextBlock]:
    done = _end_of_run_in_title(text)
    if done:
        yield TextBlock("prose", Span(0, done))
    for code in FENCED_CODE.finditer(text, done):
        yield from _text_blocks(text, done, code.start())
        body_start = text.index("\n", code.start())
        body = text[body_start : code.end()].rstrip(code["fence"][0])
        yield TextBlock("code", trimmed(text, body_start, body_start + len(body)))
        done = code.end()
    yield from _text_blocks(text, done, len(text))


def _end_of_run_in_title(text: str) -> int:
    """Returns where a title ends that runs into the text, as in "Ada King Ada Byron King was", or 0."""
    words = text[:300].partition("\n")[0].split(" ")
    for length in range(2, 9):
        title, following = words[:length], words[length : 2 * length + 3]
        repeats = following[:1] == title[:1] or following[:2] == ["The", title[0]]
        is_name = title[0].istitle() and title[0].isalpha() and title[-1][-1:].isalnum()
        is_name = is_name and title[-1] not in STOP_WORDS
        if repeats and is_name and set(title) <= {word.rstrip(",") for word in following}:
            return len(" ".join(title))
    return 0


def _text_blocks(text: str, start: int, end: int) -> Iterator[TextBlock]:
    for run in _SHORT_LINES.finditer(text, start, end):
        if run[0].count("\n") > _MOST_SHORT_LINES:
            yield from _paragraphs(text, start, run.start())
            yield from (
                TextBlock("row", trimmed(text, *few.span())) for few in _FEW_LINES.finditer(text, *run.span())
            )
            start = run.end()
    yield from _paragraphs(text, start, end)


def _paragraphs(text: str, start: int, end: int) -> Iterator[TextBlock]:
    for paragraph in _PARAGRAPH.finditer(text, start, end):
        lines = [trimmed(text, *line.span()) for line in _LINE.finditer(text, *paragraph.span())]
        for read, run in groupby(lines, lambda line: _reader_of(line.of(text))):
            yield from read(text, list(run))


def _reader_of(line: str) -> Callable[[str, list[Span]], Iterator[TextBlock]]:
    return _headings if _HEADING.match(line) else _rows if _is_row(line) else _unwrapped


def _headings(text: str, lines: list[Span]) -> Iterator[TextBlock]:
    for line in lines:
        marks, _, title = line.of(text).partition(" ")
        yield TextBlock("heading", Span(line.end - len(title.lstrip()), line.end), len(marks))


def _is_row(line: str) -> bool:
    if line.startswith("|") or line.endswith("|"):
        return True
    return ("|" in line or "\t" in line) and len(line) < 300 and not line.endswith((".", "…"))


def _rows(text: str, lines: list[Span]) -> Iterator[TextBlock]:
    return (TextBlock("row", within_bars(text, line)) for line in lines)


def within_bars(text: str, row: Span) -> Span:
    written = row.of(text)
    start = row.end - len(written.lstrip("| "))
    return Span(start, start + len(written.strip("| ")))


def _unwrapped(text: str, lines: list[Span]) -> Iterator[TextBlock]:
    """Joins the lines that were only broken to fit a width."""
    widths = [line.end - line.start for line in lines[:-1]]
    wrapped = all(width in _WRAPPED_WIDTHS for width in widths) and text[lines[-1].end - 1] in '.!?"”)…'
    wrapped = wrapped and lines[-1].end - lines[-1].start <= max(widths, default=0) + 15
    block, previous = None, ""
    for line in lines:
        words = line.of(text)
        bullet = BULLET.match(words)
        if block and not bullet and _runs_on(previous, words, wrapped):
            block = block._replace(span=Span(block.span.start, line.end))
        else:
            if block:
                yield block
            start = line.start + (bullet.end() if bullet else 0)
            before = text[max(0, line.start - _DEEPEST_INDENT) : line.start]
            block = TextBlock(
                "item" if bullet else "prose", Span(start, line.end), len(before) - len(before.rstrip(" "))
            )
        previous = words
    if block:
        yield block


def _runs_on(line: str, following: str, wrapped: bool) -> bool:
    last_word = line.rpartition(" ")[2]
    if line.endswith((":", ";")):
        return False
    if line.endswith(",") or (last_word in STOP_WORDS and len(line) > 25):
        return True
    if following[0].islower():
        in_a_menu = len(line) <= 25 and set(following).isdisjoint(".,!?")
        return not (in_a_menu or line.endswith((".", "!", "?")) or following.startswith("http"))
    is_title = all(word[0].isupper() for word in line.split() if len(word) > 4)
    return wrapped and not is_title
