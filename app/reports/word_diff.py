"""The difference between two texts, word by word."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

_CONTEXT_WORDS = 12


class Stretch(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def word_diff(before: str, after: str) -> list[Stretch]:
    """Without its `added` stretches the result is `before`; without the `removed` ones, `after`."""
    stretches: list[Stretch] = []
    for same, old_lines, new_lines in _aligned(before.splitlines(True), after.splitlines(True)):
        stretches += [Stretch("same", old_lines)] if same else _changed(old_lines, new_lines)
    runs = groupby((stretch for stretch in stretches if stretch.text), key=lambda stretch: stretch.kind)
    return [Stretch(kind, "".join(stretch.text for stretch in run)) for kind, run in runs]


def abridged(stretches: list[Stretch]) -> list[Stretch]:
    """Keeps only the unchanged words that stand near a change."""
    shown = []
    for place, stretch in enumerate(stretches):
        words = _words(stretch.text)
        if stretch.kind == "same" and len(words) > 3 * _CONTEXT_WORDS:
            head = words[:_CONTEXT_WORDS] if place else []
            tail = words[-_CONTEXT_WORDS:] if place < len(stretches) - 1 else []
            stretch = Stretch("same", "".join(head) + (" … " if head else "… ") + "".join(tail).lstrip(" "))
        shown.append(stretch)
    return shown


def _changed(before: str, after: str) -> Iterator[Stretch]:
    for same, old, new in _aligned(_words(before), _words(after)):
        if same:
            yield Stretch("same", old)
        else:
            gap = " " if old.startswith(" ") and new.startswith(" ") else ""
            yield Stretch("same", gap)
            yield Stretch("removed", old.removeprefix(gap))
            yield Stretch("added", new.removeprefix(gap))


def _words(text: str) -> list[str]:
    """A word carries the space before it, so that a space alone never splits one change into two."""
    return re.findall(r" ?\S+|\s", text)


def _aligned(old: list[str], new: list[str]) -> Iterator[tuple[bool, str, str]]:
    # Numbers, because rapidfuzz would compare the hashes of strings.
    numbers: dict[str, int] = {}
    left, right = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (old, new))
    for same, run in groupby(Levenshtein.opcodes(left, right), key=lambda step: step.tag == "equal"):
        steps = list(run)
        first, last = steps[0], steps[-1]
        yield (
            same,
            "".join(old[first.src_start : last.src_end]),
            "".join(new[first.dest_start : last.dest_end]),
        )
