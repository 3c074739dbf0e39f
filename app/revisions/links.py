"""Which changes of a rewrite answer which points. An estimate, which prefers a missed link to a false one."""

import math
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from app.revisions.aims import Aim
from app.revisions.bearing import bearings, closeness
from app.revisions.case import Case
from app.revisions.changes.log import is_spacing
from app.revisions.evidence import BY_RULE, PLENTY, Found, Likeness, evidence
from app.revisions.outline import Outline
from app.revisions.schemas import Change
from app.run import Run
from app.text.sentences import sentences
from app.text.words import terms

# For each change, the points that it answers, each with the strength of the evidence.
Links = dict[int, dict[str, float]]

_MOST_CHANGES = 400
_SAMPLE = 120  # sentences of the draft
_RUNNER_UP = 0.12  # how far a link may lie behind the best of its change, and of its point


def links_between(case: Case, changes: list[Change], new: Outline, run: Run) -> Links:
    worded = [index for index, change in enumerate(changes) if not is_spacing(change)]
    if not worded or not case.requests:
        return {}
    if len(worded) > _MOST_CHANGES:
        detail = (
            f"Of {len(worded):,} changes, only the {_MOST_CHANGES} largest were compared with the points."
        )
        run.warn("budget_spent", detail, "/revised_draft")
        worded = sorted(worded, key=lambda at: -len(changes[at].before + changes[at].after))[:_MOST_CHANGES]
    table = _table(case, [changes[index] for index in worded], new, run)
    # The more pairs there are, the likelier that one looks right by chance.
    enough = float(np.interp(math.log(table.size), [math.log(12), math.log(120)], [0.3, BY_RULE]))
    best = np.maximum(table.max(axis=0)[None, :], table.max(axis=1)[:, None])
    linked = table >= np.clip(best - _RUNNER_UP, enough, PLENTY)
    for column, point in enumerate(case.requests):
        # A point keeps its best change, and the caller's word that it was applied needs less evidence.
        row = int(table[:, column].argmax())
        is_vouched = case.is_ordered(point.id) and not case.defends_draft(point, case.conflicts)
        linked[row, column] |= table[row, column] >= (
            max(0.27, enough - 0.15) if is_vouched else enough + 0.15
        )
    ids = [point.id for point in case.requests]
    return {
        index: {ids[column]: table[row, column] for column in np.flatnonzero(linked[row])}
        for row, index in enumerate(worded)
    }


def _table(case: Case, changes: list[Change], new: Outline, run: Run) -> NDArray[np.float64]:
    old = case.outline
    said = [
        sentence
        for block in old.blocks
        if not block.is_heading
        for sentence in sentences(block.span.of(old.text))
    ]
    # A word that stands all over the draft tells little about which point a change answers.
    counts = Counter(term for sentence in said for term in set(terms(sentence)))
    rarity = {term: 1 / (1 + math.log(count)) for term, count in counts.items()}
    aims = list(case.aims.values())
    likenesses = _likenesses(aims, said, run)
    rows = bearings(run.judges, aims, [(change.before, change.after) for change in changes])
    found = (Found.of(change, old, new) for change in changes)
    return np.array(
        [
            [evidence(each, *facts, rarity) for facts in zip(aims, likenesses, row, strict=True)]
            for each, row in zip(found, rows, strict=True)
        ],
        dtype=float,
    )


def _likenesses(aims: list[Aim], said: list[str], run: Run) -> list[Likeness]:
    sample = said[:: math.ceil(len(said) / _SAMPLE) or 1] or [""]
    close = closeness(run.judges, [aim.wordings for aim in aims], sample)
    usual = np.quantile(close, 0.75, axis=0) if len(sample) >= 25 else np.zeros(len(aims))
    return [Likeness(float(level), float(most)) for level, most in zip(usual, close.max(axis=0), strict=True)]
