"""The layout of a written review: its headings, labels, items and score."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from app.revisions.critiques.schemas import Kind
from app.revisions.critiques.scores import leading_score
from app.wire import letters_of

_LIST_NAMES: dict[Kind, str] = {
    "strength": "strengths? pros? positives? strongpoints positiveaspects whatworks(?:well)?",
    "weakness": "weakness(?:es)? cons? negatives? weakpoints areasofconcern shortcomings",
    "suggestion": "suggestions? recommendations (?:suggested|requested)(?:changes|improvements) "
    "suggestionsforimprovements? improvementsuggestions",
}
_LISTS = {
    kind: re.compile(f"(?:key|main|major|minor|specific)?(?:{'|'.join(names.split())})")
    for kind, names in _LIST_NAMES.items()
}
_FIELDS = ("section", "category", "priority", "description", "rationale", "reason")
_SCORE = re.compile(r"(overall|final|total)?(?:score|rating)")
_VERDICT = re.compile(r"(?:overall|final)?(?:verdict|decision|recommendation)")

_FENCE = re.compile(r"\s*+(?:`{3,}+|~{3,}+)\s*+[^`\s]*+\s*$")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+")
_BULLET = re.compile(r"\s*(?:[-*+•–]|\(?\d{1,3}[.)])\s+")
_RULE = re.compile(r"[-=*_\s]{3,}")
_LABEL = re.compile(
    r"[^\w\"“'`]{0,6}_{0,2}(?:\d{1,2}[.)] )?(?P<name>[A-Za-z][A-Za-z ]{1,40}?) ?(?P<number>#?\d{1,3})?"
    r" ?(?:\((?P<aside>[^()]{1,30})\))?[*_=\] ]{0,4}(?:(?::|\s[-–—]\s)(?:[*_]{2}(?=\s|$))?(?P<rest>.*)|$)"
)


@dataclass
class Passage:
    """A paragraph, a list item, or one `Suggestion N` with its fields."""

    lines: list[str]
    kind: Kind | None = None  # the list that it stands in
    heading: str | None = None  # the heading above it, where that names no list
    is_item: bool = False
    has_code: bool = False
    field_lines: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


class Review:
    """Iterating reads the text, a passage at a time; `score` and `verdict` are known after that."""

    def __init__(self, text: str) -> None:
        self.score: float | None = None
        self.verdict: str | None = None
        self._text = text
        self._score_is_overall = False
        self._kind: Kind | None = None
        self._list_depth = 0
        self._heading: str | None = None
        self._awaited: str | None = None  # a label whose value stands on the next line
        self._scale = ""
        self._passage = Passage([])
        self._indent = 0
        self._in_block = False  # inside a `Suggestion N`, which blank lines do not end
        self._after_blank = False
        self._finished: list[Passage] = []

    def __iter__(self) -> Iterator[Passage]:
        for line, is_code in _lines(self._text):
            if is_code:
                self._passage.lines.append(line)
                self._passage.is_item = self._passage.has_code = True
            elif not line.strip() or _RULE.fullmatch(line):
                self._after_blank = True
            else:
                self._read(line.rstrip())
                self._after_blank = False
            yield from self._finished
            self._finished.clear()
        self._begin()
        yield from self._finished

    def _begin(self, *, is_item: bool = False, in_block: bool = False) -> None:
        if not self._passage.text and self._passage.field_lines:
            # With nothing to describe, they were the critic's words and no fields.
            self._passage.lines, self._passage.fields = self._passage.field_lines, {}
        if self._passage.text:
            self._finished.append(self._passage)
        self._passage = Passage([], self._kind, self._heading, is_item or in_block)
        self._in_block = in_block

    def _read(self, line: str) -> None:
        heading, bullet = _HEADING.match(line), _BULLET.match(line)
        mark = heading or bullet
        body = line[mark.end() :] if mark else line.strip()
        depth = len(heading[1]) if heading else 0
        awaited, self._awaited = self._awaited, None
        label = _LABEL.match(body)
        if label and self._read_label(label, depth):
            return
        if heading:
            self._read_heading(body.strip("#*_: "), depth)
        elif not (awaited and self._read_value(awaited, body)):
            self._read_text(line, body, is_bullet=bool(bullet))

    def _read_label(self, label: re.Match[str], depth: int) -> bool:
        name, rest = letters_of(label["name"]), (label["rest"] or "").strip()
        kind = next((kind for kind, names in _LISTS.items() if names.fullmatch(name)), None)
        if kind or (name == "recommendation" and label["number"]):
            self._kind, self._heading = kind or "suggestion", None
            if not label["number"]:
                self._list_depth = depth
            self._begin(in_block=bool(label["number"]))
            self._read_inline(rest)
            if rest and not label["number"] and not depth and not _BULLET.match(rest):
                self._kind = None  # "Pro: it is short." labels one paragraph, not all that follow
            return True
        if name in _FIELDS and self._kind == "suggestion" and not label["number"]:
            return self._read_field(name, rest)
        if (_SCORE.fullmatch(name) or _VERDICT.fullmatch(name)) and not label["number"]:
            self._kind = self._heading = None
            self._begin()
            self._scale = label["aside"] if (label["aside"] or "").startswith(("out of", "/")) else ""
            self._awaited = None if rest else name
            return not rest or self._read_value(name, rest)
        return False

    def _read_inline(self, text: str) -> None:
        if bullet := _BULLET.match(text):
            self._passage.is_item = True
            text = text[bullet.end() :]
        if text := text.removesuffix("**") if text.count("**") == 1 else text:
            self._passage.lines.append(text)

    def _read_field(self, name: str, value: str) -> bool:
        if name in self._passage.fields:
            self._begin(in_block=True)
        self._passage.is_item = True
        self._in_block = self._in_block or not self._passage.lines
        if name in ("description", "rationale", "reason"):
            self._passage.fields[name] = ""
            self._read_inline(value)
        elif value:
            self._passage.fields[name] = value.strip("*_`[] ")
            self._passage.field_lines.append(f"{name.title()}: {value}")
        else:
            self._awaited = name
        return True

    def _read_value(self, name: str, value: str) -> bool:
        if name in _FIELDS:
            return self._read_field(name, value)
        value = value.replace("**", "").replace("[", "").replace("]", "").strip("*_` ")
        score, words = leading_score(value + self._scale if value.replace(".", "").isdigit() else value)
        if scored := _SCORE.fullmatch(name):
            if score is not None and not 0 <= score <= 100:
                return False
            if score is not None and (scored[1] or not self._score_is_overall):
                self.score, self._score_is_overall = score, bool(scored[1])
        if len(words.split()) > 4:
            self._read_inline(words if scored else value)
        elif words:
            self.verdict = words
        return True

    def _read_heading(self, title: str, depth: int) -> None:
        if self._kind and self._list_depth and depth > self._list_depth:
            self._begin(in_block=True)
            self._passage.lines.append(title)
            return
        self._kind, self._heading = None, title
        self._begin()
        if len(title.split()) > 6:  # a statement set as a heading
            self._passage.lines.append(title)
            self._after_blank = True

    def _read_text(self, line: str, body: str, *, is_bullet: bool) -> None:
        indent = len(line) - len(line.lstrip())
        nested = self._passage.is_item and self._kind is not None and indent > self._indent
        lines = self._passage.lines
        if self._in_block or nested:
            lines.append(line.strip())
            return
        if not is_bullet and _is_caption(body) and (self._after_blank or body.endswith((":", "**"))):
            names_another_part = body.endswith((":", "**")) and not self._list_depth
            if names_another_part:
                self._kind = None
            if not self._kind:
                self._heading = body.strip("*_: ")
                self._begin()
                self._passage.kind, self._passage.lines = "note", [body]
                self._begin()
                return
        if is_bullet or self._after_blank or (lines and self._is_next_entry(lines[-1], body)):
            self._begin(is_item=is_bullet)
            self._indent = indent
        self._passage.lines.append(body)

    def _is_next_entry(self, above: str, line: str) -> bool:
        """A list with no bullets, as against a paragraph with wrapped lines."""
        if self._passage.is_item or line[:1].islower():
            return False
        return self._kind is not None if above.endswith((".", "!", "?")) else len(above) < 50


def _is_caption(line: str) -> bool:
    bold = line.startswith("**") and line.endswith("**") and line.count("**") == 2
    return len(line) < 60 and len(line.split()) <= 4 and (line.endswith(":") or bold)


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is code. A fence around the review itself is dropped."""
    lines = text.replace("\ufeff", "").strip().splitlines()
    fences = [number for number, line in enumerate(lines) if _FENCE.match(line)]
    wrapper = {fences[0], fences[-1]} if fences and _wraps_review(lines, fences) else set()
    toggles = set(fences) - wrapper
    in_code = False
    for number, line in enumerate(lines):
        if number in toggles:
            in_code = not in_code
        if number not in wrapper:
            yield line, in_code or number in toggles


def _wraps_review(lines: list[str], fences: list[int]) -> bool:
    if lines[fences[0]].strip("`~ \t").lower() not in ("", "markdown", "md", "text"):
        return False
    if fences[0] == 0 and fences[-1] in (0, len(lines) - 1):
        return True
    inside = lines[fences[0] + 1 : fences[1] if len(fences) > 1 else None]
    labels = (_LABEL.match(line.lstrip("# ")) for line in inside)
    names = (letters_of(label["name"]) for label in labels if label)
    return any(pattern.fullmatch(name) for name in names for pattern in _LISTS.values())
