"""Orders the units for a query: by words, by meaning, and the best by the relevance judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from app.answers.context import Query
from app.answers.extractive.follow_ups import rewrites
from app.answers.extractive.quoting import is_clause, lead_in_of
from app.errors import StartupError
from app.grounding.index import Index
from app.judges.panel import Judges
from app.sources.units import Unit
from app.text.terms import keys_of, placed_terms

Reranker = Callable[[str, Sequence[str]], NDArray[np.float64]]

IRRELEVANT = -11.0  # the floor of the relevance judges
LONGEST_QUERY = 1_000
_JUDGED = 36
_EMBEDDED = 200
_FOREIGN_SHARE = 1 / 3
_UNRELATED = -10.0
_NEAR = 5.0  # of the best unit's relevance
_NEAREST = 8


@dataclass(frozen=True)
class SearchResult:
    query: Query  # as it was read; a follow-up has been made to stand alone
    order: list[int]  # the places of all units; the best first
    relevance: dict[int, float]  # a logit by place, for the units that were judged; the best first
    multilingual: bool
    judged: bool  # false if only words were matched
    rerank: Reranker


def search(query: Query, index: Index, judges: Judges) -> SearchResult:
    order = _by_words(query, index)
    languages = [index.languages[index.units[place].source.id] for place in order[:_JUDGED]]
    foreign = sum(language != "en" for language in languages) > _FOREIGN_SHARE * len(languages)
    multilingual = bool(order) and (foreign or not query.english)
    judged = not multilingual or _can_be_had(judges)
    if len(order) > _JUDGED:
        order = _by_meaning(query, order, index, judges, multilingual)

    def rerank(asked: str, texts: Sequence[str]) -> NDArray[np.float64]:
        if not judged:
            return np.array([_as_relevance(asked, text, query.language) for text in texts])
        return np.array(judges.relevance([(asked, text) for text in texts], multilingual=multilingual))

    texts = [statement_at(place, index) for place in order[:_JUDGED]]
    query = _standalone(query, texts, judges, rerank)
    logits = rerank(query.text, texts).tolist()
    relevance = dict(sorted(zip(order, logits, strict=False), key=lambda pair: -pair[1]))
    order = [*relevance, *order[len(relevance) :]]
    return SearchResult(query, order, relevance, multilingual, judged, rerank)


def is_question(unit: Unit) -> bool:
    return unit.kind != "code" and unit.text.rstrip("\"'”’)").endswith(("?", "？"))


def statement_at(place: int, index: Index) -> str:
    """What the judges read for a unit. A reply comes after its question, and a clause after its lead-in."""
    unit, before = index.units[place], index.units[place - 1]
    if is_clause(unit) and (lead_in := lead_in_of(place, index)) is not None:
        return f"{index.units[lead_in].statement} {unit.text}"
    replies = (
        place > 0 and before.source is unit.source and before.group == unit.group and is_question(before)
    )
    return f"{before.statement} {unit.text}" if replies and unit.kind == "sentence" else unit.statement


def _by_words(query: Query, index: Index) -> list[int]:
    """Each source's best go first, so that one long page cannot crowd out the rest."""
    if not index.units:
        return []
    scores = np.zeros(len(index.units))
    for text, share in (
        (query.text[:LONGEST_QUERY], 1),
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


def _by_meaning(
    query: Query, order: list[int], index: Index, judges: Judges, multilingual: bool
) -> list[int]:
    """The best by words, then the nearest in meaning, which need share no word with the query."""
    texts = [query.in_context, *(statement_at(place, index) for place in order[:_EMBEDDED])]
    try:
        vectors = judges.embed(texts, multilingual=multilingual)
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
    return -IRRELEVANT * (2 * len(wanted & keys_of(text, language)) / max(1, len(wanted)) - 1)


def _standalone(query: Query, texts: list[str], judges: Judges, rerank: Reranker) -> Query:
    """The query or a rewrite of it, whichever finds more among the units that bear on the query itself."""
    if not (query.earlier and texts):
        return query
    alone = rerank(query.text, texts)
    if placed_terms(query.text[:LONGEST_QUERY], query.language):
        floor = max(_UNRELATED, alone.max() - _NEAR)
        near = [at for at in np.argsort(-alone, kind="stable")[:_NEAREST] if alone[at] > floor]
        texts = [texts[at] for at in near]
    scores = {query.text: float(alone.max())}
    for text in rewrites(replace(query, text=query.text[:LONGEST_QUERY]), judges) if texts else ():
        scores[text] = float(rerank(text, texts).max())
    return replace(query, text=max(scores, key=scores.__getitem__))
