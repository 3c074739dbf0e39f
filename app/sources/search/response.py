"""Tells whose response a body is."""

from dataclasses import replace
from typing import Any

from app.errors import InvalidRequest
from app.sources.search import engines, gemini, replies
from app.sources.search.results import Json, ListTooLong, SearchResults, as_object, as_text, objects


def read_response(body: Any, pointer: str) -> SearchResults:
    try:
        return _read(body, pointer)
    except ListTooLong as error:
        raise InvalidRequest(str(error), code="limit_exceeded", pointer=pointer) from None


def _read(body: Any, pointer: str) -> SearchResults:
    events = objects(body) if isinstance(body, list) else [as_object(body)]
    errors = [("search_failed", f"The search failed: {error}") for error in filter(None, map(_error, events))]
    if any(map(gemini.recognises, events)):
        results = gemini.read(events, streamed=isinstance(body, list))
    elif read := engines.reader_of(as_object(body)) or replies.reader_of(as_object(body)):
        results = read(body)
    elif errors or body == []:
        results = SearchResults()
    else:
        raise InvalidRequest(
            "This is not a response of Gemini, OpenAI, Anthropic, Perplexity, Google Custom Search, Serper, "
            "Tavily, Brave, Exa, SearXNG or Elasticsearch. Send the whole body as it was returned, or put "
            "its results in `sources`.",
            code="unknown_search_response",
            pointer=pointer,
        )
    problems = errors + results.problems
    if not (results.hits or results.text.strip() or problems):
        problems = [("no_results", "The search found nothing.")]
    return replace(results, problems=problems)


def _error(body: Json) -> str | None:
    error = body.get("error") or body.get("detail") or ("statusCode" in body and body.get("message"))
    if not error:
        return None
    fields = as_object(error)
    messages = (
        error,
        *(fields.get(name) for name in ("message", "detail", "reason", "error", "status", "code")),
    )
    return next(filter(None, map(as_text, messages)), "the provider gave no reason.")[:300]
