"""What PDFium finds on a page: runs of text in the order of drawing, and ruled lines."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from ctypes import c_double, c_float, c_int, create_string_buffer
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

# PDFium puts a mark of its own for a hyphen at the end of a line, and no break after it.
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
_HYPHEN = str.maketrans("\x02\ufffe", "--")
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi\b|cmbx|sfbx")
_MONOSPACED = re.compile(rb"(?i)mono(?!type)|monl|courier|consol|menlo|cm(?:sl)?tt|sftt|txtt|t1xtt")
_THICKEST_RULE = 3  # points


@dataclass(slots=True)
class TextRun:
    """Words on one line with no wide gap or rule between them. `y` is their baseline, from the top."""

    text: str
    left: float
    right: float
    y: float
    size: float
    word_lefts: list[float] = field(default_factory=list)
    bold: bool = False
    monospaced: bool = False


class Rule(NamedTuple):
    at: float
    start: float
    end: float


class Rules(list[Rule]):
    """Lines in one direction, sorted."""

    def near(self, low: float, high: float) -> list[Rule]:
        return self[bisect_left(self, (low,)) : bisect_left(self, (high,))]

    def between(self, low: float, high: float, crossing: float) -> bool:
        """True if one lies between `low` and `high`, and reaches `crossing` along its own length."""
        return any(rule.start <= crossing <= rule.end for rule in self.near(low, high))


@dataclass
class Page:
    top: float
    bottom: float
    runs: list[TextRun] = field(default_factory=list)
    across: Rules = field(default_factory=Rules)
    down: Rules = field(default_factory=Rules)
    sideways: list[str] = field(default_factory=list)  # words at a right angle to the rest
    has_picture: bool = False


def read_page(page: Any) -> Page:
    return _PageReader(page).read()


class _PageReader:
    def __init__(self, page: Any) -> None:
        self._source = page
        self._textpage = page.get_textpage()
        self._handle = self._textpage.raw
        self._count = self._textpage.count_chars()
        self._matrix, self._box = pdfium.FS_MATRIX(), pdfium.FS_RECTF()
        self._x, self._y, self._font = c_double(), c_double(), create_string_buffer(200)
        sample = range(0, self._count, self._count // 15 + 1)
        angles = Counter(self._size_and_angle(index)[1] for index in sample)
        self._angle = max(angles, key=lambda angle: (angle % 90 == 0, angles[angle]), default=0)
        self._cos, self._sin = math.cos(math.radians(self._angle)), math.sin(math.radians(self._angle))
        _, top, _, bottom = self._upright(*page.get_bbox())
        self._page = Page(top, bottom)
        self._dots = Rules()  # a browser draws its bullets as shapes
        self._has_spaces = False

    def read(self) -> Page:
        self._read_drawing()
        text = self._textpage.get_text_range(errors="replace")
        if len(text) != self._count:  # the text leaves some characters out, so its offsets would be wrong
            codes = (pdfium.FPDFText_GetUnicode(self._handle, index) for index in range(self._count))
            text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        # TeX draws no spaces: PDFium makes them all up.
        spaces = [space.start() for space in re.finditer(" ", text[:600])]
        self._has_spaces = sum(map(self._is_drawn, spaces)) > len(spaces) / 10
        run, first, last = None, 0, 0
        for word in _WORD.finditer(text):
            start, end = word.span()
            left, y = self._origin(start)
            written = word[0]
            if len(written) > 1 and (written[0].isdigit() or written[-1].isdigit()):
                written, y = self._with_superscripts(written, start, y)
            if run and self._goes_on(run, left, y, last, start):
                if not (written.isdigit() and run.y - y > 0.2 * run.size):  # a footnote's mark
                    run.text += " " + written
                    run.word_lefts.append(left)
            else:
                self._finish(run, first, last)
                size, angle = self._size_and_angle(end - 1)
                if angle != self._angle:  # on a slant, it is a watermark
                    self._page.sideways += [written] * ((angle - self._angle) % 90 == 0)
                    run = None
                    continue
                run, first = TextRun(written, left, left, y, size, [left]), start
            last = end - 1
            box = self._box
            pdfium.FPDFText_GetLooseCharBox(self._handle, last, box)
            run.right = (
                self._upright(box.left, box.bottom, box.right, box.top)[2] if self._angle else box.right
            )
        self._finish(run, first, last)
        self._drop_underlines()
        return self._page

    def _drop_underlines(self) -> None:
        """Removes the rules that only underline words, since one under a link would end its row."""
        across = self._page.across
        underlines = {
            rule
            for run in (self._page.runs if across else ())
            for rule in across.near(run.y, run.y + 0.25 * run.size)
            if run.left - 1 < rule.start and rule.end < run.right + 0.5 * run.size
        }
        self._page.across = Rules(rule for rule in across if rule not in underlines)

    def _goes_on(self, run: TextRun, left: float, y: float, last: int, start: int) -> bool:
        gap = (left - run.right) / run.size
        if abs(y - run.y) > 0.6 * run.size or gap < -1:
            return False
        if gap < 0.3:
            return True
        if self._page.down and self._page.down.between(run.right - 1, left + 1, y - 0.3 * run.size):
            return False
        # A justified line stretches its spaces, while the gap between cells is a move of the pen.
        if gap < 0.34 or not self._has_spaces:
            return gap < 0.9
        spaced = any(map(self._is_drawn, range(last + 1, start)))
        return spaced and (
            gap < 0.9 or (start == last + 2 and gap < 4 and self._object(last) == self._object(start))
        )

    def _object(self, index: int) -> bytes:
        return bytes(pdfium.FPDFText_GetTextObject(self._handle, index))

    def _is_drawn(self, index: int) -> bool:
        return not pdfium.FPDFText_IsGenerated(self._handle, index)

    def _finish(self, run: TextRun | None, first: int, last: int) -> None:
        if run is None:
            return
        places = {first, (first + last) // 2, last}
        fonts = [name for index in places if (name := self._font_name(index))]
        run.bold = bool(fonts) and all(map(_BOLD.search, fonts))
        run.monospaced = bool(fonts) and all(map(_MONOSPACED.search, fonts))
        run.size = max(run.size, *(self._size_and_angle(index)[0] for index in ((first + last) // 2, last)))
        run.text = run.text.translate(_HYPHEN)
        if self._dots.between(run.y - 0.6 * run.size, run.y, run.left):
            run.text = "• " + run.text
        self._page.runs.append(run)

    def _with_superscripts(self, word: str, start: int, y: float) -> tuple[str, float]:
        """Returns the word, with no raised digits run into it, and its baseline."""
        end_y = self._origin(start + len(word) - 1)[1]
        if abs(end_y - y) < 1.5:
            return word, y
        baseline = max(y, end_y)
        raised = [self._origin(start + place)[1] < baseline - 1.5 for place in range(len(word))]
        if raised[0]:
            cut = raised.index(False)
            return (word[cut:] if word[:cut].isdigit() else word), baseline
        base, mark = word[: raised.index(True)], word[raised.index(True) :]
        if not re.fullmatch(r"[-−]?[\d,]+", mark):
            return word, y
        if base[-1].isdigit():
            return f"{base}^{mark}", y
        is_unit = len(base) < 3 and base.isalpha()
        return base + mark.translate(_RAISED) * is_unit, y

    def _origin(self, index: int) -> tuple[float, float]:
        pdfium.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        x, y = self._x.value, self._y.value
        return x * self._cos + y * self._sin, x * self._sin - y * self._cos

    def _size_and_angle(self, index: int) -> tuple[float, int]:
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d)
        return max(size, 1), round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360

    def _font_name(self, index: int) -> bytes:
        length = pdfium.FPDFText_GetFontInfo(self._handle, index, self._font, len(self._font), None)
        return self._font.value if length else b""

    def _upright(self, x0: float, y0: float, x1: float, y1: float) -> tuple[float, float, float, float]:
        """Returns left, top, right and bottom as the text's reader sees them."""
        left, right = sorted((x0 * self._cos + y0 * self._sin, x1 * self._cos + y1 * self._sin))
        top, bottom = sorted((x0 * self._sin - y0 * self._cos, x1 * self._sin - y1 * self._cos))
        return left, top, right, bottom

    def _read_drawing(self) -> None:
        page, bounds = self._page, [c_float() for _ in range(4)]
        filled, stroked = c_int(), c_int()
        for shape, kind in self._shapes():
            pdfium.FPDFPageObj_GetBounds(shape, *bounds)
            left, top, right, bottom = self._upright(*(bound.value for bound in bounds))
            if kind != pdfium.FPDF_PAGEOBJ_PATH:
                page.has_picture |= bottom - top > (page.bottom - page.top) / 3
            elif 2 < right - left < 8 and abs(bottom - top - right + left) < 0.5:
                self._dots.append(Rule((top + bottom) / 2, right + 2, right + 16))
            elif bottom - top < _THICKEST_RULE:
                page.across.append(Rule((top + bottom) / 2, left, right))
            elif right - left < _THICKEST_RULE:
                page.down.append(Rule((left + right) / 2, top, bottom))
            elif pdfium.FPDFPath_GetDrawMode(shape, filled, stroked) and stroked.value:
                page.across += [Rule(top, left, right), Rule(bottom, left, right)]
                page.down += [Rule(left, top, bottom), Rule(right, top, bottom)]
        page.across.sort()
        page.down.sort()
        self._dots.sort()

    def _shapes(self) -> Iterator[tuple[Any, int]]:
        handle = self._source.raw
        for index in range(pdfium.FPDFPage_CountObjects(handle)):
            shape = pdfium.FPDFPage_GetObject(handle, index)
            if (kind := pdfium.FPDFPageObj_GetType(shape)) != pdfium.FPDF_PAGEOBJ_TEXT:
                yield shape, kind
