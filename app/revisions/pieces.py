"""A draft in labelled pieces, none too long for a prompt."""

from typing import NamedTuple

from app.revisions.outline import Outline
from app.text.sentences import Span


class Piece(NamedTuple):
    """What a model may name: a block, or a part of a long one."""

    label: str
    span: Span
    section: int
    is_heading: bool
    is_whole: bool


def pieces_of(outline: Outline, longest: int) -> list[Piece]:
    pieces: list[Piece] = []
    for block in outline.blocks:
        for span in _split(outline.text, block.span, longest):
            pieces.append(
                Piece(f"b{len(pieces) + 1}", span, block.section, block.is_heading, span == block.span)
            )
    return pieces


def _split(text: str, span: Span, longest: int) -> list[Span]:
    parts, start = [], span.start
    while span.end - start > longest:
        cuts = (text.rfind(mark, start + longest // 4, start + longest) for mark in ("\n", ". ", " "))
        cut = next((cut + 1 for cut in cuts if cut >= 0), start + longest)
        parts.append(Span(start, start + len(text[start:cut].rstrip())))
        start = cut + (text[cut - 1 : cut + 1] == ". ")
    return [part for part in (*parts, Span(start, span.end)) if part.start < part.end]
