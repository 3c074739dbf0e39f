"""Which findings repeat or oppose one another, by the local judges.

Embeddings shortlist the pairs and give a first estimate. Entailment, which costs far more, is asked
only about those that are likeliest to be opposed.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.judges.classifier import Chances, Features, classifier
from app.judges.encoder import Floats
from app.judges.panel import Judges
from app.judges.roles import ASKING, FAULTING, word_features
from app.revisions.critiques.findings import ReviewFinding
from app.text.quantities import quantities

_NEIGHBOURS = 4
_LEAST_SIMILARITY = 0
_ALIKE = 0.8
_SAME_CRITIC = 0.7  # the similarity from which one critic may have said a thing twice
WORTH_ASKING = 0.08
_LEAST_ASKED, _MOST_TWINS = 5, 20  # pairs that are put to entailment
# A repeat in other words seldom gets a high probability among many findings, where few pairs are repeats.
_SAME, _SAME_AMONG_MANY = 0.5, 0.3
_OPPOSED, _WHOLE_WORK = 0.3, 0.6


class Pair(NamedTuple):
    a: int
    b: int
    chance: float | None  # None if a language model found it


class Relations(NamedTuple):
    """Pairs of places in a list of findings, the surest first."""

    same: list[Pair]
    opposed: list[Pair]
    unchecked: int = 0  # pairs that may be opposed, and were not put to entailment


class PairFeatures:
    """`draft` holds the embeddings of some of the draft's sentences."""

    def __init__(self, findings: Sequence[ReviewFinding], draft: Floats) -> None:
        self._findings = findings
        # Among many findings, what stands out counts; between two, only their plain similarity can.
        self._crowd = min(1, math.log2(max(2, len(findings)) / 2) / 2)
        vectors = np.stack([finding.vector for finding in findings])
        self._plain = np.einsum("ad,bd->ab", vectors, vectors)
        vectors, draft = _centred(vectors), _centred(draft)
        focus = np.exp(12 * np.einsum("fd,sd->fs", vectors, draft))
        self._focus = focus / (focus.sum(axis=1, keepdims=True) + 1)
        # Findings in different words come closer through the sentences that both are about.
        placed = _of_length_one(vectors + np.einsum("fs,sd->fd", self._focus, draft) / 2)
        self._placed = np.einsum("ad,bd->ab", placed, placed)
        self._shares = _shares(self._placed, findings)
        sentences = [np.stack([each.vector for each in finding.sentences]) for finding in findings]
        centred = np.split(_centred(np.vstack(sentences)), np.cumsum([len(own) for own in sentences[:-1]]))
        self._by_sentence = _of_length_one(np.stack([own.mean(axis=0) for own in centred]))

    def shortlist(self) -> list[tuple[int, int]]:
        pairs = set()
        for a, row in enumerate(self._placed):
            nearest = (int(b) for b in np.argsort(-row, kind="stable")[:60] if row[b] >= _LEAST_SIMILARITY)
            rivals = [b for b in nearest if self._is_comparable(a, b)]
            pairs |= {(min(a, b), max(a, b)) for b in rivals[:_NEIGHBOURS]}
            pairs |= {(min(a, b), max(a, b)) for b in rivals[:20] if self.are_alike(a, b)}
        return sorted(pairs)

    def are_alike(self, a: int, b: int) -> bool:
        return bool(self._plain[a, b] >= _ALIKE)

    def _is_comparable(self, a: int, b: int) -> bool:
        ours, theirs = self._findings[a], self._findings[b]
        if a == b or (ours.earlier and theirs.earlier):
            return False
        return _author(ours) != _author(theirs) or bool(self._plain[a, b] >= _SAME_CRITIC)

    def features(self, a: int, b: int) -> Features:
        ours, theirs = self._findings[a], self._findings[b]
        amounts = [{(each.low, each.unit) for each in quantities(side.gist.text)} for side in (ours, theirs)]
        are_rivals = all(amounts) and amounts[0].isdisjoint(amounts[1])
        nearest = max(float(x.vector @ y.vector) for x in ours.sentences for y in theirs.sentences)
        among_many = {
            "nearest sentences": nearest,
            "whole": float(self._plain[a, b]),
            "placed": float(self._placed[a, b]),
            "mean sentences": float(self._by_sentence[a] @ self._by_sentence[b]),
            "mutual share": math.sqrt(self._shares[a, b] * self._shares[b, a]),
            "same place": math.sqrt(float(self._focus[a] @ self._focus[b])) / 3,
        }
        among_few = {
            "similarity": float(self._plain[a, b]),
            "shared terms": len(ours.terms & theirs.terms)
            / max(1, min(len(ours.terms), len(theirs.terms)))
            / 3,
            "own terms": math.log1p(min(len(ours.terms - theirs.terms), len(theirs.terms - ours.terms))) / 3,
        }

        def across(first: Sequence[str], second: Sequence[str]) -> float:
            return max(
                ours.chance(*first) * theirs.chance(*second), theirs.chance(*first) * ours.chance(*second)
            )

        # Nor need two findings in nearly the same words stand out: there may be many such.
        crowd = 0 if self.are_alike(a, b) else self._crowd
        return {
            **{name: 3 * value * crowd for name, value in among_many.items()},
            **{name: 3 * value * (1 - crowd) for name, value in among_few.items()},
            "crowd": 3 * crowd,
            "gists": float(ours.gist.vector @ theirs.gist.vector),
            "other sections": bool(ours.section and theirs.section and ours.section != theirs.section),
            "other amounts": are_rivals,
            "other amounts for one thing": 3 * are_rivals * max(0, nearest - 0.3),
            "praise and request": ours.is_request != theirs.is_request,
            "keep and change": across(["keep", "strength"], ["suggestion", "remove", *FAULTING]),
            "add and remove": across(["remove"], ["suggestion", "keep"]),
            "both ask": across(ASKING, ASKING),
            "both fault": across(FAULTING, FAULTING),
        }


def _shares(similarities: Floats, findings: Sequence[ReviewFinding]) -> Floats:
    """For each row, a softmax over each critic's findings and "none of them": a critic says a thing once."""
    by_author = defaultdict(list)
    for at, finding in enumerate(findings):
        by_author[_author(finding)].append(at)
    odds: Floats = np.exp(8 * (similarities - 0.2))
    np.fill_diagonal(odds, 0)
    for own in by_author.values():
        odds[:, own] /= 1 + odds[:, own].sum(axis=1, keepdims=True)
    return odds


def _centred(vectors: Floats) -> Floats:
    """Less most of what they share, which is the draft's topic. A few say little about what that is."""
    return _of_length_one(vectors - 0.8 * vectors.sum(axis=0) / (len(vectors) + 2))


def _of_length_one(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), dtype=np.float32)


def _author(finding: ReviewFinding) -> str | None:
    """Earlier rounds count as one more critic."""
    return None if finding.earlier else finding.critic


def inference_features(
    pairs: Sequence[tuple[ReviewFinding, ReviewFinding]], judges: Judges
) -> list[Features]:
    """Only a contradiction that holds both ways is one, so the way back is asked only after a first."""
    gists = [sorted((a.gist.text, b.gist.text), key=lambda text: (-len(text), text)) for a, b in pairs]
    forth = judges.entailment([(long, short) for long, short in gists])
    doubted = [at for at, found in enumerate(forth) if found.contradiction > 0.3]
    back = dict(
        zip(doubted, judges.entailment([(gists[at][1], gists[at][0]) for at in doubted]), strict=True)
    )
    rows: list[Features] = []
    for at, (found, (a, b)) in enumerate(zip(forth, pairs, strict=True)):
        mutual = min(found.contradiction, back.get(at, found).contradiction)
        rows.append(
            {
                "entailment": found.entailment,
                "contradiction": found.contradiction,
                "mutual contradiction": mutual,
                # The judge also calls sentences about different things a contradiction.
                "contradiction on one matter": 3 * mutual * min(0.6, float(a.vector @ b.vector)),
            }
        )
    return rows


def doubt(features: Features, first: Chances) -> float:
    """How much entailment may add to a first estimate. Among many findings it helps only with conflicts."""
    return first["opposed"] + (1 - features["crowd"] / 3) * min(first["same"], 1 - first["same"]) / 2


def relations(findings: Sequence[ReviewFinding], draft: Floats, judges: Judges) -> Relations:
    comparison = PairFeatures(findings, draft)
    pairs = comparison.shortlist()
    rows = [comparison.features(a, b) for a, b in pairs]
    chances = classifier("pairs").chances(rows)
    doubts = list(map(doubt, rows, chances))
    # Only entailment tells nearly the same words from their opposite. One twin for each finding joins them.
    twins = [*{b: at for at, (a, b) in enumerate(pairs) if comparison.are_alike(a, b)}.values()][:_MOST_TWINS]
    doubtful = sorted(
        (at for at, each in enumerate(doubts) if each >= WORTH_ASKING and at not in twins),
        key=lambda at: (comparison.are_alike(*pairs[at]), -doubts[at]),
    )
    budget = _LEAST_ASKED + len(findings) // 10
    asked = twins + doubtful[:budget]
    inferred = inference_features([(findings[pairs[at][0]], findings[pairs[at][1]]) for at in asked], judges)
    second_look = classifier("opposed").chances(
        [{**rows[at], **more} for at, more in zip(asked, inferred, strict=True)]
    )
    judged = dict(zip(asked, second_look, strict=True))
    same, opposed = [], _opposed_on_the_whole_work(findings)
    for at, (a, b) in enumerate(pairs):
        chance = judged.get(at, chances[at])
        crowd = 0 if _is_risky(findings[a], findings[b]) else rows[at]["crowd"] / 3
        enough = _SAME + crowd * (_SAME_AMONG_MANY - _SAME)
        if (
            at in judged
            and not rows[at]["other sections"]
            and chance["opposed"] > max(_OPPOSED, chance["same"])
        ):
            opposed.append(Pair(a, b, chance["opposed"]))
        elif chance["same"] > max(enough, chance["opposed"]) and not _pull_apart(rows[at]):
            same.append(Pair(a, b, chance["same"]))
    unchecked = sum(chances[at]["opposed"] > _OPPOSED for at in doubtful[budget:])
    return Relations(_surest_first(same), _surest_first(opposed), unchecked)


def _pull_apart(features: Features) -> bool:
    """Whether two requests name other amounts, or only one of them is for removing the thing."""
    return max(features["other amounts"] * features["both ask"], features["add and remove"]) > 0.5


def _is_risky(a: ReviewFinding, b: ReviewFinding) -> bool:
    """Whether a wrong merge would put a request under an old ruling, or play down a blocker."""
    return bool(a.earlier or b.earlier or (a.priority and b.priority and abs(a.priority - b.priority) > 2))


def aspects(findings: Sequence[ReviewFinding]) -> list[Chances]:
    """Whether each judges the clarity, the novelty or the readiness of the whole work, or `none` of these."""
    vectors = np.stack([finding.vector for finding in findings])
    return classifier("aspects").chances([word_features(finding.gist.text) for finding in findings], vectors)


def _opposed_on_the_whole_work(findings: Sequence[ReviewFinding]) -> list[Pair]:
    """One pair for each aspect. They need share no word, as in "A joy to read" and "Full of typos"."""
    chances, found = aspects(findings), []
    for aspect in sorted(chances[0].keys() - {"none"}):
        holders = [
            at for at, each in enumerate(chances) if each[aspect] > _WHOLE_WORK and not findings[at].earlier
        ]
        pairs = [
            Pair(min(a, b), max(a, b), min(chances[a][aspect], chances[b][aspect]))
            for a in holders
            for b in holders
            if findings[a].kind == "strength"
            and findings[b].is_request
            and findings[a].critic != findings[b].critic
        ]
        found += _surest_first(pairs)[:1]
    return found


def _surest_first(pairs: list[Pair]) -> list[Pair]:
    return sorted(pairs, key=lambda pair: -(pair.chance or 0))
