"""Cuts a source into units that stand alone: each keeps its title, headings, row, column and scale."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from app.preemption import preemption_point
from app.sources.source import Source
from app.sources.structure.passages import MAX_PASSAGE_CHARACTERS, Passage, passages
from app.sources.structure.records import fields, is_json
from app.sources.structure.tables import TextTable, cells, tables
from app.text.sentences import Span

_SECTION_NUMBER = re.compile(r"(?:\A|\n\n)\d{1,2}[.)] +\Z")
_RUN_IN_LABEL = re.compile(r"[^.:!?\n]{1,40}(?=: )")
_HEADING = re.compile(r"""(?!.*: |.*[.!?。！？।;,…:]["”')]?$).{1,80}""")
_LONGEST_LABEL = 200
_LONGEST_ITEM = 300  # a list item up to this length is one unit


@dataclass(frozen=True, slots=True)
class Unit:
    source: Source
    start: int  # `start` to `end` is its quote: a sentence, a list item, a table's row or a JSON field
    end: int
    text: str  # what it says; for a cell or a field, its name and its value
    context: tuple[str, ...] = ()  # title, headings, caption and row, the outermost first
    kind: Literal["sentence", "heading", "item", "field", "code"] = "sentence"
    group: int = 0  # shared by the units of one paragraph, row or record
    value: str = ""  # of a cell or a field, as it is written
    above: tuple[Span, ...] = ()  # where its headings and its table's header stand

    @property
    def quote(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def statement(self) -> str:
        """Its text after its context."""
        return ". ".join([*(label.rstrip(".:") for label in self.context), self.text])


class _Label(NamedTuple):
    depth: int  # 1 to 6 for headings; then a line without marks, a lead-in, and list items by their indent
    text: str
    span: Span


_UNMARKED, _LEAD_IN, _ITEM = 7, 8, 9


def units(source: Source) -> list[Unit]:
    """In reading order."""
    title = (source.title[:_LONGEST_LABEL],) if source.title else ()
    if is_json(source.text):
        return [
            Unit(source, *each.span, each.text, title + each.labels, "field", each.record, each.value)
            for each in fields(source.text)
        ]
    outline = _Outline(source, title)
    found: list[Unit] = []
    for block in _blocks(source):
        preemption_point()
        found += outline.table(block) if isinstance(block, TextTable) else outline.paragraph(block)
    return found


def _blocks(source: Source) -> Iterator[TextTable | list[Passage]]:
    """The tables, and between them the passages of each paragraph, list item or block of code."""
    text, found = source.text, list(tables(source.text))
    if found and found[0].span == (0, len(text)):
        yield found[0]
        return
    waiting = found[::-1]
    paragraph: list[Passage] = []
    for passage in passages(source):
        if paragraph and not _continues(paragraph, passage):
            yield paragraph
            paragraph = []
        while waiting and waiting[-1].span.end <= passage.start:
            yield waiting.pop()
        if not (waiting and waiting[-1].span.start <= passage.start):
            paragraph.append(passage)
    yield from filter(None, [paragraph, *reversed(waiting)])


def _continues(paragraph: list[Passage], passage: Passage) -> bool:
    """On the same line, or on the next line of a list item or a block of code."""
    first, between = paragraph[0].block, passage.source.text[paragraph[-1].end : passage.start]
    if "\n" not in between:
        return True
    wraps = passage.block.kind not in ("item", "code") and between.strip(" ") == "\n"
    return first.kind in ("item", "code") and (passage.block is first or wraps)


def _is_heading(text: str, line: Span) -> bool:
    """A short line with no full stop that opens a paragraph, and is not the first of several such."""
    if text[max(0, line.start - 2) : line.start] not in ("", "\n\n") or not _HEADING.fullmatch(line.of(text)):
        return False
    following = text[line.end + 1 : line.end + 200].partition("\n")[0]
    return not _HEADING.fullmatch(following) or following[0] in "-*•|1"


def _is_numbered_section(parts: list[Passage]) -> bool:
    """Whether it is a line such as "3. Hotels" after an empty one, with unindented text right under it."""
    first, text = parts[0], parts[0].source.text
    return bool(
        len(parts) > 2
        and text[first.end : parts[1].start] == "\n"
        and _SECTION_NUMBER.search(text, max(0, first.start - 8), first.start)
        and _HEADING.fullmatch(first.text)
    )


class _Outline:
    """The headings, lead-ins and list items that stand above the place being read."""

    def __init__(self, source: Source, title: tuple[str, ...]) -> None:
        self._source, self._title = source, title
        self._labels: list[_Label] = []
        self._after_label = False

    def table(self, table: TextTable) -> Iterator[Unit]:
        self._close(_ITEM)
        text = self._source.text
        before = text[max(0, table.span.start - _LONGEST_LABEL) : table.span.start].rpartition("|")[2]
        after = text[table.span.end : table.span.end + _LONGEST_LABEL].strip().partition("\n")[0]
        caption = "\n".join([before, *self._context(), after])
        header = (table.header.span,) if table.header else ()
        for span in header:
            if span.start < span.end:
                yield self._unit(span, "heading", span.start)
        context, above = self._context(), self._above() + header
        for row, its_cells in groupby(cells(table, caption), lambda cell: cell.row):
            preemption_point()
            for cell in its_cells:
                labels = context + tuple(label[:_LONGEST_LABEL] for label in cell.labels)
                words = cell.text[: 2 * MAX_PASSAGE_CHARACTERS]
                yield Unit(
                    self._source,
                    row.span.start,
                    row.span.end,
                    words,
                    labels,
                    "field",
                    row.span.start,
                    cell.value,
                    above,
                )
        self._close(_LEAD_IN)
        self._after_label = False

    def paragraph(self, parts: list[Passage]) -> list[Unit]:
        block, span = parts[0].block, Span(parts[0].start, parts[-1].end)
        words = span.of(self._source.text)
        if block.kind == "code":
            self._after_label = False
            return [self._unit(Span(part.start, part.end), "code", span.start) for part in parts]
        if block.kind == "heading":
            return self._heading(span, block.depth)
        if _is_numbered_section(parts):
            return self._heading(Span(parts[0].start, parts[0].end), _UNMARKED) + self._sentences(parts[1:])
        if block.kind == "item":
            return self._item(parts, _ITEM + block.depth)
        if len(parts) == 1 and _is_heading(self._source.text, span):
            return self._heading(span, _UNMARKED)
        if not self._after_label or words.endswith(":"):
            self._close(_LEAD_IN)
        found = self._sentences(parts)
        self._after_label = words.endswith(":")
        if self._after_label:
            self._open(_LEAD_IN, Span(parts[-1].start, span.end))
        return found

    def _heading(self, span: Span, depth: int) -> list[Unit]:
        if depth == _UNMARKED and self._after_label and self._labels[-1].depth == _UNMARKED:
            # The line above has no text of its own. At the top, it is the title.
            last = self._labels.pop()
            if last.span.start == 0:
                self._labels.append(last._replace(depth=0))
        self._close(depth)
        unit = self._unit(span, "heading", span.start)
        self._open(depth, span)
        self._after_label = True
        return [unit]

    def _item(self, parts: list[Passage], depth: int) -> list[Unit]:
        self._close(depth)
        span = Span(parts[0].start, parts[-1].end)
        short = span.end - span.start <= _LONGEST_ITEM
        found = [self._unit(span, "item", span.start)] if short else self._sentences(parts)
        self._open(depth, Span(span.start, parts[0].end))
        self._after_label = False
        return found

    def _sentences(self, parts: list[Passage]) -> list[Unit]:
        """What opens a paragraph with a colon, such as a speaker, holds for all of its sentences."""
        label = _RUN_IN_LABEL.match(parts[0].text)
        shared = label[0] if label else ""
        return [
            self._unit(
                Span(part.start, part.end),
                "sentence",
                parts[0].start,
                "" if _RUN_IN_LABEL.match(part.text) else shared,
            )
            for part in parts
        ]

    def _unit(
        self, span: Span, kind: Literal["sentence", "heading", "item", "code"], group: int, label: str = ""
    ) -> Unit:
        text = " ".join(span.of(self._source.text)[: 2 * MAX_PASSAGE_CHARACTERS].split())
        context = self._context() + ((label,) if label else ())
        return Unit(self._source, *span, text, context, kind, group, above=self._above())

    def _open(self, depth: int, span: Span) -> None:
        text = " ".join(span.of(self._source.text)[:_LONGEST_LABEL].split())
        self._labels.append(_Label(depth, text, span))

    def _close(self, depth: int) -> None:
        self._labels = [label for label in self._labels if label.depth < depth]

    def _context(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self._title, *(label.text for label in self._labels)]))

    def _above(self) -> tuple[Span, ...]:
        return tuple(label.span for label in self._labels)
