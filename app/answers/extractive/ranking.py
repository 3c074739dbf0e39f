"""Weighs which of the best units answers a question, and whether any does. `weights.json` is fitted."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import accumulate

import numpy as np

from app.answers.context import Query
from app.answers.extractive.search import IRRELEVANT, LONGEST_QUERY, SearchResult, is_question, statement_at
from app.answers.extractive.short_answers import ShortAnswer, short_answer
from app.grounding.index import Index
from app.judges.panel import Judges
from app.sources.units import Unit
from app.text.terms import keys_of

Features = dict[str, float]

_CANDIDATES = 8
_PASSAGES = 2  # how many of them are also read among their neighbours
_BEFORE, _AFTER = 1, 2
_UNREAD = -5.0  # a margin below which the reader has found nothing
_CLEARLY = 1.6  # entailed or denied, on the features' scale of 0 to 2
_VERIFIED = 2  # and the most relevant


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
    candidates: list[RankedUnit]  # the best first
    features: Features
    chance: float  # that the sources answer the query


@cache
def fitted() -> dict[str, dict[str, Features]]:
    weights: dict[str, dict[str, Features]] = json.loads(
        files("app.answers.extractive").joinpath("weights.json").read_bytes()
    )
    return weights


def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def rank(found: SearchResult, index: Index, judges: Judges) -> Ranking:
    query, weights = found.query, fitted()["multilingual" if found.multilingual else "english"]
    places = [place for place in found.relevance if _can_answer(place, index)][:_CANDIDATES]
    if not places:
        return Ranking([], {}, 0.0)
    answers = {} if found.multilingual else _short_answers(query.text, places, index, judges)
    pointed: dict[int, tuple[float, float]] = {}
    for centre, place, answer in _read_in_passages(query.text, list(answers)[:_PASSAGES], index, judges):
        pointed.setdefault(place, (sigmoid(answer.margin / 3), found.relevance[centre]))
        if place not in answers or answer.margin > answers[place].margin:
            answers[place] = answer
    places = list(answers) or places
    logits = found.rerank(query.text, [statement_at(place, index) for place in places]).tolist()
    relevance = found.relevance | dict(zip(places, logits, strict=True))
    verified = _verified(query.text, answers, relevance, judges)
    alone = found.rerank(query.text, [index.units[place].text for place in places]).tolist()
    wanted = {key: index.weight([key]) for key in keys_of(query.text[:LONGEST_QUERY], query.language)}
    rows = [
        _word_features(place, index, wanted)
        | _relevance_features(place, index, relevance, logit, pointed.get(place))
        | _answer_features(answers.get(place), list(answers.values()))
        | verified.get(place, {})
        for place, logit in zip(places, alone, strict=True)
    ]
    odds = np.exp([_weighed(row, weights["unit"]) for row in rows])
    if any(each["entailed"] > _CLEARLY for each in verified.values()):
        odds *= [1 - row["denied"] / 2 if row["denied"] > _CLEARLY else 1 for row in rows]
    candidates = [
        RankedUnit(place, index.units[place], relevance[place], answers.get(place), row, float(share))
        for place, row, share in zip(places, rows, odds / odds.sum(), strict=True)
    ]
    features = _query_features(found, candidates, judges)
    # There are two ways to have no answer: nothing is on the subject, or much is and none of it says.
    chance = math.prod(sigmoid(_weighed(features, each)) for gate, each in weights.items() if gate != "unit")
    return Ranking(
        sorted(candidates, key=lambda candidate: -candidate.share),
        features,
        chance * (found.multilingual or not _is_ruled_out(query, features)),
    )


def _short_answers(query: str, places: list[int], index: Index, judges: Judges) -> dict[int, ShortAnswer]:
    question, texts = query.rstrip("?") + "?", [statement_at(place, index) for place in places]
    return {
        place: short_answer(index.units[place], text, reading, question)
        for place, text, reading in zip(places, texts, judges.read(question, texts), strict=True)
    }


def _verified(
    query: str, answers: dict[int, ShortAnswer], relevance: dict[int, float], judges: Judges
) -> dict[int, Features]:
    """For the likeliest short answers, whether their passage entails or denies them as the query's answer."""
    strongest = sorted(answers, key=lambda place: -relevance[place] - answers[place].margin)
    places = list(dict.fromkeys([*strongest[:_VERIFIED], *list(answers)[:1]]))
    pairs = [(answers[place].passage, answers[place].after(query)) for place in places]
    found = {place: {"verified": 0.0, "entailed": 0.0, "denied": 0.0} for place in answers}
    for place, odds in zip(places, judges.entailment(pairs) if pairs else (), strict=True):
        found[place] = {"verified": 1.0, "entailed": 2 * odds.entailment, "denied": 2 * odds.contradiction}
    return found


def _read_in_passages(
    query: str, centres: list[int], index: Index, judges: Judges
) -> Iterator[tuple[int, int, ShortAnswer]]:
    """Where the reader finds an answer among each unit's neighbours, such as a reason that follows it."""
    question = query.rstrip("?") + "?"
    passages = {centre: places for centre in centres if len(places := _passage(centre, index)) > 1}
    parts = [
        [index.units[first].statement, *(index.units[place].text for place in rest)]
        for first, *rest in passages.values()
    ]
    readings = judges.read(question, [" ".join(texts) for texts in parts])
    for (centre, places), texts, reading in zip(passages.items(), parts, readings, strict=True):
        ends = accumulate(len(text) + 1 for text in texts)
        place, end = next(each for each in zip(places, ends, strict=True) if reading.start < each[1])
        answer = short_answer(index.units[place], " ".join(texts)[: end - 1], reading, question)
        if answer.margin >= _UNREAD and _can_answer(place, index):
            yield centre, place, answer


def _passage(centre: int, index: Index) -> list[int]:
    """The places of the prose around a unit, under the same headings. A question or its reply has none."""
    unit = index.units[centre]

    def belongs(place: int) -> bool:
        other = index.units[place]
        shared = unit.above[: len(other.above)] if place < centre else other.above[: len(unit.above)]
        within = shared == (other.above if place < centre else unit.above)
        asks_or_replies = is_question(other) or statement_at(place, index) != other.statement
        return (
            other.source is unit.source
            and (other.kind in ("sentence", "item") or (place == centre and unit.kind != "field"))
            and within
            and not asks_or_replies
        )

    near = range(max(0, centre - _BEFORE), min(len(index.units), centre + _AFTER + 1))
    return [place for place in near if belongs(place)] if belongs(centre) else []


def _can_answer(place: int, index: Index) -> bool:
    """False for a question, unless it leads in to a list of steps."""
    unit, following = index.units[place], index.units[place + 1 : place + 2]
    if not is_question(unit):
        return True
    return any(
        each.kind == "code" or re.search(r"\n1[.)] +$", unit.source.text[unit.end : each.start])
        for each in following
    )


def _word_features(place: int, index: Index, wanted: dict[str, float]) -> Features:
    """`wanted` holds the rarity of each of the query's words."""
    unit = index.units[place]
    own = keys_of(unit.text, index.languages[unit.source.id])
    return {
        "repeats_query": 2
        * sum(wanted[key] for key in sorted(own & wanted.keys()))
        / (sum(wanted.values()) or 1),
        "new_words": math.log1p(len(own - wanted.keys())),
        "has_figure": float(any(map(str.isdigit, unit.text))),
        "is_heading": float(unit.kind == "heading"),
        "is_field": float(unit.kind == "field"),
    }


def _relevance_features(
    place: int, index: Index, relevance: dict[int, float], alone: float, pointed: tuple[float, float] | None
) -> Features:
    """`alone` is its relevance without context; `pointed`, the certainty and relevance of its passage."""
    certainty, passage = pointed or (0.0, IRRELEVANT)
    unit = index.units[place]
    follows = place > 0 and index.units[place - 1].source is unit.source and unit.kind != "field"
    before = relevance.get(place - 1, IRRELEVANT) if follows else IRRELEVANT
    return {
        "relevance": relevance[place] / 5,
        "relevance_alone": alone / 5,
        "after_relevant": max(0, before - relevance[place]) / 5,
        "pointed_at": certainty,
        "in_relevant_passage": certainty * max(0, passage - relevance[place]) / 5,
    }


def _answer_features(answer: ShortAnswer | None, others: Sequence[ShortAnswer | None]) -> Features:
    if answer is None:
        return {}
    seconders: dict[str, float] = {}
    for other in others:
        if other and other.independent_id != answer.independent_id and other.agrees(answer):
            seconders[other.independent_id] = max(
                seconders.get(other.independent_id, 0), sigmoid(other.margin / 3)
            )
    return {
        "reading": answer.score / 5,
        "margin": answer.margin / 5,
        "read_in_label": float(answer.in_label),
        "seconded": math.log1p(sum(seconders.values())),
    }


def _query_features(found: SearchResult, candidates: list[RankedUnit], judges: Judges) -> Features:
    """`candidates` come in the order of their relevance."""
    query, best = found.query, candidates[0].relevance
    features = {name: max(each.features[name] for each in candidates) for name in candidates[0].features} | {
        "bias": 1.0,
        "lead": (best - float(np.mean([*found.relevance.values(), *[IRRELEVANT] * 10][:10]))) / 5,
    }
    if found.multilingual:
        return features
    surest = max(candidates, key=lambda each: each.features["reading"])
    units = dict(sorted({each.place: each.unit for each in (*candidates[:2], surest)}.items())).values()
    premise = " ".join(dict.fromkeys(part for unit in units for part in (*unit.context[-2:], unit.text)))
    [odds] = judges.entailment([(premise, f"This tells us {query.text.rstrip('?')}.")])
    return features | {
        "entailment": math.log(odds.entailment + 1e-6) / 2,
        "least_denied": min(each.features["denied"] for each in candidates if each.features["verified"]),
        "prose": float(candidates[0].unit.kind == "sentence"),
    }


def _is_ruled_out(query: Query, features: Features) -> bool:
    """Whether the judges plainly find no answer, in one of three ways that the fitted chance underrates."""
    if query.earlier and features["entailed"] > _CLEARLY:
        return False  # a follow-up that was pieced together is too loosely worded for the reader
    on_subject = query.text.endswith("?") and features["relevance"] > -0.4  # keywords cannot be entailed
    nothing_entailed = on_subject and features["entailed"] < 0.15 and features["entailment"] < -1.5
    reading_denied = features["margin"] > 2 and features["least_denied"] > _CLEARLY
    # The reader alone is not trusted: it misses many an answer in a table or in other words.
    unrelated = features["relevance"] < -2.1 and features["entailed"] < 1
    nothing_read = features["margin"] < -2.5 and (
        unrelated or (features["prose"] > 0 and features["relevance"] > -0.8)
    )
    return nothing_entailed or reading_denied or nothing_read


def _weighed(features: Features, weights: Features) -> float:
    return sum(weight * features.get(name, 0) for name, weight in weights.items())
