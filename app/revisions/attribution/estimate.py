"""How likely each change is to answer each point, by the local judges."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from string import punctuation

import numpy as np

from app.judges.classifier import Features, classifier
from app.judges.encoder import Floats
from app.judges.panel import Judges
from app.judges.roles import ASKING, plain
from app.revisions.changes.alignment import alike_pairs, equal_pairs, filled, gaps, likeness
from app.revisions.critiques.findings import ReviewFinding
from app.revisions.schemas import Change
from app.text.quantities import quantities
from app.text.sentences import sentences
from app.text.words import terms, words

Estimates = dict[tuple[int, int], float]  # by the places of the change and of the point

_MOST_SENTENCES, _MOST_QUOTATIONS = 6, 10
_CANDIDATES = 3  # changes for a point, and points for a change
WORTH_ASKING = 0.2
_PARAPHRASE, _SURE, _RUNNER_UP = 0.8, 0.8, 0.1
_QUOTATION = re.compile(r'["“`]([^"“”`]{1,80})["”`]')
_ABOUT, _DESCRIBES_MOVE = 0.3, 0.45  # similarities


@dataclass(frozen=True)
class _ChangeSide:
    """The text that went, or that came."""

    sentences: list[str]
    vectors: Floats  # of each sentence, and last of the words that the other side lacks
    own_terms: set[str]
    own_amounts: set[float]


def _sides(changes: Sequence[Change], judges: Judges) -> list[tuple[_ChangeSide, _ChangeSide]]:
    pairs = [pair for each in changes for pair in ((each.before, each.after), (each.after, each.before))]
    parts = [[plain(part) for part in sentences(text[:4_000])[:_MOST_SENTENCES]] for text, _ in pairs]
    texts = [[*own, plain(_own_words(*pair))] if own else [] for own, pair in zip(parts, pairs, strict=True)]
    vectors = judges.embed([text for own in texts for text in own])
    ends = np.cumsum([len(own) for own in texts])
    sides = [
        _ChangeSide(own, rows, set(terms(text)) - set(terms(other)), _amounts(text) - _amounts(other))
        for own, rows, (text, other) in zip(parts, np.split(vectors, ends[:-1]), pairs, strict=True)
    ]
    return list(zip(sides[::2], sides[1::2], strict=True))


def _own_words(text: str, other: str) -> str:
    said = text.split()
    kept = {place for _, place in equal_pairs(other.split(), said)}
    return " ".join(word for place, word in enumerate(said) if place not in kept)


def _amounts(text: str) -> set[float]:
    return {amount.low for amount in quantities(text[:4_000])}


class LinkFeatures:
    def __init__(self, changes: Sequence[Change], points: Sequence[ReviewFinding], judges: Judges) -> None:
        self._changes, self._points, self._judges = changes, points, judges
        self._sides = _sides(changes, judges)
        vectors = np.stack([point.vector for point in points])
        self._fit = np.stack(
            [
                np.einsum("sd,pd->sp", np.vstack([old.vectors, new.vectors]), vectors).max(axis=0)
                for old, new in self._sides
            ]
        )

    def shortlist(self) -> list[tuple[int, int]]:
        by_point = np.argsort(-self._fit, axis=0, kind="stable")[:_CANDIDATES]
        by_change = np.argsort(-self._fit, axis=1, kind="stable")[:, :_CANDIDATES]
        pairs = {(int(change), point) for row in by_point for point, change in enumerate(row)}
        pairs |= {(change, int(point)) for change, row in enumerate(by_change) for point in row}
        return sorted(pairs)

    def features(self, row: int, column: int) -> Features:
        (old, new), point, fit = self._sides[row], self._points[column], float(self._fit[row, column])
        went, came = (self._closeness(side, point) for side in (old, new))
        is_deletion, is_reworded = not new.sentences, bool(old.sentences and new.sentences)
        wanted, section = _amounts(point.gist.text), point.earlier and point.earlier.section
        alike = (
            float(np.einsum("ad,bd->ab", new.vectors[:-1], old.vectors[:-1]).max(axis=1).min())
            if is_reworded
            else 0.6
        )
        return {
            "fit": fit,
            "behind other changes": float(self._fit[:, column].max()) - fit,
            "behind other points": float(self._fit[row].max()) - fit,
            "new words": came[1],
            "old words": went[1],
            "gain": came[0] - went[0] if is_reworded else 0,
            "alike": alike,
            "new terms": math.log1p(min(8, len(new.own_terms))),
            "asked terms": math.log1p(len(new.own_terms & point.terms)),
            "faulted terms": math.log1p(len(old.own_terms & point.terms)),
            "asked amount": bool(wanted & new.own_amounts),
            "other amount": bool(wanted and new.own_amounts and not wanted & new.own_amounts),
            "new amount": bool(new.own_amounts),
            "same section": bool(section and section == self._changes[row].section),
            "other section": bool(section and section != self._changes[row].section),
            "deletion": is_deletion,
            "asked deletion": is_deletion * point.chance("remove"),
            "unasked addition": bool(new.own_terms) * point.chance("remove"),
            "keeps": point.chance("keep"),
        }

    @staticmethod
    def _closeness(side: _ChangeSide, point: ReviewFinding) -> tuple[float, float]:
        """The point's similarity to the side's nearest sentence, and to its own words."""
        if not side.sentences:
            return 0, 0
        table = np.einsum("ad,bd->ab", side.vectors, np.stack([each.vector for each in point.sentences]))
        return float(table[:-1].max()), float(table[-1].max())

    def inference_features(self, pairs: Sequence[tuple[int, int]]) -> list[Features]:
        """Whether the new text does what the point asks, and whether it only says what the old one said."""
        written = [(row, column) for row, column in pairs if self._sides[row][1].sentences]
        reworded = sorted({row for row, _ in written if self._sides[row][0].sentences})
        said = [[" ".join(side.sentences)[:400] for side in sides] for sides in self._sides]
        found = self._judges.entailment(
            [(said[row][1], self._points[column].gist.text) for row, column in written]
            + [(said[row][0], said[row][1]) for row in reworded]
        )
        follows = dict(zip(written, found, strict=False))
        repeats = dict(zip(reworded, found[len(written) :], strict=True))
        rows: list[Features] = []
        for row, column in pairs:
            asks = self._points[column].gist.chance(*ASKING)
            entailed, _, contradicted = follows.get((row, column), (0, 1, 0))
            rows.append(
                {
                    "does as asked": asks * entailed,
                    "does otherwise": asks * contradicted,
                    "still at fault": (1 - asks) * entailed,
                    "no longer at fault": (1 - asks) * contradicted,
                    "says the same": repeats[row].entailment if row in repeats else 0,
                }
            )
        return rows


def estimates(changes: Sequence[Change], points: Sequence[ReviewFinding], judges: Judges) -> Estimates:
    """The probability for each pair that may be a link. No change may be one of spacing alone."""
    parts = [
        (row, part)
        for row, each in enumerate(changes)
        if each.type != "restructure"
        for part in by_sentence(each)
    ]
    found: Estimates = {}
    for (at, column), chance in _chances([part for _, part in parts], points, judges).items():
        found[parts[at][0], column] = max(chance, found.get((parts[at][0], column), 0))
    return (
        found | _moves(changes, points, judges) | _as_dictated(changes, points) | _as_quoted(changes, points)
    )


def by_sentence(change: Change) -> list[Change]:
    """A change's parts: each reworded sentence, and what came or went between them."""
    old, new = (sentences(text) for text in (change.before, change.after))
    if not old or not new or len(old) + len(new) > 2 * _MOST_SENTENCES:
        return [change]
    pairs = alike_pairs(len(old), len(new), lambda i, j: likeness(old[i], new[j]) - 0.5)
    pairs = filled(
        pairs,
        len(old),
        len(new),
        lambda gone, come: [(at, at) for at in range(len(gone) * (len(gone) == len(come)))],
    )
    parts = [(old[i], new[j]) for i, j in pairs]
    parts += [
        (" ".join(old[gone.start : gone.stop]), " ".join(new[come.start : come.stop]))
        for gone, come in gaps(pairs, len(old), len(new))
    ]
    return [
        change.model_copy(update={"before": before, "after": after})
        for before, after in parts
        if before != after
    ]


def _chances(changes: Sequence[Change], points: Sequence[ReviewFinding], judges: Judges) -> Estimates:
    if not changes:
        return {}
    comparison = LinkFeatures(changes, points, judges)
    pairs = comparison.shortlist()
    rows = {pair: comparison.features(*pair) for pair in pairs}
    first = dict(zip(pairs, classifier("links").chances(list(rows.values())), strict=True))
    likely = sorted(
        (pair for pair in pairs if first[pair]["yes"] >= WORTH_ASKING), key=lambda pair: -first[pair]["yes"]
    )
    # The surest need entailment least.
    asked = likely[-(10 + len(points) // 10) :]
    inferred = comparison.inference_features(asked)
    second = classifier("answers").chances(
        [{**rows[pair], **more} for pair, more in zip(asked, inferred, strict=True)]
    )
    found = {pair: chance["yes"] for pair, chance in (first | dict(zip(asked, second, strict=True))).items()}
    for (row, column), more in zip(asked, inferred, strict=True):
        change, point = changes[row], points[column]
        is_rewording = more["says the same"] > _PARAPHRASE and not _is_about_wording(change, point)
        lacks_amount = (
            any(each.unit for each in quantities(point.gist.text)) and not rows[row, column]["new amount"]
        )
        if not change.after.strip():
            is_ruled_out = rows[row, column]["fit"] < _ABOUT
        else:
            is_ruled_out = is_rewording or (
                lacks_amount and point.gist.chance(*ASKING) - more["does as asked"] > 0.5
            )
        if is_ruled_out:
            found[row, column] = 0
    best = {row: chance for (row, _), chance in sorted(found.items(), key=lambda item: item[1])}
    # One sentence seldom answers two points.
    return {
        pair: chance for pair, chance in found.items() if chance >= min(_SURE, best[pair[0]] - _RUNNER_UP)
    }


def _is_about_wording(change: Change, point: ReviewFinding) -> bool:
    """Whether a change that says nothing new may still answer: it shortens, or alters quoted words."""
    quoted = {word for found in _QUOTATION.findall(point.text) for word in words(found)}
    altered = set(words(change.before)) ^ set(words(change.after))
    return len(change.after) < 0.75 * len(change.before) or bool(quoted & altered)


def _moves(changes: Sequence[Change], points: Sequence[ReviewFinding], judges: Judges) -> Estimates:
    """Moved text says what it said before. Its point is nearer to "Move it" than to the text's name alone."""
    found: Estimates = {}
    for row, change in enumerate(changes):
        if change.type == "restructure":
            name = plain(change.after.strip("#\r\n ").partition("\n")[0])
            probes = judges.embed([f"Move “{name}”.", f"Remove “{name}”.", f"“{name}”"])
            for column, point in enumerate(points):
                move, *others = probes @ point.gist.vector
                if move >= max(_DESCRIBES_MOVE, *others):
                    found[row, column] = 0.8
    return found


def _as_dictated(changes: Sequence[Change], points: Sequence[ReviewFinding]) -> Estimates:
    """A change that writes a critic's own replacement answers it for certain."""
    found: Estimates = {}
    for column, point in enumerate(points):
        for said in point.earlier.statements if point.earlier else ():
            if said.replacement is not None and said.quote:
                edit = _edit(said.quote, said.replacement)
                found |= {
                    (row, column): 1
                    for row, change in enumerate(changes)
                    if any(edit) and _edit(change.before, change.after) == edit
                }
    return found


def _as_quoted(changes: Sequence[Change], points: Sequence[ReviewFinding]) -> Estimates:
    """So does one that replaces one of the point's quotations with its neighbour, as for a typo."""
    sides = [(_spaced(change.before), _spaced(change.after)) for change in changes]
    found: Estimates = {}
    for column, point in enumerate(points):
        for text in point.earlier.wordings if point.earlier and point.chance("keep") < 0.5 else ():
            quotations = [_spaced(each) for each in _QUOTATION.findall(text)[:_MOST_QUOTATIONS]]
            for wrong, right in (*pairwise(quotations), *pairwise(reversed(quotations))):
                found |= {
                    (row, column): 1
                    for row, (old, new) in enumerate(sides)
                    if wrong in old and right not in old and right in new and wrong not in new
                }
    return found


def _spaced(text: str) -> str:
    """Its words between spaces, so that a search for them matches whole words only."""
    return f" {' '.join(word.strip(punctuation) for word in text.split())} "


def _edit(before: str, after: str) -> tuple[list[str], list[str]]:
    return words(_own_words(before, after)), words(_own_words(after, before))
