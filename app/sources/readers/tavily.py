"""Tavily's search and extract. Its `answer` is a model's, and is not read."""

import re

from app.sources.readers.reading import Json, Reading, as_text, hit, objects


def recognises(body: Json) -> bool:
    if not isinstance(body.get("results"), list):
        return False
    has_content = any("content" in result or "raw_content" in result for result in objects(body["results"]))
    return has_content or "response_time" in body


def read(body: Json) -> Reading:
    hits = [
        hit(
            f"/results/{place}",
            url=result.get("url"),
            title=result.get("title"),
            text=max(
                _with_lines(as_text(result.get("content"))), as_text(result.get("raw_content")), key=len
            ),
            date=result.get("published_date") or result.get("publishedDate"),
        )
        for place, result in enumerate(objects(body["results"]))
    ]
    failures = [
        ("source_skipped", f"Tavily could not fetch {as_text(failed.get('url'))[:200]}.")
        for failed in objects(body.get("failed_results"))
    ]
    return Reading(hits, failures)


def _with_lines(content: str) -> str:
    """Tavily joins a page's lines with a full stop, whatever they end in."""
    return re.sub(r"(?<=[|:])\. |(?<=[.?!]) (?=\| |[*-] [A-Z*\[])", "\n", content)
