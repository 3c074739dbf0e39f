"""Turns everything that a request offers as evidence into one list of clean sources."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, NamedTuple

from app.errors import InvalidRequest
from app.settings import Settings
from app.sources.addresses import publisher_of, web_url
from app.sources.authority import Authority, load_authority
from app.sources.cleaning import clean_line, clean_text
from app.sources.dates import read_date, without_leading_date
from app.sources.duplicates import link_duplicates
from app.sources.readers.page import read_page
from app.sources.readers.reading import Reading
from app.sources.readers.response import read_response
from app.sources.schemas import SourceInput
from app.sources.source import Anchor, GroundedText, Source
from app.wire import enforce_limit

Warn = Callable[[str, str, str | None], None]


@dataclass(frozen=True)
class Collected:
    sources: list[Source]
    grounded: list[GroundedText]


class _Entry(NamedTuple):
    given: SourceInput
    pointer: str
    origin: Literal["caller", "search", "grounding", "inherited"]


def validate(
    sources: Sequence[SourceInput], responses: Sequence[Any], settings: Settings, *, pointer: str = "/sources"
) -> None:
    """What can be refused before a job is accepted. It cleans no text."""

    def enforce(amount: int, what: str, at: str) -> None:
        enforce_limit(amount, settings.max_sources, what=what, setting="max_sources", pointer=at)

    enforce(len(sources), "sources", pointer)
    enforce(len(responses), "search responses", "/search_responses")
    places: dict[str, int] = {}
    for place, source in enumerate(sources):
        if (name := _own_id(source)) and places.setdefault(name, place) != place:
            detail = f"The id {name[:80]!r} is already that of {pointer}/{places[name]}."
            raise InvalidRequest(detail, code="duplicate_source_id", pointer=f"{pointer}/{place}/id")
    count = len(sources)
    for at, reading in _readings(responses):
        count += len(reading.hits)
        enforce(count, "sources", at)


def collect(
    sources: Sequence[SourceInput],
    responses: Sequence[Any] = (),
    inherited: Sequence[SourceInput] = (),
    *,
    settings: Settings,
    warn: Warn,
    pointer: str = "/sources",
) -> Collected:
    entries = [_Entry(source, f"{pointer}/{place}", "caller") for place, source in enumerate(sources)]
    answers: list[tuple[Reading, int]] = []
    for at, reading in _readings(responses):
        for code, detail in reading.problems:
            warn(code, clean_line(detail) or "", at)
        if reading.text.strip():
            answers.append((reading, len(entries)))
        entries += [
            _Entry(hit.source, at + hit.pointer, "grounding" if reading.text else "search")
            for hit in reading.hits
        ]
    # Each follow-up inherits from the one before, so a chain of them would grow without end.
    room = max(0, settings.max_sources - len(entries))
    if len(inherited) > room:
        detail = (
            f"The last {len(inherited) - room} sources of the earlier answer were left out, to stay within "
            f"{settings.max_sources} sources (SYNTHESIS_MAX_SOURCES)."
        )
        warn("source_skipped", detail, "/previous_answer_id")
    entries += [_Entry(source, "/previous_answer_id", "inherited") for source in inherited[:room]]

    authority = load_authority(settings.authority_file)
    read = [
        _source(entry, name, position, authority, warn)
        for position, (entry, name) in enumerate(zip(entries, _ids(entries), strict=True), 1)
    ]
    grounded = [_grounded(reading, read[first:]) for reading, first in answers]
    return Collected(link_duplicates([source for source in read if source]), grounded)


def _readings(responses: Sequence[Any]) -> Iterator[tuple[str, Reading]]:
    for place, body in enumerate(responses):
        pointer = f"/search_responses/{place}"
        yield pointer, read_response(body, pointer)


def _own_id(source: SourceInput) -> str:
    return (source.id or "").strip()


def _ids(entries: Sequence[_Entry]) -> Iterator[str]:
    own = [_own_id(entry.given) if entry.origin == "caller" else "" for entry in entries]
    taken = set(own)
    for position, name in enumerate(own, 1):
        default, attempt = str(position), 1
        while default in taken:
            attempt += 1
            default = f"{position}-{attempt}"
        yield name or default


def _source(entry: _Entry, name: str, position: int, authority: Authority, warn: Warn) -> Source | None:
    given = entry.given
    if (given.source or "").strip().lower() == "error":
        said = clean_line((given.text or given.title or "")[:200]) or "no reason is given."
        warn("source_skipped", f"Source {name} is a search tool's error: {said}", entry.pointer)
        return None
    text, title, found_date = _content(entry, warn)
    url = web_url(given.url)
    if not text and not url and not (title and entry.origin in ("grounding", "inherited")):
        warn("source_skipped", f"Source {name} has no text.", entry.pointer)
        return None
    if not text and entry.origin in ("caller", "search"):
        warn("source_without_text", f"Source {name} has no text, and its URL is not fetched.", entry.pointer)
    if url is None and (given.url or "").strip():
        warn("url_ignored", f"The URL of source {name} is not an http or https address.", entry.pointer)
    published_at = read_date(given.published_at or "")
    if published_at is None and entry.origin == "caller" and (given.published_at or "").strip():
        detail = f"The date of source {name} does not name one certain day. Write it as YYYY-MM-DD."
        warn("date_ignored", detail, entry.pointer)
    host = publisher_of(web_url(given.site)) or publisher_of(url)
    return Source(
        id=name,
        text=text,
        url=url,
        title=title,
        site=host or clean_line(given.site),
        published_at=published_at or found_date,
        authority=authority.of(host) if given.authority is None and host else given.authority,
        position=position,
    )


def _content(entry: _Entry, warn: Warn) -> tuple[str, str | None, date | None]:
    """The clean text and title, and the date that the text or the page carries."""
    given = entry.given
    if entry.origin == "inherited":
        return given.text or "", given.title, None
    text, day = without_leading_date(clean_text(given.text or ""))
    title = clean_line(given.title)
    if given.html:
        page = read_page(given.html)
        if not page.complete:
            warn("page_cut_off", "The page's HTML is too broken to be read to its end.", entry.pointer)
        text = max(text, clean_text(page.text), key=len)
        title = title or clean_line(page.title)
        day = read_date(page.published_at or "") or day
    return text, title, day


def _grounded(reading: Reading, sources: Sequence[Source | None]) -> GroundedText:
    backers: dict[tuple[int, int], list[str]] = {}
    for support in reading.supports:
        ids = [source.id for place in support.hits if (source := sources[place])]
        backers.setdefault((support.start, support.end), []).extend(ids)
    anchors = [Anchor(*span, tuple(dict.fromkeys(ids))) for span, ids in sorted(backers.items()) if ids]
    return GroundedText(reading.text, tuple(anchors), reading.queries, reading.suggestions_html)
