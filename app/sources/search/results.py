"""What every reader gives back, and the tolerant access to JSON that they share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from app.sources.schemas import SourceInput

Json = dict[str, Any]

_LONGEST_LIST = 10_000  # far more than any provider sends


class ListTooLong(Exception):
    pass


@dataclass(frozen=True)
class Hit:
    pointer: str  # within the response
    source: SourceInput


@dataclass(frozen=True)
class Support:
    """A stretch of a grounded text in code points, and the places in `hits` of what backs it."""

    start: int
    end: int
    hits: tuple[int, ...]


@dataclass(frozen=True)
class SearchResults:
    hits: list[Hit] = field(default_factory=list)
    problems: list[tuple[str, str]] = field(default_factory=list)  # a warning's code and detail
    # Only from a provider whose model writes an answer:
    text: str = ""
    supports: list[Support] = field(default_factory=list)
    queries: tuple[str, ...] = ()
    suggestions_html: str | None = None


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_list(value: Any) -> list[Any]:
    if not isinstance(value, list):
        return []
    if len(value) > _LONGEST_LIST:
        raise ListTooLong(f"It holds a list of {len(value):,} entries; the limit is {_LONGEST_LIST:,}.")
    return value


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Json]:
    """Returns an object for each entry, an empty one for an entry of another type."""
    return [as_object(entry) for entry in as_list(value)]


def located(holder: Json, sections: Iterable[str]) -> Iterator[tuple[str, Json]]:
    """Yields each result with its pointer. A section is a list of results, or a single one."""
    for name in sections:
        if single := as_object(holder.get(name)):
            yield f"/{name}", single
        for place, result in enumerate(objects(holder.get(name))):
            yield f"/{name}/{place}", result


def hit(pointer: str, *, url: Any, title: Any, text: str, date: Any = None, site: Any = None) -> Hit:
    fields = {"url": url, "title": title, "text": text, "published_at": date, "site": site}
    texts: Json = {name: as_text(value) for name, value in fields.items()}
    return Hit(pointer, SourceInput.model_construct(**texts))


def excerpts(*texts: Any) -> str:
    """Joins excerpts of one page as paragraphs, so that no sentence runs from one into the next."""
    return "\n\n".join(dict.fromkeys(text for text in texts if as_text(text).strip()))
