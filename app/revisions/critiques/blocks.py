"""A written review as headings, paragraphs, list items, table rows, quotations and code.

Reviews are typed, not typeset: a bullet may be "•" or "(1)", and a heading a line in bold.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from app.revisions.critiques.labels import field_named, label_of, list_priority

CAPTION = 7  # the level of a heading that has no `#`

_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)\s*+([^`\s]*+)\s*$")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+")
BULLET = re.compile(r"\s*(?:[-*+•–]|\(?\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_RULE = re.compile(r"[-=*_\s]{3,}")
_DETAILS = re.compile(r"</?details(?: open)?>")
_SUMMARY = re.compile(r"<summary>(?:<b>)?([^<>]{1,120})(?:</b>)?</summary>")
_TABLE_RULE = re.compile(r"[\s|:-]*+")
_BOLD_LINE = re.compile(r"[^\w*]{0,4}(\*\*|__)[^*]{1,120}\1:?(?: ?[(\[][^()\[\]]{1,30}[)\]])?")
# "Name: value", "**Name:** value", "🔴 Name - value", "[Name] value", "**Name** value".
_LEAD = re.compile(
    r"[^\w\"“'`\[]{0,8}(?:\[(?P<tag>[^\]\n]{1,30})\][*_:]{0,3}(?!\()"
    r"|_{0,2}(?P<name>\w[\w ()#/,&-]{0,50}?)(?:[*_]{0,2}(?::|\s[-–—]\s)(?:[*_]{1,2}(?=\s|$))?|\.?\*\*))\s*"
)


@dataclass
class ReviewBlock:
    type: Literal["heading", "paragraph", "item", "row", "quote", "code", "rule"]
    lines: list[str] = field(default_factory=list)  # of a row, its cells
    level: int = 0  # of a heading; of an item, its indentation
    header: list[str] = field(default_factory=list)  # of a row
    language: str = ""

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def lead_of(line: str) -> tuple[str, str]:
    """The name that opens a line, and the rest. The name is empty where there is none."""
    found = _LEAD.match(line)
    if not found:
        return "", line
    rest = line[found.end() :]
    if found[0].count("**") == 1:  # the bold text runs on past the name
        rest = rest.replace("**", "", 1)
    return found["tag"] or found["name"], rest.strip()


def blocks_of(text: str) -> list[ReviewBlock]:
    blocks: list[ReviewBlock] = []
    header: list[str] = []
    after_blank = True
    for part in _lines_and_code(text):
        if isinstance(part, ReviewBlock):
            blocks.append(part)
        elif not part.strip():
            after_blank, header = True, []
            continue
        elif _RULE.fullmatch(part):
            blocks.append(ReviewBlock("rule"))
        elif "|" in part and _TABLE_RULE.fullmatch(part):
            if blocks and not after_blank:
                above = blocks.pop()
                header = above.lines if above.type == "row" else _cells(above.text)
                blocks.append(ReviewBlock("row", header, header=header))
        elif part.lstrip().startswith("|") or (header and "|" in part):
            blocks.append(ReviewBlock("row", _cells(part), header=header))
        else:
            _add_line(blocks, part.rstrip(), after_blank)
        after_blank = False
    return blocks


def _add_line(blocks: list[ReviewBlock], line: str, after_blank: bool) -> None:
    last = blocks[-1] if blocks else ReviewBlock("rule")
    body, indent = line.strip(), len(line) - len(line.lstrip())
    if heading := _HEADING.match(line):
        blocks.append(ReviewBlock("heading", [line[heading.end() :].strip("# ")], len(heading[1])))
    elif last.type == "item" and indent > last.level + bool(BULLET.match(line)):
        last.lines.append(body)
    elif body.startswith(">"):
        if last.type != "quote" or after_blank:
            blocks.append(ReviewBlock("quote"))
        blocks[-1].lines.append(body.lstrip("> "))
    elif bullet := BULLET.match(line):
        blocks.append(ReviewBlock("item", [line[bullet.end() :]], indent))
    elif _is_caption(body, after_blank or last.type != "paragraph"):
        blocks.append(ReviewBlock("heading", [body], CAPTION))
    elif last.type in ("paragraph", "item") and not after_blank and not _starts_anew(last, body):
        last.lines.append(body)
    else:
        blocks.append(ReviewBlock("paragraph", [body]))


def _is_caption(line: str, stands_alone: bool) -> bool:
    name, rest = lead_of(line)
    if name and rest and ":" in line and (field_named(name) or label_of(name)):
        return False
    if _BOLD_LINE.fullmatch(line) or (
        line.endswith(":") and len(line.split()) <= (8 if list_priority(line) else 4)
    ):
        return True
    return stands_alone and not line.endswith((".", "!", "?")) and label_of(line) is not None


def _starts_anew(above: ReviewBlock, line: str) -> bool:
    """A labelled line, or the next entry of a list with no bullets, as against a wrapped line."""
    name, _ = lead_of(line)
    if name and (field_named(name) or label_of(name) or re.search(r"\d", line[len(name) :][:12])):
        return True
    return not line[0].islower() and (above.type == "item" or len(above.lines[-1]) < 50)


def _cells(row: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))
    return [re.sub(r"<br ?/?>", " ", cell).replace("\\|", "|").strip() for cell in cells]


def _lines_and_code(text: str) -> Iterator[str | ReviewBlock]:
    """Each line outside a fence, and each fence as a block. A fence around the review itself is dropped."""
    lines = text.replace("\ufeff", "").strip().splitlines()
    fences = [number for number, line in enumerate(lines) if _FENCE.match(line)]
    wrapper = {fences[0], fences[-1]} if fences and _wraps_review(lines, fences) else set()
    code, opening = None, ""
    for number, line in enumerate(lines):
        fence = _FENCE.match(line)
        if number in wrapper:
            yield ""
        elif code is None and fence:
            code, opening = ReviewBlock("code", language=fence[2].lower()), fence[1]
        elif code is None:
            yield _DETAILS.sub("", _SUMMARY.sub(r"**\1**", line))
        elif fence and fence[1].startswith(opening) and not fence[2]:
            yield code
            code = None
        else:
            code.lines.append(line)
    if code:
        yield code


def _wraps_review(lines: list[str], fences: list[int]) -> bool:
    if lines[fences[0]].strip("`~ \t").lower() not in ("", "markdown", "md", "text"):
        return False
    if fences[0] == 0 and fences[-1] in (0, len(lines) - 1):
        return True
    inside = lines[fences[0] + 1 : fences[1] if len(fences) > 1 else None]
    return any((label := label_of(line)) and label.kind for line in inside if line.startswith(("#", "**")))
