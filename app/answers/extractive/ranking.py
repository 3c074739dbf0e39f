"""Ranks the units for a query: by words, then by the relevance judge, then by what the reader finds."""

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from app.answers.context import Query
from app.answers.extractive.follow_ups import rewrites
from app.answers.extractive.short_answers import ShortAnswer, short_answer
from app.errors import StartupError
from app.grounding.index import Index
from app.judges.panel import Judges
from app.sources.units import Unit
from app.text.terms import keys_of, placed_terms

Features = dict[str, float]

_JUDGED = 36
_CANDIDATES = 8
_EMBEDDED = 400  # across languages, where words find nothing
_FOREIGN_SHARE = 1 / 3
_IRRELEVANT = -11.0  # the floor of the relevance judges
_UNRELATED = -10.0
_LONGEST_QUERY = 1_000


@dataclass(frozen=True)
class RankedUnit:
    place: int  # in the index
    unit: Unit
    relevance: float  # a logit
    answer: ShortAnswer | None  # None where the reader does not know the language
    features: Features
    share: float  # the chance that this is the unit which answers, if one does


@dataclass(frozen=True)
class Ranking:
    query: Query  # as it was read; a follow-up has been made to stand alone
    candidates: list[RankedUnit]  # the best first
    relevance: dict[int, float]  # by place, for all units that were judged; the best first
    order: list[int]  # the places of all units; the best first
    model: str  # which fitted weights apply
    features: Features
    chance: float  # that the sources answer the query
    judged: bool = True  # false if only words were matched


@cache
def fitted() -> dict[str, dict[str, Features]]:
    weights: dict[str, dict[str, Features]] = json.loads(
        files("app.answers.extractive").joinpath("weights.json").read_bytes()
    )
    return weights


def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def rank(query: Query, index: Index, judges: Judges) -> Ranking:
    order = _by_words(query, index)
    languages = [index.languages[index.units[place].source.id] for place in order[:_JUDGED]]
    foreign = sum(language != "en" for language in languages) > _FOREIGN_SHARE * len(languages)
    multilingual = bool(order) and (foreign or not query.english)
    judged = not multilingual or _can_be_had(judges)
    if multilingual and len(order) > _JUDGED and any(each != query.language for each in languages):
        order = _by_meaning(query, order, index, judges)

    def judge(asked: str, texts: Sequence[str]) -> NDArray[np.float64]:
        if not judged:
            return np.array([_as_relevance(asked, text, query.language) for text in texts])
        return np.array(judges.relevance([(asked, text) for text in texts], multilingual=multilingual))

    texts = [index.units[place].statement for place in order[:_JUDGED]]
    query = _standalone(query, texts, judges, judge)
    asked, logits = query.text, judge(query.text, texts).tolist()
    relevance = dict(sorted(zip(order, logits, strict=False), key=lambda pair: -pair[1]))
    order = [*relevance, *order[len(relevance) :]]
    places = [place for place in relevance if _can_answer(place, index)][:_CANDIDATES]
    model = "multilingual" if multilingual else "english"
    if not places:
        return Ranking(query, [], relevance, order, model, {}, 0.0, judged)

    units = [index.units[place] for place in places]
    answers: Sequence[ShortAnswer | None] = [None] * len(units)
    if not multilingual:
        readings = judges.read(asked.rstrip("?") + "?", [unit.statement for unit in units])
        answers = [short_answer(*each, asked) for each in zip(units, readings, strict=True)]
    alone = judge(asked, [unit.text for unit in units])
    wanted = {key: index.weight([key]) for key in keys_of(query.text[:_LONGEST_QUERY], query.language)}
    rows = [
        _unit_features(unit, keys_of(unit.text, index.languages[unit.source.id]), wanted)
        | _answer_features(answer, answers)
        | {"relevance": relevance[place] / 5, "relevance_alone": float(logit) / 5}
        for place, unit, answer, logit in zip(places, units, answers, alone, strict=True)
    ]
    odds = np.exp([_weighed(row, model, "unit") for row in rows])
    candidates = [
        RankedUnit(place, unit, relevance[place], answer, row, float(share))
        for place, unit, answer, row, share in zip(
            places, units, answers, rows, odds / odds.sum(), strict=True
        )
    ]
    features = _query_features(query, candidates, list(relevance.values()), judges)
    # There are two ways to have no answer: nothing is on the subject, or much is and none of it says.
    chance = math.prod(sigmoid(_weighed(features, model, gate)) for gate in fitted()[model] if gate != "unit")
    candidates.sort(key=lambda candidate: -candidate.share)
    return Ranking(query, candidates, relevance, order, model, features, chance, judged)


def _by_words(query: Query, index: Index) -> list[int]:
    """Each source's best go first, so that one long page cannot crowd out the rest."""
    if not index.units:
        return []
    scores = np.zeros(len(index.units))
    for text, share in (
        (query.text[:_LONGEST_QUERY], 1),
        (" ".join([*query.earlier, query.last_reply]), 0.5),
    ):
        keys = set().union(*(keys_of(text, each) for each in {query.language, *index.languages.values()}))
        scores += index.scores({key: share * index.weight([key]) for key in sorted(keys)})
    scores[1:] += scores[:-1] / 4  # an answer often follows the sentence that names its subject
    seen = np.zeros(len(index.numbers))
    for place in np.argsort(-scores, kind="stable")[: 50 * _JUDGED].tolist():
        seen[index.source_numbers[place]] += 1
        scores[place] *= 1 + 1 / seen[index.source_numbers[place]]
    order: list[int] = np.argsort(-scores, kind="stable").tolist()
    return order


def _by_meaning(query: Query, order: list[int], index: Index, judges: Judges) -> list[int]:
    texts = [query.in_context, *(index.units[place].statement for place in order[:_EMBEDDED])]
    try:
        vectors = judges.embed(texts, multilingual=True)
    except StartupError:
        return order
    nearest = [order[at] for at in np.argsort(-(vectors[1:] @ vectors[0]), kind="stable")]
    return list(dict.fromkeys([*order[: _JUDGED // 3], *nearest, *order]))


def _can_be_had(judges: Judges) -> bool:
    try:
        judges.encoder("multilingual_relevance")
    except StartupError:
        return False
    return True


def _as_relevance(asked: str, text: str, language: str) -> float:
    """The share of the query's words that the text has, on the judges' scale."""
    wanted = keys_of(asked, language)
    return -_IRRELEVANT * (2 * len(wanted & keys_of(text, language)) / max(1, len(wanted)) - 1)


def _standalone(
    query: Query, texts: list[str], judges: Judges, judge: Callable[[str, Sequence[str]], NDArray[np.float64]]
) -> Query:
    """The query or a rewrite of it, whichever finds more among the units that bear on the query itself."""
    if not (query.earlier and texts):
        return query
    alone = judge(query.text, texts)
    if placed_terms(query.text[:_LONGEST_QUERY], query.language):
        near = [at for at in np.argsort(-alone, kind="stable")[:_CANDIDATES] if alone[at] > _UNRELATED]
        texts = [texts[at] for at in near]
    scores = {query.text: float(alone.max())}
    for text in rewrites(replace(query, text=query.text[:_LONGEST_QUERY]), judges) if texts else ():
        scores[text] = float(judge(text, texts).max())
    return Query(max(scores, key=scores.__getitem__), query.language)


def _can_answer(place: int, index: Index) -> bool:
    """False for a question, unless it leads in to a list of steps."""
    unit, following = index.units[place], index.units[place + 1 : place + 2]
    if unit.kind == "code" or not unit.text.rstrip("\"'”’)").endswith(("?", "？")):
        return True
    return any(
        each.kind == "code" or re.search(r"\n1[.)] +$", unit.source.text[unit.end : each.start])
        for each in following
    )


def _unit_features(unit: Unit, keys: set[str], wanted: dict[str, float]) -> Features:
    return {
        "repeats_query": 2
        * sum(weight for key, weight in wanted.items() if key in keys)
        / (sum(wanted.values()) or 1),
        "new_words": math.log1p(len(keys - wanted.keys())),
        "has_figure": float(any(map(str.isdigit, unit.text))),
        "is_heading": float(unit.kind == "heading"),
        "is_field": float(unit.kind == "field"),
    }


def _answer_features(answer: ShortAnswer | None, others: Sequence[ShortAnswer | None]) -> Features:
    if answer is None:
        return {}
    seconders: dict[str, float] = {}
    for other in others:
        if other and other.speaker != answer.speaker and other.agrees(answer):
            seconders[other.speaker] = max(seconders.get(other.speaker, 0), sigmoid(other.margin / 3))
    return {
        "reading": answer.score / 5,
        "read_in_label": float(answer.in_label),
        "seconded": math.log1p(sum(seconders.values())),
    }


def _query_features(
    query: Query, candidates: list[RankedUnit], logits: list[float], judges: Judges
) -> Features:
    """`candidates` and `logits` come in the order of their relevance."""
    best = candidates[0].relevance
    features = {
        "bias": 1.0,
        "relevance": best / 5,
        "relevance_alone": max(each.features["relevance_alone"] for each in candidates),
        "lead": (best - float(np.mean(logits[:10]))) / 5,
    }
    read = {each.place: each.answer for each in candidates if each.answer}
    if not read:
        return features
    surest = max(candidates, key=lambda each: read[each.place].score)
    margin = max(answer.margin for answer in read.values())
    units = dict(sorted({each.place: each.unit for each in (*candidates[:2], surest)}.items())).values()
    premise = " ".join(dict.fromkeys(part for unit in units for part in (*unit.context[-2:], unit.text)))
    [odds] = judges.entailment([(premise, f"This tells us {query.text.rstrip('?')}.")])
    return features | {
        "entailment": math.log(odds.entailment + 1e-6) / 2,
        "reading": read[surest.place].score / 5,
        # Text that is plainly on the subject, and in which the reader finds nothing, does not answer.
        "relevant_unread": max(0, best) / 5 * sigmoid((5 - margin) / 3),
        "seconded": max(each.features["seconded"] for each in candidates),
    }


def _weighed(features: Features, model: str, stage: str) -> float:
    return sum(weight * features[name] for name, weight in fitted()[model][stage].items() if name in features)
