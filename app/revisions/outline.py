"""A draft as sections, blocks and labelled pieces, each with its exact place in the text."""

import ast
import json
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from markdown_it import MarkdownIt

from app.text.sentences import Span

# The line ends that Markdown knows. str.splitlines() knows more, and would count lines differently.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_DEFINITION = re.compile(
    r"(?:(?:export|default|async|pub|public|abstract) ){0,3}"
    r"(?:def|class|function|func|fn|struct|interface|enum|trait) (?:\([^()\n]{0,80}\) )?(\w+)"
)


class DraftSection(NamedTuple):
    """From one heading to the next of any level. In code, a top-level definition."""

    title: str  # empty for the text before the first heading
    level: int
    span: Span


class DraftBlock(NamedTuple):
    """A heading, or lines with no blank line between them. A fence is never split."""

    span: Span
    section: int
    is_heading: bool


@dataclass(frozen=True)
class Outline:
    text: str
    is_code: bool
    sections: list[DraftSection]
    blocks: list[DraftBlock]

    @cached_property
    def titles(self) -> set[str]:
        return {section.title for section in self.sections}

    @cached_property
    def newline(self) -> str:
        return "\r\n" if 2 * self.text.count("\r\n") > self.text.count("\n") else "\n"

    def titled_texts(self) -> list[tuple[str, str]]:
        return [(section.title, section.span.of(self.text)) for section in self.sections]

    def index_at(self, offset: int) -> int:
        return max(0, bisect_right(self.sections, offset, key=lambda section: section.span.start) - 1)

    def title_at(self, offset: int) -> str:
        return self.sections[self.index_at(offset)].title

    def path_at(self, offset: int) -> list[str]:
        """The title of the section there, then those of the sections that it lies in."""
        path, level = [], 7
        for index in range(self.index_at(offset), -1, -1):
            section = self.sections[index]
            if section.title and section.level < level:
                path.append(section.title)
                level = section.level
            if level == 1:
                break
        return path

    def is_heading(self, span: Span) -> bool:
        """Whether the span begins in a heading, or in the white space before one."""
        index = bisect_right(self.blocks, span.start, key=lambda block: block.span.end)
        return index < len(self.blocks) and self.blocks[index].is_heading

    @cached_property
    def main_title(self) -> str | None:
        """That of a first heading that all the others lie under."""
        titled = [section for section in self.sections if section.title]
        is_main = len(titled) > 1 and all(section.level > titled[0].level for section in titled[1:])
        return titled[0].title if is_main else None

    def with_subsections(self, index: int) -> Span:
        first = self.sections[index]
        ends = (later.span.start for later in self.sections[index + 1 :] if later.level <= first.level)
        return Span(first.span.start, next(ends, len(self.text)))


def outline_of(text: str, *, is_code: bool = False) -> Outline:
    mark = 1 if text.startswith("\ufeff") else 0
    lines = _LINE.findall(text, mark)
    starts = list(accumulate(map(len, lines), initial=mark))
    headings, fenced = ({}, set()) if is_code else _markdown_structure(lines)

    titles: list[tuple[str, int, int]] = []
    blocks = []
    for first, stop in _runs(lines, headings, fenced):
        span = Span(starts[first], starts[stop - 1] + len(lines[stop - 1].rstrip("\r\n")))
        if first in headings:
            titles.append((headings[first].title, headings[first].level, span.start))
        elif is_code and (defined := next(filter(None, map(_DEFINITION.match, lines[first:stop])), None)):
            titles.append((defined[1], 1, span.start))
        elif not titles:
            titles.append(("", 1, span.start))
        blocks.append(DraftBlock(span, len(titles) - 1, first in headings))

    titles = titles or [("", 1, 0)]
    ends = [start for _, _, start in titles[1:]] + [len(text)]
    sections = [
        DraftSection(title, level, Span(start, end))
        for (title, level, start), end in zip(titles, ends, strict=True)
    ]
    return Outline(text, is_code, sections, blocks)


class _HeadingLine(NamedTuple):
    title: str
    level: int
    stop: int  # the line after it


def _markdown_structure(lines: list[str]) -> tuple[dict[int, _HeadingLine], set[int]]:
    """The headings by their first line, and the lines inside fences and front matter."""
    skipped = _front_matter_length(lines)
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    tokens = parser.parse("\n" * skipped + "".join(lines[skipped:]))
    headings, fenced = {}, set(range(skipped))
    for index, token in enumerate(tokens):
        if token.map and token.type == "fence":
            fenced.update(range(*token.map))
        elif token.map and token.type == "heading_open" and token.level == 0:
            title = " ".join(tokens[index + 1].content.split())
            headings[token.map[0]] = _HeadingLine(title, int(token.tag[1]), token.map[1])
    return headings, fenced


def _front_matter_length(lines: list[str]) -> int:
    # Markdown alone would read its last line, with the dashes below, as a heading.
    if len(lines) < 3 or lines[0].rstrip() != "---" or not re.match(r"[\w-]+:", lines[1]):
        return 0
    return next((number + 1 for number in range(2, len(lines)) if lines[number].rstrip() == "---"), 0)


def _runs(lines: list[str], headings: dict[int, _HeadingLine], fenced: set[int]) -> list[tuple[int, int]]:
    breaks = headings.keys() | {heading.stop for heading in headings.values()}
    runs: list[tuple[int, int]] = []
    is_open = False
    for number, line in enumerate(lines):
        if not line.strip():
            is_open = is_open and number in fenced
        elif is_open and number not in breaks:
            runs[-1] = (runs[-1][0], number + 1)
        else:
            runs.append((number, number + 1))
            is_open = True
    return runs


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


def language_of(outline: Outline) -> str | None:
    """`JSON` or `Python`, if the draft parses as that."""
    if outline.text.lstrip("\ufeff \t\r\n").startswith(("{", "[")) and not syntax_error(outline.text, "JSON"):
        return "JSON"
    return "Python" if outline.is_code and not syntax_error(outline.text, "Python") else None


def syntax_error(text: str, language: str) -> str | None:
    try:
        (json.loads if language == "JSON" else ast.parse)(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return str(getattr(error, "msg", error))
    return None
