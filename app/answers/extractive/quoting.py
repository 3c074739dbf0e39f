"""Sets a unit out as a claim, with the labels that it needs and without a changed word."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile
from textwrap import dedent

from app.answers.context import Query
from app.grounding.checker import Finding, SourceQuote
from app.grounding.index import Index
from app.sources.units import Unit
from app.text.escape import escape_around_code, one_line
from app.text.terms import keys_of

_LONGEST_LIST = 120  # words
_LONGEST_LABEL = 12  # words; a longer one is a sentence that leads in, and is shown only for the query's sake
_FINISHED = re.compile(r"""[.!?:。！？؟।]["'”’»」』)\]*]{0,3}$""")
_GAP = re.compile(r"\s*(?:\.\.\.|…)")
_LETTERED = re.compile(r"\((?:[a-z]|[ivx]{2,4})\) ")
_LEAD_IN_REACH = 3  # units


def quotation(unit: Unit, query: Query, index: Index, said: str = "") -> Finding:
    """The unit as a claim. Labels that `said` has given are not repeated."""
    labels = [label for label in _labels(unit, query, index) if _bare(label) not in said]
    text = one_line(unit.text)
    if unit.kind == "code":
        text = text if "`" in text else f"`{text}`"
    elif unit.kind == "sentence":
        closes = "…" * bool(not _FINISHED.search(text) and _GAP.match(unit.source.text, unit.end))
        before = unit.source.text[: unit.start].rstrip()
        opens = "…" * (text[0].islower() and (before or closes).endswith(("...", "…")))
        if opens or not _FINISHED.search(text) or labels == [unit.source.title]:
            text = f"“{opens}{text}{closes}”"
    if labels:
        joint = " " if labels[-1].endswith(("?", "？")) else ", " if unit.kind == "field" else ": "
        text = ", ".join(map(_bare, labels)) + joint + text
    if not _FINISHED.search(text) and not text.endswith("”"):
        text += "."
    headings = [span for span in unit.above if one_line(span.of(unit.source.text)) in labels]
    header = unit.above[-1:] if unit.kind == "field" else ()
    return _claim(
        text, [unit_quote(unit), *(SourceQuote(unit.source, *span) for span in (*header, *headings))]
    )


def unit_quote(unit: Unit) -> SourceQuote:
    return SourceQuote(unit.source, unit.start, unit.end)


def length(pieces: Sequence[str | Finding]) -> int:
    """In words."""
    return sum(len((piece if isinstance(piece, str) else piece.text).split()) for piece in pieces)


def entries_under(place: int, index: Index) -> list[list[Unit]]:
    """The items and blocks of code that the unit leads in to, each as its units."""
    lead_in, source = index.units[place], index.units[place].source
    following = takewhile(lambda unit: unit.source is source, index.units[place + 1 : place + 200])
    belongs = is_clause if _is_entry(lead_in) else _is_entry
    needs_no_block = "`" in lead_in.text and lead_in.text.endswith(".")  # it gives the code itself
    under = takewhile(
        lambda unit: (
            belongs(unit) and (not needs_no_block if unit.kind == "code" else _is_under(unit, lead_in))
        ),
        following,
    )
    return [list(entry) for _, entry in groupby(under, lambda unit: unit.group)]


def announced_by(place: int, index: Index) -> list[Unit]:
    """The sentence that follows a sentence which ends in a colon, if there is one."""
    unit, following = index.units[place], index.units[place + 1 : place + 2]
    announces = unit.kind == "sentence" and unit.text.endswith(":")
    return [
        each for each in following if announces and each.source is unit.source and each.kind == "sentence"
    ]


def lead_in_of(place: int, index: Index) -> int | None:
    """The place of the unit that leads in to the list or code which this unit is part of, or announces."""
    units = index.units
    if _is_entry(units[place]) and not entries_under(place, index):
        alike = is_clause if is_clause(units[place]) else _is_entry
        earlier = (at for at in range(place - 1, max(-1, place - 200), -1) if not alike(units[at]))
        found = next(earlier, None)
        listed = (
            [unit for entry in entries_under(found, index) for unit in entry] if found is not None else []
        )
        return found if any(unit is units[place] for unit in listed) else None
    near = range(place, min(len(units), place + _LEAD_IN_REACH))
    joined = takewhile(
        lambda at: units[at].group == units[place].group or _is_under(units[at], units[place]), near
    )
    return next(
        (at for at in joined if units[at].source is units[place].source and entries_under(at, index)), None
    )


def listing(lead_in: Finding, entries: list[list[Unit]]) -> list[str | Finding]:
    """The list under its lead-in, with a marker on each item."""
    pieces: list[str | Finding] = [lead_in]
    words, gap = 0, "\n\n"
    for entry in entries:
        first, last = entry[0], entry[-1]
        words += sum(len(unit.text.split()) for unit in entry)
        if words > _LONGEST_LIST:
            return [*pieces, "\n\nThe rest is in the source."]
        if first.kind == "code":
            pieces.append(f"\n\n{_fenced(first, last)}")  # a marker after a fence would keep it from closing
        else:
            text = one_line(" ".join(unit.text for unit in entry))
            pieces += [gap + _bullet(first), _claim(text, [unit_quote(unit) for unit in entry])]
        gap = "\n\n" if first.kind == "code" else "\n"
    return pieces


def _labels(unit: Unit, query: Query, index: Index) -> list[str]:
    """Of what stands above it, the nearest, and what has a figure or a word of the query that it lacks."""
    language = index.languages[unit.source.id]
    own, asked = keys_of(unit.text, language), keys_of(query.text, query.language)
    opening = [one_line(span.of(unit.source.text)) for span in unit.above[:1] if span.start < 4]
    shown: list[str] = []
    for label in reversed(unit.context):
        new = keys_of(label, language) - own
        if label == unit.source.title or (label in opening and unit.kind != "item"):
            needed = 2 * len(new & asked) >= len(asked) > 0
        else:
            short = len(label.split()) <= _LONGEST_LABEL
            tells_apart = label == unit.context[-1] or bool(re.search(r"\d", label))
            needed = bool(new & asked) or (bool(new) and tells_apart and (short or unit.kind == "field"))
        if needed:
            shown.insert(0, label)
            own |= new
    return shown


def _bare(label: str) -> str:
    return one_line(label).rstrip(".:")


def _claim(text: str, quotes: list[SourceQuote]) -> Finding:
    return Finding(escape_around_code(text), "supported", "quote", 1.0, (quotes[0].source,), tuple(quotes))


def _is_entry(unit: Unit) -> bool:
    """The sentences of a long item count too."""
    if unit.kind != "sentence":
        return unit.kind in ("item", "code")
    return bool(_marker(unit.source.text, unit.group)) or is_clause(unit)


def is_clause(unit: Unit) -> bool:
    """True for the (a), (b) and (c) of a contract."""
    return unit.kind == "sentence" and bool(_LETTERED.match(unit.source.text, unit.group))


def _is_under(unit: Unit, label: Unit) -> bool:
    """Whether the label is one of its headings, or else asks or announces what follows it."""
    return label.text.endswith(("?", "？", ":")) or any(span.start == label.start for span in unit.above)


def _marker(text: str, start: int) -> re.Match[str] | None:
    return re.search(r"(?:^|\n) *(?:(\d+)[.)]|[-*+•▪◦‣–]) +\Z", text[max(0, start - 16) : start])


def _bullet(item: Unit) -> str:
    marker = _marker(item.source.text, item.start)
    return f"{marker[1]}. " if marker and marker[1] else "- "


def _fenced(first: Unit, last: Unit) -> str:
    text = first.source.text
    code = dedent(text[text.rfind("\n", 0, first.start) + 1 : last.end])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"
