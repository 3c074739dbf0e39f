"""Do two statements make the same point?"""

import math
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from app.judges.allowance import Allowance
from app.judges.encoder import Floats
from app.judges.fitted import Fitted
from app.judges.opinions import (
    Opinion,
    Pair,
    amounts_differ,
    do_and_dont,
    inferences,
    opposed_verdicts,
    point_elsewhere,
    shared_subject,
    similarity,
)
from app.judges.panel import Judges
from app.text.words import STOP_WORDS, stem, words

MIN_SIMILARITY = 0.38
# Stands in for the likeness of the unshared words when one statement has none.
_NOTHING_LEFT = 0.6

_Vectors = dict[str, Floats]


def may_be_same(a: Opinion, b: Opinion) -> bool:
    """What can be ruled out without a model call."""
    if similarity(a, b) < MIN_SIMILARITY:
        return False
    pull_apart = (do_and_dont(a, b) or a.direction * b.direction < 0) and (
        a.head == b.head or (a.is_request and b.is_request and shared_subject(a, b)[0] == 1)
    )
    # "Address retries" sides neither with adding them nor with removing them.
    one_is_undecided = any(
        vague.is_open_ended and not vague.direction and firm.is_request and firm.direction
        for vague, firm in ((a, b), (b, a))
    )
    differ = amounts_differ(a, b) or point_elsewhere(a, b) or opposed_verdicts(a, b)
    return not (pull_apart or one_is_undecided or differ)


def same_point(
    judges: Judges, pairs: Sequence[Pair], quick: Fitted, full: Fitted, allowance: Allowance
) -> list[float]:
    """The probability for each pair that `may_be_same`. Above 0.5 is yes.

    When the allowance does not reach for all, it goes to the pairs that likeness leaves in most doubt.
    """
    if not pairs:
        return []
    likeness = likeness_features(judges, pairs)
    chances = quick.chances(likeness)[:, 1]
    doubtful = np.argsort(np.abs(chances - 0.5), kind="stable")[: allowance.take(len(pairs))]
    if len(doubtful):
        inferred = inference_features(judges, [pairs[at] for at in doubtful])
        chances[doubtful] = full.chances(np.hstack([likeness[doubtful], inferred]))[:, 1]
    return [float(chance) for chance in chances]


def likeness_features(judges: Judges, pairs: Sequence[Pair]) -> Floats:
    sides = [side for pair in pairs for side in pair]
    pieces = sorted({piece for side in sides for piece in (_ending(side), *_content_words(side))})
    vectors = dict(zip(pieces, judges.embed(pieces), strict=True))
    return np.array([_likeness(a, b, vectors) for a, b in pairs], dtype=np.float32)


def inference_features(judges: Judges, pairs: Sequence[Pair]) -> Floats:
    inferred = inferences(judges, pairs)
    # "There are no tests" contradicts "Write tests" and is the same point. Two requests that do are not.
    of_a_kind = np.array([[a.is_request == b.is_request] for a, b in pairs])
    return np.hstack([inferred, of_a_kind * np.maximum(inferred[:, 2:], 0)])


def _likeness(a: Opinion, b: Opinion, vectors: _Vectors) -> list[float]:
    """Statements on one draft share its topic, so most of these look past what the two have in common."""
    ours, theirs = _content_words(a), _content_words(b)
    only_ours = [word for word in ours if stem(word) not in b.terms]
    only_theirs = [word for word in theirs if stem(word) not in a.terms]
    unshared = _alignment(only_ours, only_theirs, vectors)[1]
    return [
        similarity(a, b),
        *sorted(float((vectors[_ending(own)] * other.vector).sum()) for own, other in ((a, b), (b, a))),
        *_alignment(ours, theirs, vectors),
        unshared,
        _swap_a_word(a, b) * (1 - unshared),
        math.sqrt(len(a.terms & b.terms)),
        shared_subject(a, b)[0],
        bool(a.verdicts) and a.verdicts == b.verdicts,
    ]


def _content_words(opinion: Opinion) -> list[str]:
    return [word for word in words(opinion.text) if word not in STOP_WORDS]


def _ending(opinion: Opinion) -> str:
    """A sentence tends to open with its topic and to end with its point."""
    said = opinion.text.split()
    return " ".join(said[len(said) // 2 :])


def _alignment(ours: list[str], theirs: list[str], vectors: _Vectors) -> list[float]:
    """How near each word is to the nearest on the other side: the mean for each side, the lower first."""
    if not ours or not theirs:
        return [_NOTHING_LEFT, _NOTHING_LEFT]
    table = np.einsum("ai,bi->ab", [vectors[word] for word in ours], [vectors[word] for word in theirs])
    return sorted(float(table.max(axis=axis).mean()) for axis in (0, 1))


def _swap_a_word(a: Opinion, b: Opinion) -> bool:
    """One frame around two subjects: "Add retries to the client", "Add timeouts to the client"."""
    ours, theirs = words(a.text), words(b.text)
    frame = Prefix.similarity(ours, theirs) + Postfix.similarity(ours, theirs)
    gaps = len(ours) - frame, len(theirs) - frame
    return frame > 0 and min(gaps) > 0 and max(gaps) <= 3
