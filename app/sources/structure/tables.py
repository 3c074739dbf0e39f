"""Finds the Markdown and CSV tables of a text, and reads their cells with row, column and scale."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby
from statistics import mode
from typing import NamedTuple

from app.sources.cleaning.markdown import FENCED_CODE
from app.sources.structure.blocks import within_bars
from app.text.sentences import Span, trimmed
from app.text.words import terms

_PARAGRAPH = re.compile(r"(?m)^(?:[^\S\n]*+\S[^\n]*+(?:\n|\Z)){2,}+")
WORDED = re.compile(r"[^\W\dA-Z_]{2}")  # not a number or a code
_RULE = re.compile(r"[-|: \t]*-[-|: \t]*")
_PIPE = re.compile(r"(?<!\\)\|")
_TICKS = dict.fromkeys("✓✔✅☑", "yes") | dict.fromkeys("✗✘✕❌", "no") | dict.fromkeys("—–-", "none")
_MOST_TITLE_ROWS = 4
_LONGEST_KEY = 60
_KEY_COLUMNS = 5
_SCALES = {"thousand": "thousand|000|k", "million": "million|mn|m", "billion": "billion|bn"}
_SCALE_NAMES = "|".join(f"(?P<{name}>{written})" for name, written in _SCALES.items())
# "in millions", "USD thousands", "(£m)", "$'000"; never an amount such as "$5 million"
_SCALE = re.compile(
    rf"(?i)(?:\bin |[$€£¥₹]['’ ]?|\b(?:USD|EUR|GBP|CHF)['’ ]?|\((?=\w+s\b))(?:{_SCALE_NAMES})s?\b(?![,.]?\d)"
)
_EXCEPTION = re.compile(r"(?i)\bexcept\b([^).;\n]*)")
_OWN_UNIT = re.compile(r"(?i)%|\bper share\b|\((?:[$€£¥₹]|USD|EUR|GBP|CHF)\)")
AMOUNT = re.compile(r"\(?[-−+]?[$€£¥₹]? ?\(?[-−]?\d[\d,. ]*\)?")


class TableRow(NamedTuple):
    span: Span
    cells: list[str]


class TextTable(NamedTuple):
    span: Span
    header: TableRow | None
    rows: list[TableRow]


class Cell(NamedTuple):
    row: TableRow
    labels: tuple[str, ...]  # the section of the table, if any, and what names the row
    text: str  # with its column and its scale
    value: str  # as it is written


def tables(text: str) -> Iterator[TextTable]:
    done = 0
    for start, end in [*(code.span() for code in FENCED_CODE.finditer(text)), (len(text), len(text))]:
        for paragraph in _PARAGRAPH.finditer(text, done, start):
            lines = paragraph[0].split("\n")
            starts = accumulate((len(line) + 1 for line in lines), initial=paragraph.start())
            spans = [Span(at, at + len(line)) for at, line in zip(starts, lines, strict=False) if line]
            yield from list(_pipe_tables(text, spans)) or _delimited(text, spans)
        done = end


def cells(table: TextTable, caption: str) -> Iterator[Cell]:
    """Yields each cell with its labels. `caption` stands above the table, and may give its amounts' scale."""
    columns = [as_words(name) for name in table.header.cells] if table.header else []
    section: tuple[str, ...] = ()
    notes = [caption, *columns[:1]]
    named = [_keys(row) for row in table.rows]
    for row, keys, further in zip(table.rows, named, _further_keys(table.rows, named), strict=True):
        filled = [(place, cell) for place, cell in enumerate(row.cells) if cell]
        names = columns + [""] * (len(row.cells) - len(columns))
        if len({cell for _, cell in filled}) == 1 and (len(row.cells) > 2 or _SCALE.search(filled[0][1])):
            section = (filled[0][1],)
            notes += section if _SCALE.search(section[0]) else ()
            yield Cell(row, (), section[0], section[0])
            continue
        label = ", ".join(f"{names[place]} {cell}".strip() for place, cell in keys.items())
        for place, cell in filled:
            if place not in keys:
                value = _TICKS.get(cell.rstrip("\ufe0f")) or _scaled(cell, f"{label} {names[place]}", notes)
                yield Cell(
                    row, (*section, label), f"{names[place]}: {value}" if names[place] else value, cell
                )
                label += f", {names[place]} {cell}" * (place in further)
        if len(filled) == len(keys) > 0:
            yield Cell(row, section, label, label)


def _keys(row: TableRow) -> dict[int, str]:
    """Returns the cells that name the row, by column."""
    filled = [(place, cell) for place, cell in enumerate(row.cells) if cell]
    # A number or a code seldom names a row by itself, so the first words join it.
    worded = [(place, cell) for place, cell in filled[:3] if WORDED.search(cell)]
    return dict(filled[:1] + [each for each in worded[:1] if len(filled) > 2 and len(each[1]) < _LONGEST_KEY])


def _further_keys(rows: list[TableRow], keys: list[dict[int, str]]) -> list[list[int]]:
    """Returns the columns that tell each row from others of its name, such as a product's region."""
    further: list[list[int]] = [[] for _ in rows]
    names = [tuple(each.values()) for each in keys]
    for column in range(1, _KEY_COLUMNS):
        values = ["".join(row.cells[column : column + 1]) for row in rows]
        variety = Counter(name for name, _ in set(zip(names, values, strict=True)))
        for place, value in enumerate(values):
            if variety[names[place]] > 1 and _is_category(value):
                further[place].append(column)
                names[place] += (value,)
    return further


def _is_category(cell: str) -> bool:
    """True for a few words, a code or a year, and false for an amount."""
    is_year = len(cell) == 4 and cell.isdigit() and cell.startswith(("19", "20"))
    return is_year or (cell[:1].isalpha() and len(cell) < _LONGEST_KEY)


def split_row(line: str) -> list[str]:
    """Returns the cells of a row of a Markdown table."""
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in _PIPE.split(inner)]


def as_words(name: str) -> str:
    """Returns a field's name in snake_case or camelCase, as words."""
    return name if " " in name else re.sub(r"_+|(?<=[a-z]{2})(?=[A-Z])", " ", name).strip()


def _scaled(cell: str, labels: str, notes: list[str]) -> str:
    if not AMOUNT.fullmatch(cell) or _OWN_UNIT.search(labels):
        return cell
    for note in (labels, *reversed(notes)):
        if scale := _SCALE.search(note):
            exception = _EXCEPTION.search(note)
            if exception and not set(terms(exception[1])).isdisjoint(terms(labels)):
                return cell
            return re.sub(r"(?<=\d)(?=\)?$)", f" {scale.lastgroup}", cell)
    return cell


def _pipe_tables(text: str, lines: list[Span]) -> Iterator[TextTable]:
    for piped, run in groupby(lines, lambda line: "|" in line.of(text)):
        spans = list(run)
        if not piped or len(spans) < 2:
            continue
        ruled = _RULE.fullmatch(spans[1].of(text))
        written = (span for span in spans if not _RULE.fullmatch(span.of(text)))
        rows = [TableRow(within_bars(text, span), split_row(span.of(text))) for span in written]
        if rows and (ruled or len({len(row.cells) for row in rows}) == 1):
            headed = ruled or (len(rows[0].cells) > 2 and not re.search(r"\d", rows[0].span.of(text)))
            span = Span(spans[0].start, spans[-1].end)
            yield _with_stacked_header(span, rows) if headed else TextTable(span, None, rows)


def _with_stacked_header(span: Span, rows: list[TableRow]) -> TextTable:
    """A header with gaps goes on in the next row, if that names every column but the first."""
    top, *body = rows
    first, *names = body[0].cells if len(body) > 1 else [""]
    if top.cells[0] or all(top.cells[1:]) or first or not names or not all(map(_is_category, names)):
        return TextTable(span, top, body)
    # A name that is followed by empty cells spans them, and a lone one spans all.
    given = [cell for cell in top.cells if cell]
    spanning: Iterator[str] = accumulate(top.cells[1:], lambda left, cell: cell or left)
    above = given * len(names) if len(given) == 1 else [*spanning, *[""] * len(names)]
    joined = ["", *(f"{upper} {name}".strip() for upper, name in zip(above, names, strict=False))]
    return TextTable(span, TableRow(body[0].span, joined), body[1:])


def _delimited(text: str, lines: list[Span]) -> list[TextTable]:
    for delimiter in "\t;,":
        if sum(delimiter in line.of(text) for line in lines[:10]) < 2:
            continue
        rows = _csv_rows(text, lines, delimiter)
        width = mode([len(row.cells) for row in reversed(rows)] or [0])
        titles = (place for place, row in enumerate(rows[:_MOST_TITLE_ROWS]) if _is_header(row, width))
        if width > 1 and (first := next(titles, None)) is not None:
            header, *body = rows[first:]
            regular = sum(len(row.cells) == width for row in body) >= max(1, 0.8 * len(body))
            # Prose has a space after its commas, and seldom the same number of them on many lines.
            spaced = f"{delimiter} " in header.span.of(text) and '"' not in header.span.of(text)
            if regular and not (spaced and (width < 3 or len(body) < 2)):
                return [TextTable(Span(header.span.start, lines[-1].end), header, body)]
    return []


def _is_header(row: TableRow, width: int) -> bool:
    names = [cell for cell in row.cells if cell]
    plain = all(
        len(name.split()) <= 6 and not re.search(r"^[-*#] |: |[a-z]{4}[.!?]$", name) for name in names
    )
    return len(row.cells) == width and len(names) >= max(2, width - 1) and plain


def _csv_rows(text: str, lines: list[Span], delimiter: str) -> list[TableRow]:
    reader = csv.reader((line.of(text) + " " for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows, first = [], 0
    try:
        for read in reader:
            span = trimmed(text, lines[first].start, lines[reader.line_num - 1].end)
            rows.append(TableRow(span, [cell.strip() for cell in read]))
            first = reader.line_num
    except csv.Error:  # a field of over 128 KB
        return []
    return rows
