"""A threshold with a bound on false passes, from labelled scores.

It is an order statistic of the false claims' scores, chosen by an exact binomial test, as in Neyman-Pearson
classification. Nothing is assumed about how scores are distributed.
"""

import math
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field

from app.feedback.schemas import Calibration

DEFAULT_MAX_FALSE_PASS = 0.05
LEAST_MAX_FALSE_PASS = 0.0001
_RISK = 0.05  # of a threshold that breaks its bound
_STEPS = 1000  # scores have three decimals


@dataclass
class LabelledScores:
    """How often each score was given to a true claim, and to a false one."""

    true: Counter[float] = field(default_factory=Counter)
    false: Counter[float] = field(default_factory=Counter)

    def add(self, score: float, supported: bool, times: int = 1) -> None:
        (self.true if supported else self.false)[round(score, 3)] += times


def own_score(score: float | None, basis: str | None) -> float | None:
    """Returns the score if a threshold decides the claim's verdict, and else None."""
    return None if basis in ("model", "provider") else score


def share_passing(scores: Counter[float], threshold: float) -> float | None:
    return round(_passing(scores, threshold) / scores.total(), 4) if scores else None


def calibrate(scores: LabelledScores, max_false_pass: float) -> Calibration:
    false_labels = scores.false.total()

    def holds(threshold: float, more: int = 0) -> bool:
        return _binomial_cdf(_passing(scores.false, threshold), false_labels + more, max_false_pass) <= _RISK

    needed = bisect_left(range(10**9), True, key=lambda more: holds(1, more))
    lowest = bisect_left(range(_STEPS), True, key=lambda step: holds(step / _STEPS)) / _STEPS
    return Calibration(
        labels=false_labels + scores.true.total(),
        false_labels=false_labels,
        max_false_pass=max_false_pass,
        enough=not needed,
        labels_needed=needed,
        threshold=None if needed else lowest,
        false_pass=None if needed else share_passing(scores.false, lowest),
        true_pass=None if needed else share_passing(scores.true, lowest),
    )


def _passing(scores: Counter[float], threshold: float) -> int:
    return sum(times for score, times in scores.items() if score >= threshold)


def _binomial_cdf(successes: int, trials: int, rate: float) -> float:
    log_term = trials * math.log1p(-rate)
    total = math.exp(log_term)
    for count in range(1, successes + 1):
        log_term += math.log((trials - count + 1) / count * rate / (1 - rate))
        total += math.exp(log_term)
    return total
