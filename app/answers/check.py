"""Someone else's text against sources: a verdict on each claim, and its markers corrected."""

import asyncio
from collections.abc import Iterator, Sequence

from app.answers.compose import compose
from app.answers.finding import Finding
from app.answers.markers import MarkedClaim, lists_references, split_claims, whole_claim
from app.answers.schemas import CheckRequest, CheckResult, CitationFault
from app.answers.verify import Statement, verify
from app.answers.writing.opinion import second_opinion
from app.run import Run
from app.settings import Settings
from app.sources import collect
from app.sources.source import Source
from app.wire import enforce_limit


def validate(request: CheckRequest, settings: Settings) -> None:
    """What can be refused before a job is accepted."""
    collect.validate(request.sources, (), settings)
    _pieces(request, settings)


async def check(request: CheckRequest, run: Run) -> CheckResult:
    await run.progress("reading")
    pieces = await asyncio.to_thread(_pieces, request, run.settings)
    collected = await asyncio.to_thread(
        collect.collect, request.sources, settings=run.settings, warn=run.warn
    )
    sources = collected.sources
    numbered = {source.position: source for source in sources}
    claims = [piece for piece in pieces if isinstance(piece, MarkedClaim)]
    if not claims:
        run.warn("no_claims", "The text holds only headings, questions, code or links.", "/text")

    if any(isinstance(piece, str) and lists_references(piece) for piece in pieces):
        detail = (
            "Lines that begin with [N] or `Sources: [N]` were kept as references: "
            "not checked, and not renumbered."
        )
        run.warn("references_kept", detail, "/text")

    await run.progress("checking")
    statements = [
        Statement(
            claim.text,
            tuple(numbered[marker] for marker in claim.markers if marker in numbered),
            previous=claim.previous,
        )
        for claim in claims
    ]
    findings = await asyncio.to_thread(verify, statements, sources, run)

    findings = await second_opinion(findings, run)

    in_order = iter(findings)
    checked = [piece if isinstance(piece, str) else next(in_order) for piece in pieces]
    supported = sum(finding.verdict == "supported" for finding in findings)
    return CheckResult(
        **dict(compose(checked, sources, _relevance(findings))),
        support=round(supported / len(findings), 3) if findings else None,
        citation_faults=list(_faults(claims, findings, numbered, len(request.sources))),
    )


def _pieces(request: CheckRequest, settings: Settings) -> list[str | MarkedClaim]:
    pointer = "/claims" if request.claims else "/text"

    def enforce(amount: int, what: str, setting: str) -> None:
        enforce_limit(amount, getattr(settings, setting), what=what, setting=setting, pointer=pointer)

    texts = [text.removeprefix("\ufeff") for text in request.claims or [request.text or ""]]
    enforce(sum(map(len, texts)), "characters", "max_draft_characters")
    if request.claims:
        enforce(len(texts), "claims", "max_claims")
        return [piece for text in texts for piece in ("\n\n", whole_claim(text))][1:]
    pieces = split_claims(texts[0])
    enforce(sum(isinstance(piece, MarkedClaim) for piece in pieces), "claims", "max_claims")
    return pieces


def _relevance(findings: Sequence[Finding]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for finding in findings:
        if finding.score is not None:
            for source in finding.cited:
                scores[source.id] = max(finding.score, scores.get(source.id, 0))
    return scores


def _faults(
    claims: Sequence[MarkedClaim], findings: Sequence[Finding], numbered: dict[int, Source], sent: int
) -> Iterator[CitationFault]:
    for place, (claim, finding) in enumerate(zip(claims, findings, strict=True)):
        pages = {source.page for source in finding.cited}
        for marker in claim.markers:
            if not 1 <= marker <= sent:
                yield CitationFault(claim=place, marker=marker, reason="out_of_range")
            elif marker not in numbered or numbered[marker].page not in pages:
                yield CitationFault(claim=place, marker=marker, reason="does_not_support")
