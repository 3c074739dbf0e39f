"""Queries about what the sources cover and the answer does not."""

import re
from collections import defaultdict
from collections.abc import Iterator

from app.answers.candidates import is_question
from app.answers.question import Question
from app.answers.survey import Survey
from app.judges.panel import Judges
from app.sources.source import Passage
from app.text.escape import one_line
from app.text.values import Name, values
from app.text.words import terms

_PASSAGES = 60
_FEWEST, _MOST = 3, 5
_ON_TOPIC = 0.45
_SAME_AS_QUERY = 0.88
_SAME_ANGLE = 0.8
_TITLE_ENDS = re.compile(r" [|\-–—:·] | ?(?:\.\.\.|…)")
_PERSONAL = re.compile(r"(?i)\b(?:i|you|your|we|he|she|his|her|they|it|this|that|these|those)\b")
_NOT_A_QUERY = re.compile(r"[<>\[\]{}|`]|://|www\.")


def related_queries(
    question: Question, survey: Survey, answer: str, written: list[str], judges: Judges
) -> list[str]:
    """`written` are a language model's. The sources fill in when there are too few."""
    if len(written) >= _FEWEST:
        return written
    passages = survey.passages[:_PASSAGES]
    known = question.terms | set(terms(answer))
    ideas = [
        *(query for text in survey.grounded for query in text.queries),
        *(passage.text for passage in passages if _is_searchable_question(passage)),
        *_titles(passages),
        *_recurring_names(question, passages, known),
    ]
    fresh = [
        idea
        for idea in dict.fromkeys(one_line(idea) for idea in ideas)
        if 2 <= len(idea.split()) <= 14 and set(terms(idea)) - known and not _NOT_A_QUERY.search(idea)
    ][: 6 * _MOST]
    if not fresh or not question.english:
        return list(dict.fromkeys([*written, *fresh]))[:_MOST]
    fresh[:0] = written
    asked, *vectors = judges.embed([question.text, *fresh])
    chosen = list(range(len(written)))
    for place, vector in enumerate(vectors[len(written) :], start=len(written)):
        if _ON_TOPIC <= asked @ vector < _SAME_AS_QUERY and all(
            vector @ vectors[at] < _SAME_ANGLE for at in chosen
        ):
            chosen.append(place)
    return [fresh[place] for place in chosen[:_MOST]]


def _is_searchable_question(passage: Passage) -> bool:
    opens = re.match(r"(?:Wh[a-z]+|How|Is|Are|Was|Were|Do|Does|Did|Can)\b", passage.text)
    return is_question(passage) and bool(opens) and not _PERSONAL.search(passage.text)


def _titles(passages: list[Passage]) -> Iterator[str]:
    for title in dict.fromkeys(passage.source.title for passage in passages if passage.source.title):
        topic = _TITLE_ENDS.split(title)[0]
        if not title[len(topic) :].lstrip().startswith(("...", "…")):
            yield topic


def _recurring_names(question: Question, passages: list[Passage], known: frozenset[str]) -> list[str]:
    """Names that several pages bring up, each joined to the name that the query is about."""
    pages: dict[str, set[str]] = defaultdict(set)
    for passage in passages:
        for value in values(passage.text):
            if isinstance(value, Name) and not value.doubtful and len(value.words) <= 4:
                pages[passage.text[value.start : value.end]].add(passage.source.page)
    names = sorted(pages, key=lambda name: -len(pages[name]) * min(2, len(name.split())))
    topic = next((name for name in names if terms(name) and set(terms(name)) <= question.terms), None)
    if topic is None:
        return []
    return [
        f"{topic} and {name}"
        for name in names
        if len(pages[name]) > 1 and " " in name and not set(terms(name)) & known
    ]
