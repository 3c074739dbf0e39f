"""Makes a follow-up stand alone, with no language model. The relevance judge picks among the rewrites."""

from functools import reduce

from app.answers.context import Query
from app.errors import StartupError
from app.judges.panel import Judges
from app.text.terms import Term, placed_terms

_MOST_NEW_TERMS = 3  # a follow-up with more is a question of its own
_ALIKE = 0.4  # the cosine from which one word can take another's place


def rewrites(query: Query, judges: Judges) -> list[str]:
    """The last query with the follow-up's words put in, or else the follow-up after what was spoken of."""

    def resolved(before: str, text: str) -> str:
        return _substituted(before, text, query.language, judges) or _after_topic(
            before, text, query.language
        )

    last = reduce(resolved, query.earlier)
    if substituted := _substituted(last, query.text, query.language, judges):
        return [substituted]
    found = [_after_topic(last, query.text, query.language)]
    if not placed_terms(query.text, query.language):  # "Why?" asks about the reply
        found.append(
            f"{_words(query.last_reply, placed_terms(query.last_reply, query.language))}: {query.text}"
        )
    if names := [
        each
        for each in _new_terms(query.last_reply, last, query.language)
        if _is_name(query.last_reply, each, 0)
    ]:
        # "She" may stand for someone whom only the reply has named.
        found.append(f"{_words(query.last_reply, names[:_MOST_NEW_TERMS])}: {query.text}")
    return found


def _substituted(before: str, text: str, language: str, judges: Judges) -> str | None:
    """After "How much is an adult ticket?", "And for a child?" gives "How much is an child ticket?"."""
    new, old = _new_terms(text, before, language), _new_terms(before, text, language)
    if not (old and 0 < len(new) <= _MOST_NEW_TERMS):
        return None
    words = [_words(text, new), *(_words(before, [term]) for term in old)]
    try:
        added, *vectors = judges.embed(words, multilingual=language != "en")
    except StartupError:
        return None

    def likeness(place: int) -> float:
        term = old[place]
        names = _is_name(before, term) and all(_is_name(text, each) for each in new)
        figures = bool(term.figure) and any(each.figure for each in new)
        return float(added @ vectors[place]) + _ALIKE * (names or figures)

    best = max(range(len(old)), key=likeness)
    if likeness(best) < _ALIKE:
        return None
    return before[: old[best].start] + words[0] + before[old[best].end :]


def _after_topic(before: str, text: str, language: str) -> str:
    """The follow-up after the names of the query before it, or else after all of that query's terms."""
    terms = _new_terms(before, text, language)
    names = [term for term in terms if _is_name(before, term)] if placed_terms(text, language) else []
    return f"{_words(before, names or terms)}: {text}" if terms else text


def _new_terms(text: str, other: str, language: str) -> list[Term]:
    known = {key for term in placed_terms(other, language) for key in term.keys}
    return [term for term in placed_terms(text, language) if known.isdisjoint(term.keys)]


def _is_name(text: str, term: Term, earliest: int = 1) -> bool:
    return term.start >= earliest and text[term.start].isupper()


def _words(text: str, terms: list[Term]) -> str:
    return " ".join(text[term.start : term.end] for term in terms)
