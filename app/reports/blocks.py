"""What a report is made of. Every string here is literal text; only the renderers know any markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "muted", "accent", "good", "warn", "bad"]


@dataclass(frozen=True)
class Span:
    text: str
    tone: Tone = "plain"
    url: str | None = None  # becomes a link only if it is http or https
    bold: bool = False
    italic: bool = False
    code: bool = False


@dataclass(frozen=True)
class Marker:
    """`[N]`, linked to its source."""

    number: int
    url: str | None = None
    claim: int | None = None


@dataclass(frozen=True)
class Tag:
    """A word that stands out in a line, such as a verdict."""

    text: str
    tone: Tone = "plain"
    claim: int | None = None


Inline = Span | Marker | Tag
Text = str | Inline | Sequence[str | Inline]


@dataclass(frozen=True)
class Heading:
    text: Text
    level: int = 2  # the report's title is level 1


@dataclass(frozen=True)
class Paragraph:
    text: Text  # a "\n" breaks the line


@dataclass(frozen=True)
class Badge:
    label: str
    tone: Tone = "plain"
    note: Text = ""


@dataclass(frozen=True)
class Group:
    """Several blocks as one item of a list."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text | Group]
    start: int | None = None  # numbered from here


@dataclass(frozen=True)
class Quote:
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Panel:
    """A framed section; in Markdown, a second-level heading."""

    title: str
    blocks: Sequence["Block"]
    tone: Tone = "muted"


@dataclass(frozen=True)
class Table:
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True)
class Code:
    text: str
    language: str = ""


@dataclass(frozen=True)
class MarkdownText:
    """A caller's document. It is typeset on a page or a terminal, and verbatim where it may be copied."""

    text: str


@dataclass(frozen=True)
class Diff:
    """Shown word by word, with long unchanged stretches left out."""

    before: str
    after: str


Block = Heading | Paragraph | Badge | Bullets | Quote | Panel | Table | Code | MarkdownText | Diff


@dataclass(frozen=True)
class Report:
    title: str
    blocks: Sequence[Block]


def inlines(text: Text) -> list[Inline]:
    parts = [text] if isinstance(text, str | Inline) else text
    return [Span(part) if isinstance(part, str) else part for part in parts if part != ""]


def blocks_of(item: Text | Group) -> Sequence[Block]:
    return item.blocks if isinstance(item, Group) else [Paragraph(item)]


def words_of(part: Inline) -> str:
    """How it reads where there is neither colour nor markup."""
    if isinstance(part, Marker):
        return f"[{part.number}]"
    return f"({part.text})" if isinstance(part, Tag) else part.text
