"""Sources as the pages show them: each quote marked, with the words around it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from app.grounding.schemas import CitedText, Claim, SourceText
from app.sources.addresses import address_in

_CONTEXT = 140
_ROLES = ("contradicts", "supports", "nearest")  # where quotes overlap, the first of these is shown


class Excerpt(NamedTuple):
    text: str
    claims: tuple[int, ...] = ()  # those that quote it
    role: str = ""


@dataclass(frozen=True)
class QuotedSource:
    source: SourceText
    number: int  # its place among the result's sources, from 1
    marker: int | None
    excerpts: list[Excerpt]
    pages: list[int]  # those that are quoted

    @property
    def address(self) -> str | None:
        """A path or other address that is no link."""
        return None if self.source.url else address_in(self.source.metadata)


def quote_role(claim: Claim) -> str:
    """Returns what the claim's quotes are to it."""
    if not claim.evidence:
        return "nearest"
    return {"supported": "supports", "contradicted": "contradicts"}.get(claim.verdict, "nearest")


def quoted_sources(result: CitedText) -> tuple[list[QuotedSource], list[QuotedSource]]:
    """Those that the text cites or quotes, in the order of their markers; then the others."""
    used: list[QuotedSource] = []
    others: list[QuotedSource] = []
    for shown in _quoted(result, whole=False):
        (used if shown.marker or any(each.claims for each in shown.excerpts) else others).append(shown)
    return sorted(used, key=lambda shown: shown.marker or len(result.citations) + 1), others


def whole_source(result: CitedText, number: int) -> QuotedSource:
    return _quoted(result, whole=True)[number - 1]


def _quoted(result: CitedText, whole: bool) -> list[QuotedSource]:
    quotes, pages = defaultdict(list), defaultdict(set)
    for place, claim in enumerate(result.claims):
        for evidence in claim.evidence or claim.closest:
            quotes[evidence.source_id].append((evidence.start, evidence.end, place))
            pages[evidence.source_id].add(evidence.page or 0)
    markers: dict[str, int] = {}
    for citation in result.citations:
        copies = [source_id for source_id in citation.source_ids if source_id in quotes]
        markers |= dict.fromkeys(copies or citation.source_ids[:1], citation.index)
    roles = [quote_role(claim) for claim in result.claims]
    return [
        QuotedSource(
            source,
            number,
            markers.get(source.id),
            _excerpts(source.text, quotes[source.id], roles, whole),
            sorted(pages[source.id] - {0}),
        )
        for number, source in enumerate(result.sources, 1)
    ]


def _excerpts(text: str, quotes: list[tuple[int, int, int]], roles: list[str], whole: bool) -> list[Excerpt]:
    """Quotes may overlap, so the text is cut wherever one begins or ends."""
    edges: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for start, end, claim in quotes:
        edges[start][claim] += 1
        edges[end][claim] -= 1
    excerpts = []
    open_quotes: Counter[int] = Counter()
    for start, end in pairwise(sorted({0, len(text), *edges})):
        open_quotes.update(edges[start])
        words = text[start:end]
        if claims := tuple(sorted(+open_quotes)):
            excerpts.append(Excerpt(words, claims, min((roles[each] for each in claims), key=_ROLES.index)))
        else:
            excerpts.append(
                Excerpt(words if whole else abridged(words, start > 0 or not quotes, end < len(text)))
            )
    return excerpts


def abridged(text: str, keep_start: bool, keep_end: bool) -> str:
    """Cuts out the middle of a long text, between words where it has any."""
    if len(text) <= _CONTEXT * (keep_start + keep_end) + 40:
        return text
    head = text[:_CONTEXT].rsplit(" ", 1)[0] + " " if keep_start else ""
    tail = " " + text[-_CONTEXT:].split(" ", 1)[-1] if keep_end else ""
    return f"{head}…{tail}"
