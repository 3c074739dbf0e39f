"""Brave's web, news and video search, and its LLM context. Its `summarizer` is a model's, and is not read."""

from collections.abc import Iterator

from app.sources.readers.reading import (
    Hit,
    Json,
    Reading,
    as_list,
    as_object,
    as_text,
    excerpts,
    hit,
    located,
    objects,
)

_SECTIONS = ("web", "news", "infobox", "faq", "discussions", "videos", "locations")


def recognises(body: Json) -> bool:
    if body.get("type") in ("search", "news", "videos") or "generic" in as_object(body.get("grounding")):
        return True
    return any("results" in as_object(body.get(section)) for section in _SECTIONS)


def read(body: Json) -> Reading:
    if grounding := as_object(body.get("grounding")):
        found = located(grounding, ("generic", "poi", "map"))
        return Reading(
            [_context(f"/grounding{at}", result, as_object(body.get("sources"))) for at, result in found]
        )
    return Reading([_hit(pointer, result) for pointer, result in _results(body)])


def _context(pointer: str, result: Json, sources: Json) -> Hit:
    # `age` spells one day in several ways, the first of them in full.
    ages = as_list(as_object(sources.get(as_text(result.get("url")))).get("age"))
    text = excerpts(*as_list(result.get("snippets")))
    title = result.get("title") or result.get("name")
    return hit(pointer, url=result.get("url"), title=title, text=text, date=next(iter(ages), None))


def _results(body: Json) -> Iterator[tuple[str, Json]]:
    sections = {f"/{name}": as_object(body.get(name)) for name in _SECTIONS} | {"": body}
    for pointer, section in sections.items():
        for place, result in enumerate(objects(section.get("results"))):
            yield f"{pointer}/results/{place}", result


def _hit(pointer: str, result: Json) -> Hit:
    forum, asked = as_object(result.get("data")), as_object(result.get("qa"))
    text = excerpts(
        result.get("description"),
        result.get("long_desc"),
        *as_list(result.get("extra_snippets")),
        *(holder.get("question") for holder in (result, forum, asked)),
        as_object(result.get("answer")).get("text") or result.get("answer"),
        as_object(asked.get("answer")).get("text"),
        forum.get("top_comment"),
        "\n".join(_attributes(result)),
    )
    # `age` is often relative, as in "4 days ago".
    date = result.get("page_age") or result.get("age")
    return hit(pointer, url=result.get("url"), title=result.get("title"), text=text, date=date)


def _attributes(infobox: Json) -> Iterator[str]:
    for pair in map(as_list, as_list(infobox.get("attributes"))):
        if len(pair) == 2 and all(map(as_text, pair)):
            yield f"- {pair[0].replace('<br>', ' ')}: {pair[1].replace('<br>', ', ')}"
