"""Sources as the answer page shows them: each quote marked, with the words around it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from app.grounding.schemas import CitedText, SourceText
from app.sources.addresses import address_in

_CONTEXT = 140


class Stretch(NamedTuple):
    text: str
    claims: tuple[int, ...] = ()  # those that quote it


@dataclass(frozen=True)
class QuotedSource:
    source: SourceText
    marker: int | None
    stretches: list[Stretch]
    pages: list[int]  # those that are quoted

    @property
    def address(self) -> str | None:
        """A path or other address that is no link."""
        return None if self.source.url else address_in(self.source.metadata)


def quoted_sources(result: CitedText) -> tuple[list[QuotedSource], list[QuotedSource]]:
    """Those that the text cites or quotes, in the order of their markers; then the others."""
    quotes, pages = defaultdict(list), defaultdict(set)
    for place, claim in enumerate(result.claims):
        for evidence in claim.evidence or claim.closest:
            quotes[evidence.source_id].append((evidence.start, evidence.end, place))
            pages[evidence.source_id].add(evidence.page or 0)
    markers: dict[str, int] = {}
    for citation in result.citations:
        copies = [source_id for source_id in citation.source_ids if source_id in quotes]
        markers |= dict.fromkeys(copies or citation.source_ids[:1], citation.index)
    used: list[QuotedSource] = []
    others: list[QuotedSource] = []
    for source in result.sources:
        shown = QuotedSource(
            source,
            markers.get(source.id),
            _stretches(source.text, quotes.get(source.id, [])),
            sorted(pages[source.id] - {0}),
        )
        (used if source.id in markers or source.id in quotes else others).append(shown)
    return sorted(used, key=lambda shown: shown.marker or len(markers) + 1), others


def _stretches(text: str, quotes: list[tuple[int, int, int]]) -> list[Stretch]:
    """Quotes may overlap, so the text is cut wherever one begins or ends."""
    edges: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for start, end, claim in quotes:
        edges[start][claim] += 1
        edges[end][claim] -= 1
    stretches = []
    open_quotes: Counter[int] = Counter()
    for start, end in pairwise(sorted({0, len(text), *edges})):
        open_quotes.update(edges[start])
        if claims := tuple(sorted(+open_quotes)):
            stretches.append(Stretch(text[start:end], claims))
        else:
            stretches.append(Stretch(abridged(text[start:end], start > 0 or not quotes, end < len(text))))
    return stretches


def abridged(text: str, keep_start: bool, keep_end: bool) -> str:
    """Cuts out the middle of a long text, between words where it has any."""
    if len(text) <= _CONTEXT * (keep_start + keep_end) + 40:
        return text
    head = text[:_CONTEXT].rsplit(" ", 1)[0] + " " if keep_start else ""
    tail = " " + text[-_CONTEXT:].split(" ", 1)[-1] if keep_end else ""
    return f"{head}…{tail}"
