"""Splits a Markdown text into its claims, each with its markers, and the text between them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from markdown_it import MarkdownIt

from app.text.pronouns import opens_with_pronoun
from app.text.sentences import Span, sentence_spans, trimmed

_BLOCKS = MarkdownIt("js-default").disable("inline")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_TARGET = r"""\((?:[^()\s]|\([^()\s]{0,200}\)){0,2000}(?:\s"[^"]{0,300}")?\)"""  # of a link
_GROUP = r"\[[ ]?\d{1,30}(?:[ ]{0,3}[-–,;]\s{0,3}\d{1,30}){0,50}[ ]?\]"
_GROUPS = rf"{_GROUP}(?:[,;]?[ ]?{_GROUP}){{0,20}}"
# What is wrapped around markers goes with them, or it would stay behind empty.
_MARKER = rf"""{_GROUP}(?!{_TARGET}) | \({_GROUPS}\) | <sup>{_GROUPS}</sup> | \*\*{_GROUPS}\*\*(?!\w)
    | \[\[\d{{1,3}}\]\](?:{_TARGET})?"""
_CODE = r"(?<!`)(?P<ticks>`{1,8})(?!`).{1,2000}?(?<!`)(?P=ticks)(?!`)"
_LABEL = r"!?\[(?:[^\[\]]|\[[^\[\]]{0,50}\]){0,500}\]"
_ADDRESS = r"<https?://[^\s<>]{1,2000}> | https?://[^\s<>\[\]]{0,2000}[\w/]"
_INLINE = re.compile(
    rf"""(?P<code>{_CODE}) | (?P<escape>\\[^\w\s]) | (?P<marker>{_MARKER})
      | (?P<link>{_LABEL}{_TARGET} | {_ADDRESS}) | (?P<emphasis>[*_]+)""",
    re.VERBOSE | re.DOTALL,
)
_REFERENCE = re.compile(r"^([ \t]*)\[(\d+)\]", re.MULTILINE)
_SOURCE_LABEL = r"[*_]{0,2}(?:Sources?|References?|Citations?)[*_]{0,2}:[*_]{0,2} ?"
_SOURCE_LINE = re.compile(rf"{_SOURCE_LABEL}{_GROUPS}\.?")
_NO_MARKER = re.compile(r"(?:1[5-9]|20)\d\d|.*\d{10}.*", re.DOTALL)
_ATTRIBUTION = re.compile(r"(?i)\b(?:according to|(?:shown|stated|reported|described) in) $")
_LONGEST_RANGE = 200
_CLOSERS = "\"'”’)*_ "
_HIDDEN = "\x00"


@dataclass(frozen=True)
class MarkedClaim:
    text: str  # without its markers
    markers: tuple[int, ...]
    start: int  # where it stood in the text, markers included
    end: int
    previous: str = (
        ""  # what a pronoun in it may refer to: an earlier sentence, a heading or a table's header
    )


class _Block(NamedTuple):
    span: Span
    kind: str  # paragraph, heading, header, row or code


def split_claims(text: str) -> list[str | MarkedClaim]:
    """Only markers are taken out. Any other number in brackets is escaped, so as not to pass for one."""
    pieces: list[str | MarkedClaim] = []
    position = 0
    previous = header = ""
    for block in _blocks(text):
        # Between blocks there is only markup, and link definitions such as `[1]: https://…`.
        pieces.append(_REFERENCE.sub(r"\1\\[\2\\]", text[position : block.span.start]))
        position = block.span.start
        for span, markers, words in [] if block.kind == "code" else _sentences(text, block):
            pieces.append(text[position : span.start])
            position = span.end
            if markers or _asserts(words, block.kind):
                pieces.append(MarkedClaim(words, markers, *span, header if block.kind == "row" else previous))
            else:
                pieces.append(words)
            previous = previous if opens_with_pronoun(words) and previous else words
            header = words if block.kind == "header" else header
        pieces.append(text[position : block.span.end])
        position = block.span.end
    pieces.append(_REFERENCE.sub(r"\1\\[\2\\]", text[position:]))
    return [piece for piece in pieces if piece]


def whole_claim(text: str) -> MarkedClaim:
    """One claim, however many sentences it has."""
    brackets = [found for found in _INLINE.finditer(text) if found["marker"]]
    has_words = any(character.isalpha() for character in _INLINE.sub("", text))
    markers, words = _take_markers(text, Span(0, len(text)), brackets, may_open=has_words)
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
            yield _Block(span, token.type.removesuffix("_open"))


def _sentences(text: str, block: _Block) -> Iterator[tuple[Span, tuple[int, ...], str]]:
    raw = block.span.of(text)
    masked = _INLINE.sub(_mask, raw)
    cuts = [0, *(_sentence_starts(raw, masked) if block.kind == "paragraph" else []), len(raw)]
    brackets: list[list[re.Match[str]]] = [[] for _ in cuts]
    for found in _INLINE.finditer(raw):
        if found["marker"]:
            brackets[bisect_right(cuts, found.start()) - 1].append(found)
    for start, end, inside in zip(cuts, cuts[1:], brackets, strict=False):
        span = trimmed(
            raw, start, start + len(raw[start:end].rstrip("> \t\r\n") if end < len(raw) else raw[start:])
        )
        markers, words = _take_markers(raw, span, inside)
        if _SOURCE_LINE.fullmatch(span.of(raw)):
            markers, words = (), _escaped(span.of(raw))
        if words:
            yield Span(block.span.start + span.start, block.span.start + span.end), markers, words


def _mask(found: re.Match[str]) -> str:
    """What the sentence splitter should see in its place, at the same length."""
    if found["emphasis"] or (found["marker"] and _numbers(found)):
        return _HIDDEN * len(found[0])
    return " " + found[0][1] if found["escape"] else "X" * len(found[0])


def _sentence_starts(raw: str, masked: str) -> list[int]:
    """Of all sentences but the first. What stands between two sentences goes with the earlier one."""
    masked = re.sub(r"(?m)^[ \t>]+", lambda prefix: " " * len(prefix[0]), masked)
    flat = re.sub(r"[\x00\r\n]", " ", masked)
    starts = {span.start for span in sentence_spans(flat)}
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


def _take_markers(
    raw: str, span: Span, brackets: list[re.Match[str]], *, may_open: bool = False
) -> tuple[tuple[int, ...], str]:
    """Unless a marker `may_open` the span, a number in that place begins a reference."""
    markers: list[int] = []
    kept: list[str] = []
    position = span.start
    for found in brackets:
        before = raw[position : found.start()]
        numbers = _numbers(found) if may_open or found.start() > span.start else []
        if not numbers:
            kept += [before, _escaped(found[0])]
        elif _ATTRIBUTION.search(before[-20:]):
            kept += [before, "the source"]
        elif not (markers and before.strip() in (",", ";", "and")):  # as in "[1], [2] and [3]"
            following = raw[found.end() : found.end() + 1]
            opens_aside = following == "(" and not _INLINE.match(raw, found.end())
            kept += [before.rstrip(), " " if following.isalnum() or opens_aside else ""]
        markers += numbers
        position = found.end()
    return tuple(dict.fromkeys(markers)), "".join([*kept, raw[position : span.end]]).strip()


def _escaped(text: str) -> str:
    return re.sub(r"[][]", r"\\\g<0>", text)


def _numbers(found: re.Match[str]) -> list[int]:
    """No numbers for a year, as in "[2019] UKSC 41", an interval, as in "[0, 1]", or a serial number."""
    numbers: list[int] = []
    groups = [group[1:-1].strip() for group in re.findall(_GROUP, found[0].partition("](")[0])]
    for part in re.split("[,;]", ",".join(groups)):
        ends = [int(end) for end in re.split("[-–]", part)]
        numbers += range(ends[0], ends[-1] + 1) if 0 < ends[-1] - ends[0] <= _LONGEST_RANGE else ends
    return [] if any(map(_NO_MARKER.fullmatch, groups)) or (len(numbers) > 1 and 0 in numbers) else numbers


def _asserts(words: str, kind: str) -> bool:
    if kind in ("heading", "header") or words.rstrip(_CLOSERS).endswith(("?", "？", ":")):
        return False
    if lists_references(words) or re.fullmatch(r"(?s)\[\^\w+\]:.*|(\*\*|__)[^*_]*[^*_.!]\1", words):
        return False  # an entry in a list of references or footnotes, or a heading in bold type
    prose = _INLINE.sub(lambda found: "" if found["code"] or found["link"] else found[0], words)
    return any(character.isalpha() for character in prose) or (kind == "row" and bool(prose.strip("| ")))
