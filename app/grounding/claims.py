"""Splits a Markdown text into its claims, each with its markers, and the text between them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from markdown_it import MarkdownIt

from app.grounding.markers import GROUPS, INLINE, escaped, marker_numbers, take_markers
from app.text.language import language_of
from app.text.sentences import Span, sentence_spans, trimmed

_BLOCKS = MarkdownIt("js-default").disable("inline")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_REFERENCE = re.compile(r"^([ \t]*)\[(\d+)\]", re.MULTILINE)
_SOURCE_LABEL = r"[*_]{0,2}(?:Sources?|References?|Citations?)[*_]{0,2}:[*_]{0,2} ?"
_SOURCE_LINE = re.compile(rf"{_SOURCE_LABEL}{GROUPS}\.?")
_CLOSERS = "\"'”’)*_ "
_HIDDEN = "\x00"


@dataclass(frozen=True)
class MarkedClaim:
    text: str  # without its markers
    markers: tuple[int, ...]
    start: int  # where it stood in the text, markers included
    end: int
    context: tuple[str, ...] = ()  # the sentences before it, the nearest first; in a list, its lead-in
    header: str = ""  # of its table


class SkippedSentence(str):
    """A sentence that asserts nothing about the subject."""


class CodeBlock(str):
    """A block of code."""

    start: int


class _Block(NamedTuple):
    span: Span
    kind: str  # paragraph, item, heading, header, row or code
    leads_in: bool = False  # an item with a list of its own


def split_claims(text: str) -> list[str | MarkedClaim]:
    """Only markers are taken out. Any other number in brackets is escaped, so as not to pass for one."""
    pieces: list[str | MarkedClaim] = []
    position, header, language = 0, "", language_of(text)
    earlier: tuple[str, ...] = ()
    lead_in: tuple[str, ...] = ()
    for block in _blocks(text):
        # Between blocks there is only markup, and link definitions such as `[1]: https://…`.
        pieces.append(_REFERENCE.sub(r"\1\\[\2\\]", text[position : block.span.start]))
        position = block.span.start
        if block.kind == "code":
            pieces.append(code := CodeBlock(block.span.of(text)))
            code.start, position = block.span
            continue
        if block.kind == "header":
            header = text[text.rfind("\n", 0, position) + 1 : block.span.end].lstrip("> ")  # with empty cells
        earlier = lead_in if block.kind == "item" else earlier
        for span, markers, words in _sentences(text, block, language):
            pieces.append(text[position : span.start])
            position = span.end
            if markers or _asserts(words, block.kind):
                pieces.append(MarkedClaim(words, markers, *span, earlier, header * (block.kind == "row")))
            else:
                asks_or_introduces = block.kind in ("paragraph", "item") and _asks_or_introduces(words)
                pieces.append(SkippedSentence(words) if asks_or_introduces else words)
            earlier = (words, *earlier[:2])
        lead_in = earlier if block.kind != "item" or block.leads_in else lead_in
        pieces.append(text[position : block.span.end])
        position = block.span.end
    pieces.append(_REFERENCE.sub(r"\1\\[\2\\]", text[position:]))
    return [piece for piece in pieces if piece]


def whole_claim(text: str) -> MarkedClaim:
    """One claim, however many sentences it has."""
    brackets = [found for found in INLINE.finditer(text) if found["marker"]]
    has_words = any(character.isalpha() for character in INLINE.sub("", text))
    markers, words = take_markers(text, Span(0, len(text)), brackets, may_open=has_words)
    return MarkedClaim(words, markers, 0, len(text))


def lists_references(piece: str) -> bool:
    """Whether this text from between the claims has an entry such as "[1] Smith 2020"."""
    return bool(re.search(rf"(?m)^(?:\\\[\d{{1,3}}\\\]|{_SOURCE_LABEL}\\\[\d)", piece))


def _blocks(text: str) -> Iterator[_Block]:
    starts = [0, *(found.end() for found in _LINE_BREAK.finditer(text)), len(text)]
    tokens = _BLOCKS.parse(text)
    for place, token in enumerate(tokens):
        if token.map is None:
            continue
        start, end = starts[token.map[0]], starts[token.map[1]]
        if token.type in ("fence", "code_block"):
            yield _Block(Span(start, end), "code")
        elif token.type == "tr_open":
            row = text[start:end]
            inner = Span(end - len(row.lstrip("|> \t")), start + len(row.rstrip("| \t\r\n")))
            if inner.start < inner.end:
                yield _Block(inner, "header" if tokens[place - 1].type == "thead_open" else "row")
        elif token.type in ("paragraph_open", "heading_open") and (content := tokens[place + 1].content):
            lines = content.split("\n")
            last_line = starts[token.map[0] + len(lines) - 1]
            first, last = (
                text.find(lines[0].strip(), start, end),
                text.rfind(lines[-1].strip(), last_line, end),
            )
            span = Span(max(start, first), end if last < 0 else last + len(lines[-1].strip()))
            in_item = token.type == "paragraph_open" and tokens[place - 1].type == "list_item_open"
            leads_in = any(each.type.endswith("list_open") for each in tokens[place + 3 : place + 4])
            yield _Block(span, "item" if in_item else token.type.removesuffix("_open"), leads_in)


def _sentences(text: str, block: _Block, language: str) -> Iterator[tuple[Span, tuple[int, ...], str]]:
    raw = block.span.of(text)
    masked = INLINE.sub(_mask, raw)
    cuts = [
        0,
        *(_sentence_starts(raw, masked, language) if block.kind in ("paragraph", "item") else []),
        len(raw),
    ]
    brackets: list[list[re.Match[str]]] = [[] for _ in cuts]
    for found in INLINE.finditer(raw):
        if found["marker"]:
            brackets[bisect_right(cuts, found.start()) - 1].append(found)
    for start, end, inside in zip(cuts, cuts[1:], brackets, strict=False):
        span = trimmed(
            raw, start, start + len(raw[start:end].rstrip("> \t\r\n") if end < len(raw) else raw[start:])
        )
        markers, words = take_markers(raw, span, inside)
        if _SOURCE_LINE.fullmatch(span.of(raw)):
            markers, words = (), escaped(span.of(raw))
        if words:
            yield Span(block.span.start + span.start, block.span.start + span.end), markers, words


def _mask(found: re.Match[str]) -> str:
    """What the sentence splitter should see in its place, at the same length."""
    if found["emphasis"] or found["foreign"] or (found["marker"] and marker_numbers(found)):
        return _HIDDEN * len(found[0])
    return " " + found[0][1] if found["escape"] else "X" * len(found[0])


def _sentence_starts(raw: str, masked: str, language: str) -> list[int]:
    """Of all sentences but the first. What stands between two sentences goes with the earlier one."""
    masked = re.sub(r"(?m)^[ \t>]+", lambda prefix: " " * len(prefix[0]), masked)
    flat = re.sub(r"[\x00\r\n]", " ", masked)
    starts = {span.start for span in sentence_spans(flat, language)}
    lines = list(re.finditer(r"[^\s\x00][^\r\n]*", masked))
    # One statement a line, with no full stops, is a list; prose that was wrapped ends in one.
    if not flat.rstrip(_CLOSERS).endswith((".", "!", "?", ":")) and not any(
        line[0][0].islower() for line in lines
    ):
        starts |= {line.start() for line in lines}
    # Before a full stop or a comma, it is a marker that was wrapped onto the next line.
    entries = (line.start() for line in lines if line[0][0] not in ".,;")
    starts |= {start for start in entries if _REFERENCE.match(raw, _line_start(raw, start))}
    cuts = []
    for start in sorted(starts)[1:]:
        before = raw[max(0, start - 12) : start]
        opening = re.search(r"(?<=\s)[*_\\]+$|(?<=\n)\[\d+\] ?$", before)
        cuts.append(start - len(opening[0]) if opening else start)
    return cuts


def _line_start(raw: str, position: int) -> int:
    return raw.rfind("\n", max(0, position - 12), position) + 1 or position


def _asks_or_introduces(words: str) -> bool:
    return words.rstrip(_CLOSERS).endswith(("?", "？", ":", "："))


def _asserts(words: str, kind: str) -> bool:
    if kind in ("heading", "header") or _asks_or_introduces(words):
        return False
    if lists_references(words) or re.fullmatch(r"(?s)\[\^\w+\]:.*|(\*\*|__)[^*_]*[^*_.!]\1", words):
        return False  # an entry in a list of references or footnotes, or a heading in bold type
    prose = INLINE.sub(
        lambda found: "" if found["code"] or found["link"] or found["foreign"] else found[0], words
    )
    return any(character.isalpha() for character in prose) or (kind == "row" and bool(prose.strip("| ")))
