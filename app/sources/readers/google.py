"""Google Custom Search."""

import re

from app.sources.readers.reading import Json, Reading, as_object, as_text, hit, objects


def recognises(body: Json) -> bool:
    if body.get("kind") == "customsearch#search" or "searchInformation" in body:
        return True
    return any("link" in item for item in objects(body.get("items")))  # trimmed with `fields=`


def read(body: Json) -> Reading:
    return Reading(
        [
            hit(
                f"/items/{place}",
                url=item.get("link"),
                title=item.get("title"),
                # Its line breaks only wrap the snippet.
                text=re.sub(r"\s+", " ", as_text(item.get("snippet") or item.get("htmlSnippet"))),
                date=_published(item),
            )
            for place, item in enumerate(objects(body.get("items")))
        ]
    )


def _published(item: Json) -> str:
    tags = objects(as_object(item.get("pagemap")).get("metatags"))
    return as_text(tags[0].get("article:published_time")) if tags else ""
