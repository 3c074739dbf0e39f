"""Exa's search, contents and answer. A `summary` or an `answer` is a model's, and is not read."""

from app.sources.readers.reading import Json, Reading, as_list, as_object, as_text, excerpts, hit, objects


def recognises(body: Json) -> bool:
    if isinstance(body.get("results"), list):
        return (
            "requestId" in body
            or "statuses" in body
            or all("url" in result for result in objects(body["results"]))
        )
    cited = body.get("citations")
    return "answer" in body and (cited == [] or any("url" in result for result in objects(cited)))


def read(body: Json) -> Reading:
    key = "results" if isinstance(body.get("results"), list) else "citations"
    return Reading(
        [
            hit(
                f"/{key}/{place}",
                url=result.get("url"),
                title=result.get("title"),
                text=_text(result),
                date=result.get("publishedDate") or result.get("published_date") or result.get("date"),
            )
            for place, result in enumerate(objects(body[key]))
        ],
        [_failure(status) for status in objects(body.get("statuses")) if status.get("status") == "error"],
    )


def _failure(status: Json) -> tuple[str, str]:
    cause = as_text(as_object(status.get("error")).get("tag")) or "no reason is given"
    return "source_skipped", f"Exa could not fetch {as_text(status.get('id'))[:200]}: {cause[:60]}."


def _text(result: Json) -> str:
    # The text may have been cut to a length, and the highlights taken from beyond it.
    text = as_text(result.get("text") or result.get("snippet"))
    highlights = as_list(result.get("highlights"))
    searched = text if len(highlights) <= 100 else ""  # a repeat costs less than a search without bound
    return excerpts(text, *(highlight for highlight in highlights if as_text(highlight) not in searched))
