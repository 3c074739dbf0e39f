"""Serper's Google results."""

from app.sources.readers.reading import Json, Reading, as_object, as_text, excerpts, hit, located

_SECTIONS = ("organic", "answerBox", "knowledgeGraph", "peopleAlsoAsk", "news", "topStories", "videos")
_TEXTS = ("question", "snippet", "description", "answer")


def recognises(body: Json) -> bool:
    return "searchParameters" in body or isinstance(body.get("organic"), list)


def read(body: Json) -> Reading:
    hits = []
    for pointer, result in located(body, _SECTIONS):
        facts = (f"- {name}: {as_text(value)}" for name, value in as_object(result.get("attributes")).items())
        text = excerpts(*map(result.get, _TEXTS), "\n".join(facts)) or as_text(result.get("title"))
        url = result.get("link") or result.get("descriptionLink") or result.get("website")
        hits.append(hit(pointer, url=url, title=result.get("title"), text=text, date=result.get("date")))
    return Reading(hits)
