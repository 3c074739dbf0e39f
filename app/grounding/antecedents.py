"""Finds the rows of a table that "It costs $29" cannot be about, given the sentence before it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from app.grounding.hypotheses import Hypothesis
from app.sources.units import Unit
from app.text.terms import keys_of

_OPENS_WITH_PRONOUN = re.compile(r"(?:It|Its|They|Their|Both|He|His|She|Her)\b")


def in_other_rows(hypothesis: Hypothesis, units: Sequence[Unit]) -> list[bool]:
    """For each unit, whether the claim's pronoun stands for another row or record of the same table."""
    claim, language, context = hypothesis
    if not _OPENS_WITH_PRONOUN.match(claim):
        return [False] * len(units)
    tables: dict[object, dict[str, set[str]]] = defaultdict(dict)
    for unit in filter(_has_row, units):
        tables[_table(unit)][unit.context[-1]] = keys_of(unit.context[-1], language)
    others, own = set(), keys_of(claim, language)
    for table, rows in tables.items():
        shared = set.intersection(*rows.values())
        labels = {row: keys - shared for row, keys in rows.items() if keys != shared}
        for text in (claim, *context):
            said = keys_of(text, language)
            named = {row for row, keys in labels.items() if keys <= said}
            if named and text != claim:
                others |= {(table, row) for row in labels.keys() - named if own.isdisjoint(labels[row])}
            if named or not _OPENS_WITH_PRONOUN.match(text):
                break
    return [_has_row(unit) and (_table(unit), unit.context[-1]) in others for unit in units]


def _has_row(unit: Unit) -> bool:
    return unit.kind == "field" and bool(unit.context)


def _table(unit: Unit) -> object:
    return unit.source.id, unit.above, unit.context[:-1]
