"""A model quotes the words of a line, and seldom its indentation or its bullet. An edit must mind them."""

import re
import textwrap

from app.revisions.outline import Outline
from app.revisions.pieces import Piece
from app.text.sentences import Span, trimmed

LIST_ITEM = re.compile(r"\s*(?:[-*+] |\d{1,9}[.)] |\|)")

_INDENT = re.compile(r"[ \t]*")
_MARGIN = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)]) +)?")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_REST_OF_ITEM = re.compile(r"(?:\r?\n[ \t]+[^\r\n]*)*")
_WRAPPED_LINES = re.compile(r"(?:\r?\n[ \t]++(?![-*+] |\d{1,9}[.)] |\|)[^\r\n]*)*")
_NEXT_INDENT = re.compile(r"\r?\n([ \t]*)")


def with_margins(target: Span, outline: Outline) -> Span:
    """Its whole lines, if nothing else stands on them."""
    text, lines = outline.text, _lines_of(target, outline.text)
    margin = _INDENT if outline.is_code else _MARGIN
    is_alone = margin.fullmatch(text, lines.start, target.start) and not text[target.end : lines.end].strip()
    return lines if is_alone else target


def as_own_lines(
    written: str, target: Span, piece: Piece, outline: Outline, *, is_after: bool
) -> tuple[Span, str] | None:
    """The lines to stand beside, and the text to put there; None if it belongs inside the line."""
    text, lines = outline.text, _lines_of(target, outline.text)
    written, indent = written.strip("\r\n"), _matched(_INDENT, text, lines.start)
    is_indented = written.startswith(("  ", "\t"))
    if not outline.is_code:
        if not (LIST_ITEM.match(written) and LIST_ITEM.match(lines.of(text))):
            return None
        rest = _matched(_WRAPPED_LINES if is_indented else _REST_OF_ITEM, text, lines.end)
        return Span(lines.start, min(lines.end + len(rest), max(lines.end, piece.span.end))), written
    is_at_edge = not text[target.end : lines.end].strip() and (
        is_after or not text[lines.start : target.start].strip()
    )
    if not is_at_edge and not is_indented:
        return None
    following = _NEXT_INDENT.match(text, lines.end, piece.span.end)
    if is_after and following:
        indent = max(_matched(_INDENT, lines.of(text).splitlines()[-1], 0), following[1], key=len)
    # Several lines after the end of a block may well be the next definition.
    is_placed = is_indented or (is_after and not following and "\n" in written)
    return lines, written if is_placed else textwrap.indent(written, indent)


def _lines_of(span: Span, text: str) -> Span:
    first, end = trimmed(text, *span)
    start = 1 + max(text.rfind(mark, 0, first) for mark in "\r\n\ufeff")
    return Span(start, end + len(_matched(_REST_OF_LINE, text, end)))


def _matched(pattern: re.Pattern[str], text: str, start: int) -> str:
    found = pattern.match(text, start)
    return found[0] if found else ""
