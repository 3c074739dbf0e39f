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
from app.revisions.critiques.findings import Finding
from app.text.quantities import quantities

_NEIGHBOURS = 4
_LEAST_SIMILARITY = 0
_ALIKE = 0.8
_SAME_CRITIC = 0.7  # the similarity from which one critic may have said a thing twice
WORTH_ASKING = 0.08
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

    def __init__(self, findings: Sequence[Finding], draft: Floats) -> None:
        self._findings = findings
        # Among many findings, what stands out counts; between two, only their plain similarity can.
        self.crowd = min(1, math.log2(max(2, len(findings)) / 2) / 2)
        vectors = np.stack([finding.vector for finding in findings])
        self._plain = np.einsum("ad,bd->ab", vectors, vectors)
        vectors, draft = _centred(vectors), _centred(draft)
        focus = np.exp(12 * np.einsum("fd,sd->fs", vectors, draft))
        self._focus = focus / (focus.sum(axis=1, keepdims=True) + 1)
        # Findings in different words come closer through the sentences that both are about.
        placed = _of_length_one(vectors + np.einsum("fs,sd->fd", self._focus, draft) / 2)
        self._placed = np.einsum("ad,bd->ab", placed, placed)
        self._by_author = defaultdict(list)
        for at, finding in enumerate(findings):
            self._by_author[_author(finding)].append(at)

    def shortlist(self) -> list[tuple[int, int]]:
        pairs = set()
        for a, row in enumerate(self._placed):
            nearest = (int(b) for b in np.argsort(-row, kind="stable")[:60] if row[b] >= _LEAST_SIMILARITY)
            rivals = [b for b in nearest if self._is_comparable(a, b)]
            pairs |= {(min(a, b), max(a, b)) for b in rivals[:_NEIGHBOURS]}
            pairs |= {(min(a, b), max(a, b)) for b in rivals[:20] if self._plain[a, b] >= _ALIKE}
        return sorted(pairs)

    def _is_comparable(self, a: int, b: int) -> bool:
        ours, theirs = self._findings[a], self._findings[b]
        if a == b or (ours.earlier and theirs.earlier):
            return False
        return _author(ours) != _author(theirs) or bool(self._plain[a, b] >= _SAME_CRITIC)

    def features(self, a: int, b: int) -> Features:
        ours, theirs = self._findings[a], self._findings[b]
        margins = sorted((self._margin(a, b), self._margin(b, a)))
        amounts = [{(each.low, each.unit) for each in quantities(side.gist.text)} for side in (ours, theirs)]
        are_rivals = all(amounts) and amounts[0].isdisjoint(amounts[1])
        nearest = max(float(x.vector @ y.vector) for x in ours.sentences for y in theirs.sentences)
        among_many = {
            "nearest sentences": nearest,
            "whole": float(self._plain[a, b]),
            "placed": float(self._placed[a, b]),
            "least margin": margins[0],
            "most margin": margins[1],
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

        return {
            **{name: 3 * value * self.crowd for name, value in among_many.items()},
            **{name: 3 * value * (1 - self.crowd) for name, value in among_few.items()},
            "crowd": 3 * self.crowd,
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

    def _margin(self, a: int, b: int) -> float:
        """How much nearer `b` is to `a` than the next finding of its critic."""
        others = [at for at in self._by_author[_author(self._findings[b])] if at not in (a, b)]
        return float(self._placed[a, b] - self._placed[a, others].max(initial=0))


def _centred(vectors: Floats) -> Floats:
    """Less most of what they share, which is the draft's topic. A few say little about what that is."""
    return _of_length_one(vectors - 0.8 * vectors.sum(axis=0) / (len(vectors) + 2))


def _of_length_one(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), dtype=np.float32)


def _author(finding: Finding) -> str | None:
    """Earlier rounds count as one more critic."""
    return None if finding.earlier else finding.critic


def inference_features(pairs: Sequence[tuple[Finding, Finding]], judges: Judges) -> list[Features]:
    """Only a contradiction that holds both ways is one, so the way back is asked only after a first."""
    gists = [sorted((a.gist.text, b.gist.text), key=lambda text: (-len(text), text)) for a, b in pairs]
    forth = judges.entailment([(long, short) for long, short in gists])
    doubted = [at for at, found in enumerate(forth) if found.contradiction > 0.3]
    back = dict(
        zip(doubted, judges.entailment([(gists[at][1], gists[at][0]) for at in doubted]), strict=True)
    )
    return [
        {
            "entailment": found.entailment,
            "contradiction": found.contradiction,
            "mutual contradiction": min(found.contradiction, back.get(at, found).contradiction),
        }
        for at, found in enumerate(forth)
    ]


def doubt(first: Chances, crowd: float) -> float:
    """How much entailment may add to a first estimate. Among many findings it helps only with conflicts."""
    return first["opposed"] + (1 - crowd) * min(first["same"], 1 - first["same"]) / 2


def relations(findings: Sequence[Finding], draft: Floats, judges: Judges) -> Relations:
    comparison = PairFeatures(findings, draft)
    pairs = comparison.shortlist()
    rows = [comparison.features(a, b) for a, b in pairs]
    chances = classifier("pairs").chances(rows)
    doubts = [doubt(chance, comparison.crowd) for chance in chances]
    doubtful = sorted(
        (at for at, each in enumerate(doubts) if each >= WORTH_ASKING), key=lambda at: -doubts[at]
    )
    asked = doubtful[: 5 + len(findings) // 10]
    inferred = inference_features([(findings[pairs[at][0]], findings[pairs[at][1]]) for at in asked], judges)
    second_look = classifier("opposed").chances(
        [{**rows[at], **more} for at, more in zip(asked, inferred, strict=True)]
    )
    judged = dict(zip(asked, second_look, strict=True))
    among_these = float(np.interp(comparison.crowd, [0, 1], [_SAME, _SAME_AMONG_MANY]))
    same, opposed = [], _opposed_on_the_whole_work(findings)
    for at, (a, b) in enumerate(pairs):
        chance = judged.get(at, chances[at])
        enough = _SAME if _is_risky(findings[a], findings[b]) else among_these
        if float(findings[a].vector @ findings[b].vector) >= _ALIKE:
            enough = 0  # among many wordings of one point, no pair stands out
        if (
            at in judged
            and not rows[at]["other sections"]
            and chance["opposed"] > max(_OPPOSED, chance["same"])
        ):
            opposed.append(Pair(a, b, chance["opposed"]))
        elif chance["same"] > max(enough, chance["opposed"]) and not _pull_apart(rows[at]):
            same.append(Pair(a, b, chance["same"]))
    unchecked = sum(chances[at]["opposed"] > _OPPOSED for at in doubtful[len(asked) :])
    return Relations(_surest_first(same), _surest_first(opposed), unchecked)


def _pull_apart(features: Features) -> bool:
    """Whether two requests name other amounts, or only one of them is for removing the thing."""
    return max(features["other amounts"] * features["both ask"], features["add and remove"]) > 0.5


def _is_risky(a: Finding, b: Finding) -> bool:
    """Whether a wrong merge would put a request under an old ruling, or play down a blocker."""
    return bool(a.earlier or b.earlier or (a.priority and b.priority and abs(a.priority - b.priority) > 2))


def aspects(findings: Sequence[Finding]) -> list[Chances]:
    """Whether each judges the clarity, the novelty or the readiness of the whole work, or `none` of these."""
    vectors = np.stack([finding.vector for finding in findings])
    return classifier("aspects").chances([word_features(finding.gist.text) for finding in findings], vectors)


def _opposed_on_the_whole_work(findings: Sequence[Finding]) -> list[Pair]:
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
