"""Keeps a caller's text as text: in CommonMark, on a terminal, and as the target of a link."""

import json
import re
from urllib.parse import quote

_INLINE_MARKUP = re.compile(
    r"""
      (?P<harmless>
          \[[^\W\d_]{2,}(?:\ [^\W\d_]+)*\](?=[\ .,;])   # [sic]
        | (?<=[^\W_])_+(?=[^\W_])                       # snake_case
        | (?<=\s)[*_](?=\s)                             # 5 * 3
      )
    | [\[\]`*]
    | _+
    | \\(?![^\W_])                                      # but not C:\Users
    | <(?=[A-Za-z/!?]|[^\s<>@]*@|\Z)                    # but not p<0.05
    | &(?=\#?[A-Za-z0-9]+;)                             # but not AT&T
    | (?<=\S)~ | ~(?=~)                                 # but not ~5
    """,
    re.VERBOSE,
)
# Each match ends where the backslash goes.
_BLOCK_MARKUP = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=\#{1,6}(?:\s|$)|[>|]|[+*](?:\s|$)|-\s|[-=:|\s]+$)")
_INLINE_CODE = re.compile(r"((?<![`\\])`[^`]+`(?!`))")
_LINE_BREAK = re.compile(r"\r\n?|[\u2028\u2029\x85]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_BIDI = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#]", re.IGNORECASE)


def escape_markdown(text: str, *, starts_line: bool = True) -> str:
    """CommonMark that reads as `text`, also beside other escaped text or a marker. Indentation is lost."""
    lines = re.split(r"\r\n?|\n", text)
    escaped = [_INLINE_MARKUP.sub(_escape_inline, line) for line in lines]
    return "\n".join(_escape_block(line) if row or starts_line else line for row, line in enumerate(escaped))


def escape_around_code(line: str) -> str:
    """Like `escape_markdown`, but inline code stays code."""
    return "".join(
        part if place % 2 else escape_markdown(part, starts_line=not place)
        for place, part in enumerate(_INLINE_CODE.split(line))
    )


def _escape_inline(found: re.Match[str]) -> str:
    return found["harmless"] or "".join("\\" + character for character in found[0])


def _escape_block(line: str) -> str:
    line = line.lstrip()
    found = _BLOCK_MARKUP.match(line)
    return line[: found.end()] + "\\" + line[found.end() :] if found else line


def printable(text: str) -> str:
    """Nothing in the result can steer a terminal or reorder a line. Tabs and line breaks stay."""
    return _CONTROL.sub("\ufffd", _BIDI.sub("", _LINE_BREAK.sub("\n", text)))


def printable_json(value: object, indent: int | None = 2) -> str:
    """Other scripts stay readable; what could steer a terminal is written as a JSON escape."""

    def shown(found: re.Match[str]) -> str:
        return found[0] if printable(found[0]) == found[0] else f"\\u{ord(found[0]):04x}"

    return re.sub(r"[^\n -~]", shown, json.dumps(value, indent=indent, ensure_ascii=False))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def link_target(url: str | None) -> str | None:
    """An http or https address in characters that no format gives a meaning to; None for anything else."""
    if url is None or not _WEB_ADDRESS.match(url):
        return None
    return quote(url, safe="%/:?#@!$&+,;=~*", errors="replace")
