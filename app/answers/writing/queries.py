"""The model's related queries, without repeats and without anything but words."""

import re
from collections.abc import Sequence

from app.answers.survey import Survey
from app.answers.writing.cleaning import LINK_REMOVED, Cleaner
from app.answers.writing.replies import MOST_QUERIES
from app.judges.panel import Judges
from app.sources.planted import gives_orders
from app.text.language import is_english
from app.text.words import terms

_CONSIDERED = 20
_LONGEST = 200
_SAME_MEANING = 0.9
_RELATED = 0.3  # or else it must share a word with the query or the best passages
_TOPIC_PASSAGES = 10
_MARKUP = re.compile(r"[<>\[\]{}]|://")


def distinct_queries(survey: Survey, offered: Sequence[str], cleaner: Cleaner, judges: Judges) -> list[str]:
    query = survey.query
    known = set(terms(" ".join([query, *(passage.text for passage in survey.passages[:_TOPIC_PASSAGES])])))
    cleaned = (cleaner.clean(idea) for idea in offered[:_CONSIDERED])
    ideas = [query, *filter(_is_query, cleaned)]
    vectors = judges.embed(ideas) if is_english(query) else None

    def repeats(place: int, earlier: int) -> bool:
        alike = vectors is not None and vectors[place] @ vectors[earlier] >= _SAME_MEANING
        return bool(alike) or _gist(ideas[place]) == _gist(ideas[earlier])

    chosen = [0]
    for place in range(1, len(ideas)):
        related = (
            vectors is None
            or vectors[place] @ vectors[0] >= _RELATED
            or known.intersection(terms(ideas[place]))
        )
        if related and not any(repeats(place, earlier) for earlier in chosen):
            chosen.append(place)
    return [ideas[place] for place in chosen[1 : MOST_QUERIES + 1]]


def _is_query(idea: str) -> bool:
    is_clean = LINK_REMOVED not in idea and not _MARKUP.search(idea) and not gives_orders(idea)
    # One word of a script that has spaces is a key or a placeholder more often than a query.
    return is_clean and len(idea) <= _LONGEST and bool(terms(idea)) and (" " in idea or not idea.isascii())


def _gist(query: str) -> set[str]:
    """Who did it and when are different angles, though both are stop words."""
    return {*terms(query), *re.findall(r"\b(?:who|when|where|why|how)\b", query.lower())}
