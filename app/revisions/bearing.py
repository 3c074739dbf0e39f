"""How far a change of text bears on a point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.judges.encoder import Floats
from app.judges.panel import Judges
from app.revisions.aims import Aim
from app.revisions.changes.alignment import equal_pairs
from app.text.sentences import sentences
from app.text.words import terms

_MOST_SENTENCES = 12


class Bearing(NamedTuple):
    before: float  # the similarity of the point to the text that went
    after: float  # to the text that came
    added: float  # to the new words alone
    gone_terms: set[str]  # the terms of its subject that went
    new_terms: set[str]  # those that came
    old_terms: set[str]  # those that stood there, whether they went or not


def bearings(judges: Judges, aims: Sequence[Aim], changes: Sequence[tuple[str, str]]) -> list[list[Bearing]]:
    """For each (before, after), its bearing on each point."""
    texts = [text for before, after in changes for text in (before, after, _added_words(before, after))]
    close = closeness(judges, [aim.wordings for aim in aims], texts).tolist()
    subjects = [aim.subject for aim in aims]
    rows = []
    for index, (before, after) in enumerate(changes):
        old, new = set(terms(before)), set(terms(after))
        gone, come = old - new, new - old
        columns = zip(*close[3 * index : 3 * index + 3], subjects, strict=True)
        rows.append([Bearing(a, b, c, gone & own, come & own, old & own) for a, b, c, own in columns])
    return rows


def closeness(judges: Judges, groups: Sequence[Sequence[str]], texts: Sequence[str]) -> Floats:
    """For each text and each group of wordings, the similarity of the two sentences that are most alike."""
    table = np.zeros((len(texts), len(groups)), dtype=np.float32)
    parts = [sentences(text[:4_000])[:_MOST_SENTENCES] for text in texts]
    distinct = list(dict.fromkeys(part for group in (*groups, *parts) for part in group))
    if not groups or not distinct:
        return table
    vectors = dict(zip(distinct, judges.embed(distinct), strict=True))
    columns = np.stack([vectors[wording] for group in groups for wording in group])
    starts = np.cumsum([0, *map(len, groups)])[:-1]
    for row, group in enumerate(parts):
        if group:
            best = (np.stack([vectors[part] for part in group]) @ columns.T).max(axis=0)
            table[row] = np.maximum.reduceat(best, starts)
    return table


def _added_words(before: str, after: str) -> str:
    if not before.strip():
        return after
    words = after.split()
    kept = {place for _, place in equal_pairs(before.split(), words)}
    return " ".join(word for place, word in enumerate(words) if place not in kept)
