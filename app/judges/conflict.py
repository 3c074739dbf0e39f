"""Do two statements conflict?

Entailment alone calls any two different statements a contradiction. So there must first be a reason to
think them opposed, and then the model weighs whether they are about the same matter.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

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
from app.judges.wording import BLAME, any_of, bare, plain

MIN_SIMILARITY = 0.25
_NEAR = 0.4
_PLAIN = 0.9  # the score of a conflict that the words alone show
# Picks one of several options, where "add" or "document" leaves room for both.
_CHOICE = any_of(
    "use, using, switch, stay, stick, adopt, choose, pick",
    "prefer, go with, set, make, store, keep, move, put",
    "split, merge, combine, write, (?:should|must) be, instead, rather than, by default",
)
_AMOUNT_FAULT = any_of("too, missing, lacks?, unnecessary")


class Tension(NamedTuple):
    """The reasons to think two statements opposed."""

    praise_and_blame: bool
    more_and_less: bool
    rival_amounts: bool
    rival_choices: bool
    do_and_dont: bool


def tension(a: Opinion, b: Opinion) -> Tension:
    roles = {a.role, b.role}
    both_ask = a.is_request and b.is_request and "strength" not in roles
    # To praise a thing is to ask that it be kept.
    pulls = [1 if side.role == "strength" else side.direction for side in (a, b)]
    return Tension(
        praise_and_blame=roles == {"strength", "weakness"},
        more_and_less=pulls[0] * pulls[1] < 0 and _pull_counts(a, b),
        rival_amounts=both_ask and amounts_differ(a, b),
        rival_choices=both_ask and all(_CHOICE.search(plain(side.text)) for side in (a, b)),
        do_and_dont=both_ask and do_and_dont(a, b),
    )


def _pull_counts(a: Opinion, b: Opinion) -> bool:
    # "It uses MD5" as a complaint asks for nothing; "it is too short" does.
    return {a.role, b.role} != {"strength", "weakness"} and all(
        side.role in ("strength", "suggestion")
        or (side.role == "weakness" and _AMOUNT_FAULT.search(plain(side.text)))
        for side in (a, b)
    )


def may_conflict(a: Opinion, b: Opinion) -> bool:
    """What can be ruled out without a model call."""
    if opposed_verdicts(a, b):
        return True
    agree = any(b.verdicts.get(aspect) == sign for aspect, sign in a.verdicts.items())
    # Two requests about one thing can be far apart, when each gives its own reason.
    floor = MIN_SIMILARITY if a.head and a.head == b.head and a.direction * b.direction < 0 else _NEAR
    return similarity(a, b) >= floor and any(tension(a, b)) and not (agree or point_elsewhere(a, b))


def conflict(judges: Judges, pairs: Sequence[Pair], model: Fitted, allowance: Allowance) -> list[float]:
    """The probability for each pair that `may_conflict`. Above 0.5 is yes.

    When the allowance does not reach for all, the pairs that are least alike get 0.
    """
    chances = {pair: _PLAIN for pair in pairs if opposed_verdicts(*pair) or _undo_each_other(*pair)}
    doubtful = sorted((pair for pair in pairs if pair not in chances), key=lambda pair: -similarity(*pair))
    if asked := doubtful[: allowance.take(len(doubtful))]:
        chances.update(
            zip(asked, model.chances(conflict_features(judges, asked))[:, 1].tolist(), strict=True)
        )
    return [chances.get(pair, 0.0) for pair in pairs]


def _undo_each_other(a: Opinion, b: Opinion) -> bool:
    """More and less of one thing. "Remove the broken examples" spares the others, so it is not that."""
    one_thing = a.head == b.head and shared_subject(a, b)[0] == 1
    spares_some = any(BLAME.search(plain(side.text)) for side in (a, b))
    return a.is_request and b.is_request and tension(a, b).more_and_less and one_thing and not spares_some


def conflict_features(judges: Judges, pairs: Sequence[Pair]) -> Floats:
    vectors = judges.embed([bare(side.text) for pair in pairs for side in pair])
    matters = (vectors[0::2] * vectors[1::2]).sum(axis=1)
    rows = []
    for (a, b), matter in zip(pairs, matters, strict=True):
        reasons, (narrow, wide) = tension(a, b), shared_subject(a, b)
        pull_apart = reasons.more_and_less or reasons.do_and_dont
        head = len(a.head & b.head) / max(len(a.head | b.head), 1)
        rows.append(
            [*reasons, similarity(a, b), matter, narrow, wide, head, pull_apart * narrow, pull_apart * head]
        )
    return np.hstack([np.array(rows, dtype=np.float32), inferences(judges, pairs)[:, 1:]])
