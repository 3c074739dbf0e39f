"""XLSX and CSV as Markdown: each sheet's tables, with the titles and notes around them."""

import csv
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from typing import Any

from app.sources.cleaning.characters import visible
from app.sources.cleaning.markdown import joined_header, pipe_table
from app.sources.files.document import ExtractedText, Limits

_Row = dict[int, str]  # the cells that are not empty, by column

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_VALUE = re.compile(rb"</(?:\w+:)?(?:v|is)>")
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_FORMAT = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|([#0?][#0?,.]*)|(.)')
_UNIT = re.compile(r"[^\d\s]{0,8}")
_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet from dropping leading zeros
_NAME = re.compile(r"[^\W\d]|^\D+$|^(?:19|20)\d\d\b")
_FIGURE = re.compile(r"\W*\d[\d,. ]*\W*")
_FIRST_ROWS = 20  # that are searched for the header
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def read_csv(text: str, limits: Limits) -> ExtractedText:
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))  # it holds for the whole process
    declared = re.match(r'"?sep=(.)"?\n', text)  # Excel's own way to name the delimiter
    text = text[declared.end() :] if declared else text
    delimiter = declared[1] if declared else max("\t;|,", key=lambda each: _regularity(text, each))
    rows, count = [], 0
    for cells in _csv_rows(text, delimiter):
        texts = (kept[1] if (kept := _AS_TEXT.fullmatch(cell)) else cell.strip() for cell in cells)
        rows.append({column: text for column, text in enumerate(texts) if text})
        limits.enforce("cells", count := count + len(rows[-1]))
    fault = _misplaced_cells(text, delimiter)
    return ExtractedText("\n\n".join(_blocks(rows)), warnings=[("file_partly_read", fault)] * bool(fault))


def _misplaced_cells(text: str, delimiter: str) -> str:
    """Returns why some cells may stand in the wrong row or column, or nothing."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    lines: dict[int, list[int]] = defaultdict(list)  # where the rows of each width begin
    line = 1
    try:
        for cells in reader:
            lines[len(cells)].append(line)
            line = reader.line_num + 1
    except csv.Error:
        return f"has a stray quotation mark in the row on line {line}, so cells may have run together"
    usual = max((width for width in lines if width > 1), key=lambda width: len(lines[width]), default=1)
    wider = [place for width, places in lines.items() if width > usual for place in places]
    if wider and lines[usual] and min(wider) > lines[usual][0] and len(wider) < len(lines[usual]) / 2 + 1:
        return f"has more cells on line {min(wider)} than on others; quote a cell that holds `{delimiter}`"
    return ""


def _csv_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _regularity(text: str, delimiter: str) -> int:
    """Returns how many of the first rows it parts into the same number of cells."""
    widths = [len(row) for row in _csv_rows(text[:20_000], delimiter) if len(row) > 1]
    return max(map(widths.count, set(widths)), default=0)


def read_xlsx(data: bytes, archive: zipfile.ZipFile, limits: Limits) -> ExtractedText:
    import openpyxl
    from openpyxl.utils import range_boundaries

    sheets = {name: archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/")}
    count = sum(_VALUE.subn(b"", sheet)[1] for sheet in sheets.values())
    limits.enforce("cells", count)
    book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    blocks: list[str] = []
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some writers declare too few rows, and some the whole grid
        rows = [
            {column: text for column, cell in enumerate(cells) if (text := _shown(cell))}
            for cells in sheet.iter_rows()
        ]
        # The streaming reader does not give the merged ranges.
        for merged in _MERGED.findall(sheets.get(sheet._worksheet_path, b"")):
            bounds: Any = range_boundaries(merged.decode())
            left, top, right, bottom = bounds
            if top <= len(rows) and (text := rows[top - 1].get(left - 1, "")):
                for row in rows[top - 1 : bottom]:
                    limits.enforce("cells", count := count + right - left + 1)
                    row.update(dict.fromkeys(range(left - 1, right), text))
        if any(rows):
            blocks += [f"## {sheet.title}", *_blocks(rows)]
    warnings = []
    if any(map(_NO_RESULT.search, sheets.values())):
        warnings.append(("file_partly_read", "has formulas with no saved result, which were read as empty"))
    return ExtractedText(visible("\n\n".join(blocks)), warnings=warnings)


def _shown(cell: Any) -> str:
    """Returns the value as the sheet shows it, but a date in ISO form."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _formatted(value, cell.number_format or "General")
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(":00").removesuffix(" 00:00")
    if isinstance(value, time):
        return value.isoformat("seconds").removesuffix(":00")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value).strip()


def _formatted(value: float, number_format: str) -> str:
    before, digits, after = _pattern(number_format)
    number = Decimal(f"{abs(value):.15g}" if isinstance(value, float) else abs(value))
    number = number.scaleb(
        2 * ("%" in before + after and '"%' not in number_format and "\\%" not in number_format)
    )
    # Commas at the end show thousands or millions, which is right only beside their letter.
    if digits.endswith(",") and not after.strip():
        digits = digits.rstrip(",").partition(".")[0]
    number = number.scaleb(-3 * (len(digits) - len(digits.rstrip(","))))
    whole, _, decimals = digits.rstrip(",").partition(".")
    if digits:
        number = number.quantize(Decimal(1).scaleb(-len(decimals)), context=_EXACT)
    text = f"{number:,f}" if "," in whole else f"{number:f}".zfill(whole.count("0"))
    return f"{'-' * (value < 0)}{before}{text}{after}".strip()


@cache
def _pattern(number_format: str) -> tuple[str, str, str]:
    """Returns what stands before the digits, their pattern, and what follows; nothing for a rare format."""
    parts = ["", "", ""]
    for quoted, escaped, currency, digits, other in _FORMAT.findall(number_format.partition(";")[0]):
        if digits and parts[1]:  # a fraction, an exponent or a telephone number
            return "", "", ""
        parts[1 if digits else 2 if parts[1] else 0] += quoted + escaped + currency + digits + other
    return (parts[0], parts[1], parts[2]) if parts[1] else ("", "", "")


def _blocks(rows: list[_Row]) -> Iterator[str]:
    """Yields tables and lines of text. A blank row ends a table only if a title or a header follows it."""
    table: list[_Row] = []
    after_blank = False
    for row in rows:
        if not row:
            after_blank = True
            continue
        is_line = len(set(row.values())) == 1 and (len(row) == 1 or _is_worded(row))
        if table and after_blank and _begins_anew(row, table, is_line):
            yield _table(table)
            table = []
        if table or not is_line:
            table.append(row)
        else:
            yield " ".join(next(iter(row.values())).split())
        after_blank = False
    if table:
        yield _table(table)


def _begins_anew(row: _Row, table: list[_Row], is_line: bool) -> bool:
    if is_line or (len(table) == 1 and len(row) > len(table[0])):
        return True
    return len(table) > 1 and _is_worded(row) and not any(map(_is_worded, table[1:][-5:]))


def _is_worded(row: _Row) -> bool:
    """True if no cell is a figure, other than a year."""
    return all(re.search(r"^\D*$|[^\W\d]{2}|^Q\d|^(?:19|20)\d\d$", cell) for cell in row.values())


def _table(rows: list[_Row]) -> str:
    first = _first_of_table(rows)
    above = [" ".join(" ".join(dict.fromkeys(row.values())).split()) for row in rows[:first]]
    columns = sorted({column for row in rows[first:] for column in row})
    header, *body = ([row.get(column, "") for column in columns] for row in rows[first:])
    if len(body) > 1 and _has_two_headers(*rows[first : first + 2]):
        if not _repeats(rows[first]):
            for place in range(1, len(header)):
                header[place] = header[place] or header[place - 1]
        header = joined_header([header, body.pop(0)])
    elif len(body) > 1 and _gives_units(body[0], body[1]):
        units = (unit.strip("()[]-") for unit in body.pop(0))
        header = [f"{name} ({unit})" if unit else name for name, unit in zip(header, units, strict=True)]
    elif not body or not _is_header(header, body[:_FIRST_ROWS]):
        header, body = [""] * len(columns), [header, *body]
    return "\n\n".join([*above, pipe_table([header, *body])])


def _first_of_table(rows: list[_Row]) -> int:
    """Returns how many rows of notes, such as "Exported, 4 March", stand above the header."""
    head = rows[:_FIRST_ROWS]
    left, widest = min(map(min, head)), max(map(len, head))
    first = next(
        at for at, row in enumerate(head) if len(row) > 2 or len(row) + 1 >= widest or min(row) > left
    )
    # Notes may be wider, and have gaps. The header then is the first full row: words, with figures below.
    full = next((at for at, row in enumerate(head) if len(row) == widest and not _repeats(row)), 0)
    is_header = full + 1 < len(head) and _is_worded(head[full]) and not _is_worded(head[full + 1])
    is_header = is_header and not any(_may_head(row, head[full]) for row in head[first:full])
    return max(full, first) if is_header else first


def _may_head(row: _Row, full: _Row) -> bool:
    """True for words over all columns, or all but the first or the last."""
    return _is_worded(row) and full.keys() - row.keys() in (set(), {min(full)}, {max(full)})


def _repeats(row: _Row) -> bool:
    return len(set(row.values())) < len(row)


def _has_two_headers(upper: _Row, lower: _Row) -> bool:
    """True under merged cells: a workbook repeats them, and CSV leaves blanks over names that repeat."""
    return _is_worded(lower) and (_repeats(upper) or (_repeats(lower) and len(upper) + 1 < len(lower)))


def _gives_units(row: list[str], below: list[str]) -> bool:
    over_figures = any(unit and _FIGURE.fullmatch(cell) for unit, cell in zip(row, below, strict=True))
    return not row[0] and bool(below[0]) and over_figures and all(map(_UNIT.fullmatch, row))


def _is_header(row: list[str], body: list[list[str]]) -> bool:
    """True for names, and for figures in another form than those below them, such as dates over amounts."""
    figures = [place for place, cell in enumerate(row) if cell and not _NAME.search(cell)]
    is_label = row[0].endswith(":") and not row[-1].endswith(":")
    if is_label or (len(figures) == 1 and _FIGURE.fullmatch(row[figures[0]])):
        return False
    counts_up = [row[place] for place in figures] == [str(number + 1) for number in range(len(figures))]
    return (counts_up and len(figures) > 2 and 0 not in figures) or not any(
        _form(row[place]) == _form(other[place]) for place in figures for other in body
    )


def _form(cell: str) -> str:
    return re.sub(r"\d+(?:[, ]\d{3})*", "0", cell.lstrip("-−"))
