"""Exact checks of figures, identifiers and negation. They can only lower a verdict."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from app.sources.source import Source
from app.sources.units import Unit
from app.text.figures import Figure, figures, is_stated
from app.text.quantities import Quantity
from app.text.sentences import Span

# snake_case, camelCase, a --flag, or a member that is called
IDENTIFIER = re.compile(
    r"(?<![\w-])(?:--[a-z][\w-]+|[A-Za-z]\w{0,60}?(?:_[A-Za-z]|[a-z][A-Z])\w*|(?<=\.)[A-Za-z]\w+(?=\())"
)
_NEGATION = re.compile(r"(?i) not\b(?! only)| never\b|(?<=\bcan)(?:not|['’]t)\b|(?<!\bca|\bwo)n['’]t\b")
_INLINE_CODE = re.compile(r"`[^`]+`")
_SPELT_OUT_UP_TO = 12  # in a language whose number words we cannot read


def stated_figures(units: Sequence[Unit], languages: dict[str, str]) -> list[Figure]:
    found: list[Figure] = []
    for unit in units:
        language = languages[unit.source.id]
        for text in (unit.text, *unit.context):
            found += figures(text, language)
    return found


def missing_figures(
    claim: str, language: str, units: Sequence[Unit], languages: dict[str, str]
) -> list[Figure]:
    """The claim's figures in digits that none of the units gives, even rounded."""
    stated = stated_figures(units, languages)
    # A caption's "in millions" may not hold for a count in the same table.
    unscaled = [figure for unit in units for figure in figures(unit.value, languages[unit.source.id])]
    english = {language, *(languages[unit.source.id] for unit in units)} == {"en"}
    ours = figures(claim, language)
    given = {
        figure.start
        for figure in ours
        if not isinstance(figure, Quantity) and is_stated(figure, stated, loosely=True)
    }  # 1/2/2024 is two figures, and either will do
    missing = []
    for figure in ours:
        if figure.start in given or not any(map(str.isdecimal, claim[figure.start : figure.end])):
            continue
        if isinstance(figure, Quantity):
            signed = [each for each in stated if not isinstance(each, Quantity) or each.low * figure.low >= 0]
            small = not english and figure.low.is_integer() and 0 <= figure.low <= _SPELT_OUT_UP_TO
            if small or is_stated(figure, signed + unscaled * (not figure.unit), loosely=True):
                continue
        missing.append(figure)
    return missing


def may_be_computed(missing: Sequence[Figure], stated: Sequence[Figure]) -> bool:
    """Whether each is one step of arithmetic from two stated figures. One digit is hit by chance."""
    amounts = [figure for figure in stated if isinstance(figure, Quantity)][:20]
    results = [Quantity(0, 0, value, value) for pair in permutations(amounts, 2) for value in _results(*pair)]
    wanted = [replace(figure, unit=None) for figure in missing if isinstance(figure, Quantity)]
    return (
        len(wanted) == len(missing)
        and any(len(f"{figure.low:.0f}".strip("-0")) > 1 for figure in wanted)
        and all(any(figure.admits(result) for result in results) for figure in wanted)
    )


def missing_identifiers(claim: str, sources: Sequence[Source]) -> list[Span]:
    """Those between backticks that no source has."""
    return [
        Span(*name.span())
        for code in _INLINE_CODE.finditer(claim)
        for name in IDENTIFIER.finditer(claim, *code.span())
        if not is_in_sources(name[0], sources)
    ]


def affirmative(claim: str) -> tuple[str, Span] | None:
    """An English claim without its first negation, and the words in which that stood. None if it has none."""
    found = _NEGATION.search(claim)
    if not found:
        return None
    start = claim.rfind(" ", 0, found.start() + 1) + 1
    return claim[: found.start()] + claim[found.end() :], Span(start, found.end())


def is_in_sources(identifier: str, sources: Sequence[Source]) -> bool:
    return any(identifier in source.text or identifier in (source.title or "") for source in sources)


def _results(first: Quantity, second: Quantity) -> Iterator[float]:
    a, b = first.low, second.low
    if first.unit == second.unit and b:
        yield from (a + b, a - b, 100 * a / b, abs(100 * (a - b) / b))
    elif not (first.unit and second.unit):
        yield a * b
