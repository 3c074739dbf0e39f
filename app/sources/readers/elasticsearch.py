"""The hits of Elasticsearch and OpenSearch. An index has its owner's fields, so the usual names are tried."""

from typing import Any

from app.sources.readers.reading import Hit, Json, Reading, as_list, as_object, as_text, excerpts, located
from app.sources.schemas import SourceInput

_NAMES = {
    "text": ("text", "content", "body", "body_content", "page_content", "passage_text"),
    "title": ("title", "name"),
    "url": ("url", "link"),
    "published_at": ("published_at", "published_date", "date"),
}
_LONGEST_LIST_OF_FIGURES = 32  # a longer one is an embedding


def recognises(body: Json) -> bool:
    return isinstance(as_object(body.get("hits")).get("hits"), list)


def read(body: Json) -> Reading:
    hits = [_hit(f"/hits{pointer}", found) for pointer, found in located(body["hits"], ["hits"])]
    partial = body.get("timed_out") or as_object(body.get("_shards")).get("failed")
    problem = ("search_failed", "The search timed out or failed on some shards, so its hits are partial.")
    return Reading(hits, [problem] if partial else [])


def _hit(pointer: str, found: Json) -> Hit:
    # `fields` holds every value in a list.
    listed = {name: as_list(value) for name, value in as_object(found.get("fields")).items()}
    given = as_object(found.get("_source")) or {n: v[0] if len(v) == 1 else v for n, v in listed.items()}
    record = {name: value for name, value in given.items() if not _is_embedding(value)}
    names = {ours: next((n for n in names if as_text(record.get(n))), "") for ours, names in _NAMES.items()}
    fields: Json = {ours: record[name] for ours, name in names.items() if name}
    highlights = (piece for pieces in as_object(found.get("highlight")).values() for piece in as_list(pieces))
    if "text" not in fields:
        fields |= {"text": excerpts(*highlights), "data": record or None}
    others = {name: value for name, value in record.items() if name not in (names["text"], "metadata")}
    place = {name: found[name] for name in ("_index", "_id") if name in found}
    metadata = place | (others if names["text"] else {}) | as_object(record.get("metadata"))
    return Hit(pointer, SourceInput.model_construct(**fields, metadata=metadata or None))


def _is_embedding(value: Any) -> bool:
    return (
        isinstance(value, list)
        and len(value) > _LONGEST_LIST_OF_FIGURES
        and isinstance(value[0], int | float)
    )
