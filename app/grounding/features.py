"""What code can see of a claim beside its premise. The trained heads read this with the model's states."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.grounding.premise import Premise
from app.judges.encoder import Floats, Tokens
from app.text.figures import Figure, is_stated, same_kind
from app.text.terms import Term, placed_terms

DECAY = 0.7  # of a term's say about another, for each term between them


class TermFeatures(NamedTuple):
    is_term: float = 0
    is_figure: float = 0
    capitalised: float = 0
    rarity: float = 0
    in_topic: float = 0  # in the query or an earlier sentence
    in_sources: float = 0
    in_premise: float = 0
    exact: float = 0  # a figure that is neither rounded nor a bound
    in_best_unit: float = 0
    in_units_by_words: float = 0
    only_a_label: float = 0
    # How much better the rest of the claim fits a unit that has the term than one that has not
    margin: float = 0
    local_margin: float = 0  # counting only the terms near it
    topic_margin: float = 0  # counting the earlier sentences too
    topic_gap: float = 0
    similarity_gap: float = 0
    neighbours: float = 0  # how close its neighbours in the claim stand to it in the premise
    rival: float = 0  # the same for the best other figure of its kind
    follows_same: float = 0
    precedes_same: float = 0


def token_features(premise: Premise, tokens: Tokens, offsets: Sequence[tuple[int, int]]) -> Floats:
    """A row for each of the claim's tokens, which are the last ones but for the closing mark."""
    terms, by_term = premise.candidates.terms, term_features(premise)
    split = len(tokens.ids) - 1 - len(offsets)
    before, ids = tokens.ids[:split], tokens.ids
    known, pairs = set(before), set(pairwise(before))
    rows = []
    for place, (start, end) in enumerate(offsets, split):
        inside = [
            each for term, each in zip(terms, by_term, strict=True) if term.start < end and start < term.end
        ]
        weakest = min(inside, key=lambda each: each.in_premise + each.exact, default=TermFeatures())
        shared = (
            ids[place] in known,
            (ids[place - 1], ids[place]) in pairs,
            (ids[place], ids[place + 1]) in pairs,
        )
        rows.append([*weakest, *shared, weakest.is_figure * (1 - weakest.in_premise), premise.across])
    return np.array(rows, dtype=np.float32).reshape(len(offsets), len(TermFeatures._fields) + 5)


def claim_features(premise: Premise) -> Floats:
    candidates, best = premise.candidates, premise.covering[0]
    return np.array(
        [
            premise.coverage,
            candidates.coverage([best]),
            premise.similarity,
            candidates.similarity[best],
            np.log1p(len(candidates.terms)) / 3,
            np.log1p(len(premise.covering)) / 2,
            candidates.units[best].kind == "field",
            premise.across,
        ],
        dtype=np.float32,
    )


def term_features(premise: Premise) -> list[TermFeatures]:
    candidates = premise.candidates
    terms, stated, topic = candidates.terms, candidates.stated, candidates.topic
    theirs = placed_terms(premise.text, candidates.language if not premise.across else premise.language)
    their_figures = [term.figure for term in theirs if term.figure]
    matches = np.array([[_matches(ours, other) for other in theirs] for ours in terms], dtype=np.float32)
    matches = matches.reshape(len(terms), len(theirs))
    everywhere, nearby = _attention(candidates.weights, 1), _attention(candidates.weights, DECAY)
    fit, local_fit = everywhere @ candidates.implied, nearby @ candidates.implied
    closeness = nearby @ _spread(matches)
    rows = []
    for row, term in enumerate(terms):
        has = stated[row] > 0
        rivals = np.array([_is_rival(term.figure, other.figure) for other in theirs], dtype=bool)
        rows.append(
            TermFeatures(
                is_term=1,
                is_figure=bool(term.figure),
                capitalised=term.start > 0 and candidates.claim[term.start].isupper(),
                rarity=candidates.weights[row],
                in_topic=not term.keys.isdisjoint(candidates.context_keys),
                in_sources=has.any() or (not term.figure and candidates.index.has(term)),
                in_premise=has[premise.columns].any(),
                exact=bool(term.figure and is_stated(term.figure, their_figures)),
                in_best_unit=has[premise.covering[0]],
                in_units_by_words=has[premise.covering[: premise.by_words]].any(),
                only_a_label=has[premise.columns].any()
                and (candidates.labelled[row] == stated[row])[premise.columns].all(),
                margin=_margin(fit[row], has),
                local_margin=_margin(local_fit[row], has),
                topic_margin=_margin(fit[row] + topic / 4, has),
                topic_gap=_margin(topic * (fit[row] >= fit[row].max() - 0.05), has),
                similarity_gap=_margin(candidates.similarity, has),
                neighbours=closeness[row][matches[row] > 0].max(initial=0),
                rival=closeness[row][rivals & (matches[row] == 0)].max(initial=0),
                follows_same=row > 0 and (matches[row - 1, :-1] * matches[row, 1:]).max(initial=0),
                precedes_same=row + 1 < len(terms)
                and (matches[row, :-1] * matches[row + 1, 1:]).max(initial=0),
            )
        )
    return rows


def _matches(ours: Term, theirs: Term) -> bool:
    if ours.figure and theirs.figure:
        return is_stated(ours.figure, [theirs.figure], loosely=True)
    return not ours.keys.isdisjoint(theirs.keys)


def _is_rival(ours: Figure | None, theirs: Figure | None) -> bool:
    return bool(ours and theirs and same_kind(ours, theirs))


def _attention(weights: Floats, decay: float) -> Floats:
    """For each term, the share that each of the others has in it."""
    places = np.arange(len(weights))
    shares = weights * decay ** abs(places[:, None] - places) * (1 - np.eye(len(weights)))
    normalised: Floats = shares / (shares.sum(axis=1, keepdims=True) + 1e-6)
    return normalised


def _spread(matches: Floats) -> Floats:
    """For each of the claim's terms and each place in the premise, how near the term stands to the place."""
    places = np.arange(matches.shape[1])
    nearness = DECAY ** (abs(places[:, None] - places) - 1.0) * (1 - np.eye(len(places)))
    spread: Floats = (matches[:, :, None] * nearness).max(axis=1, initial=0)
    return spread


def _margin(fit: Floats, has: NDArray[np.bool_]) -> float:
    return float(fit[has].max(initial=0) - fit[~has].max(initial=0)) if has.any() else 0.0
