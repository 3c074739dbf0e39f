"""Do two statements make the same point?"""

import math
from collections.abc import Sequence

import numpy as np

from app.judges.encoder import Floats
from app.judges.fitted import Fitted
from app.judges.opinions import (
    Opinion,
    Pair,
    cosines,
    inferences,
    opposed_verdicts,
    point_elsewhere,
    shared_subject,
    similarity,
)
from app.judges.panel import Judges
from app.text.words import STOP_WORDS, stem, words

MIN_SIMILARITY = 0.4


def may_be_same(a: Opinion, b: Opinion) -> bool:
    """What can be ruled out without a model call."""
    pull_apart = a.direction * b.direction < 0 and a.subject == b.subject
    return similarity(a, b) >= MIN_SIMILARITY and not (
        pull_apart or opposed_verdicts(a, b) or point_elsewhere(a, b)
    )


def same_point(judges: Judges, pairs: Sequence[Pair], model: Fitted) -> list[float]:
    """The probability for each pair that `may_be_same`. Above 0.5 is yes."""
    if not pairs:
        return []
    return [float(chance) for chance in model.chances(same_point_features(judges, pairs))[:, 1]]


def same_point_features(judges: Judges, pairs: Sequence[Pair]) -> Floats:
    # Statements on one draft share its topic. What is left without the shared words tells them apart.
    rests = [(_without(a, b), _without(b, a)) for a, b in pairs]
    rows = [
        [
            similarity(a, b),
            rest_cosine if all(rest) else 0.6,
            len(a.terms & b.terms) / max(len(a.terms | b.terms), 1),
            *shared_subject(a, b),
            *sorted(math.log(len(side.text) + 1) for side in (a, b)),
            _swap_a_word(a, b) * (1 - rest_cosine),
            bool(a.verdicts) and a.verdicts == b.verdicts,
        ]
        for (a, b), rest, rest_cosine in zip(pairs, rests, cosines(judges, rests), strict=True)
    ]
    return np.hstack([np.array(rows, dtype=np.float32), inferences(judges, pairs)])


def _without(own: Opinion, other: Opinion) -> str:
    return " ".join(
        word for word in words(own.text) if word not in STOP_WORDS and stem(word) not in other.terms
    )


def _swap_a_word(a: Opinion, b: Opinion) -> bool:
    """One frame around two subjects, as in "Add retries to the client" and "Add timeouts to the client"."""
    ours, theirs = a.terms - b.terms, b.terms - a.terms
    return bool(ours & a.subject and theirs & b.subject) and max(len(ours), len(theirs)) <= 2
