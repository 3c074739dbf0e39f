"""Someone else's text against sources: a verdict on each claim, and its markers corrected."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from app.checks import schemas
from app.checks.code import checked_code
from app.checks.schemas import CheckRequest, CheckResult, CitationFault
from app.errors import InvalidRequest
from app.grounding.checker import ClaimText, Finding
from app.grounding.citations import compose, marked
from app.grounding.claims import (
    CodeBlock,
    MarkedClaim,
    SkippedSentence,
    lists_references,
    split_claims,
    whole_claim,
)
from app.grounding.local import LocalChecker
from app.grounding.not_claims import assert_nothing
from app.llm.setup import choose_judge
from app.run import Run
from app.settings import Settings
from app.sources import collect
from app.sources.cleaning.characters import Displayed
from app.sources.source import Source
from app.text.sentences import Span
from app.wire import enforce_limit

Piece = str | MarkedClaim


def validate(request: CheckRequest, settings: Settings, model: str | None = None) -> None:
    """What can be refused before a job is accepted."""
    _require_model(request, bool(model or (choose_judge(settings, request.model))))
    collect.validate(request.sources, (), settings)
    _pieces(request, settings)


async def check(request: CheckRequest, run: Run) -> CheckResult:
    _require_model(request, bool(run.judge or run.writer))
    await run.progress("reading")
    collect.cleaned_json(request.claims or request.text, "/claims" if request.claims else "/text", run.warn)
    pieces = await asyncio.to_thread(_pieces, request, run.settings)
    collected = await asyncio.to_thread(
        collect.collect, request.sources, settings=run.settings, warn=run.warn
    )
    sources = collected.sources
    local = await asyncio.to_thread(
        run.local_checker, sources, query=request.query or "", threshold=request.threshold
    )
    if request.text:
        pieces = await asyncio.to_thread(_without_pleasantries, pieces, run)
    if any(isinstance(piece, str) and lists_references(piece) for piece in pieces):
        detail = (
            "Lines that begin with [N] or `Sources: [N]` were kept as references: "
            "not checked, and not renumbered."
        )
        run.warn("references_kept", detail, "/text")

    await run.progress("checking")
    numbered = {source.position: source for source in sources}
    claims = [piece for piece in pieces if isinstance(piece, MarkedClaim)]
    statements = [
        ClaimText(
            each.text, tuple(numbered[n] for n in each.markers if n in numbered), each.context, each.header
        )
        for each in claims
    ]
    findings = await run.checker(local, request.judge).check(statements)
    checked = await asyncio.to_thread(lambda: list(_in_place(pieces, findings, request, local, run)))
    return _result(
        request,
        [piece for piece, _ in checked],
        [markers for piece, markers in checked if isinstance(piece, Finding)],
        sources,
        run,
    )


def _require_model(request: CheckRequest, has_model: bool) -> None:
    if request.judge == "model" and not has_model:
        detail = '`judge: "model"` needs a language model. Set SYNTHESIS_JUDGE_MODEL or SYNTHESIS_MODEL.'
        raise InvalidRequest(detail, code="model_required", pointer="/judge")


def _pieces(request: CheckRequest, settings: Settings) -> list[Piece]:
    pointer = "/claims" if request.claims else "/text"

    def enforce(amount: int, what: str, setting: str) -> None:
        enforce_limit(amount, getattr(settings, setting), what=what, setting=setting, pointer=pointer)

    texts = [text.removeprefix("\ufeff") for text in request.claims or [request.text or ""]]
    enforce(sum(map(len, texts)), "characters", "max_draft_characters")
    texts = [Displayed(text).text for text in texts]
    if request.claims:
        enforce(len(texts), "claims", "max_claims")
        return [piece for text in texts for piece in ("\n\n", whole_claim(text))][1:]
    pieces = split_claims(texts[0])
    enforce(sum(isinstance(piece, MarkedClaim) for piece in pieces), "claims", "max_claims")
    return pieces


def _without_pleasantries(pieces: list[Piece], run: Run) -> list[Piece]:
    """A sentence that cites a source, and a table's row, are claims whatever they sound like."""
    unmarked = [
        each for each in pieces if isinstance(each, MarkedClaim) and not each.markers and not each.header
    ]
    empty = assert_nothing([ClaimText(each.text, context=each.context) for each in unmarked], run.judges)
    skipped = {each for each, is_empty in zip(unmarked, empty, strict=True) if is_empty}
    return [
        SkippedSentence(each.text) if isinstance(each, MarkedClaim) and each in skipped else each
        for each in pieces
    ]


def _in_place(
    pieces: list[Piece], findings: list[Finding], request: CheckRequest, local: LocalChecker, run: Run
) -> Iterator[tuple[str | Finding, tuple[int, ...]]]:
    """Each piece as it is returned, with the markers that the caller gave it."""
    in_order, displayed = iter(findings), Displayed(request.text or "")
    for piece in pieces:
        markers = piece.markers if isinstance(piece, MarkedClaim) else ()
        parts: list[str | Finding]
        if isinstance(piece, MarkedClaim):
            parts = [replace(next(in_order), place=Span(piece.start, piece.end) if request.text else None)]
        elif isinstance(piece, CodeBlock) and local.index.units:
            parts = list(
                checked_code(piece, list(local.sources), local.index, partial(run.warn, pointer="/text"))
            )
        else:
            parts = [piece]
        for part in parts:
            if isinstance(part, Finding) and part.place:
                part = replace(part, place=displayed.original(part.place))
            yield part, markers


def _result(
    request: CheckRequest,
    pieces: list[str | Finding],
    markers: list[tuple[int, ...]],
    sources: list[Source],
    run: Run,
) -> CheckResult:
    findings = [piece for piece in pieces if isinstance(piece, Finding)]
    if not findings:
        run.warn("no_claims", "The text states nothing that could be checked.", "/text")
    cited = compose(pieces, sources, _relevance(findings))
    verdicts = [finding.verdict for finding in findings]
    support = round(verdicts.count("supported") / len(verdicts), 3) if verdicts else None
    not_claims, start = [], 0
    for piece, segment in zip(filter(None, pieces), cited.segments, strict=True):
        if isinstance(piece, SkippedSentence):
            not_claims.append(schemas.NotClaim(text=piece, start=start, end=start + len(piece)))
        start += len(marked(segment))
    return CheckResult(
        **dict(cited),
        support=support,
        passed=support is None or (support >= request.min_support and "contradicted" not in verdicts),
        not_claims=not_claims,
        citation_faults=list(_faults(markers, findings, sources, len(request.sources))),
    )


def _relevance(findings: Sequence[Finding]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for finding in findings:
        if finding.score is not None:
            for source in finding.cited:
                scores[source.id] = max(finding.score, scores.get(source.id, 0))
    return scores


def _faults(
    markers: Sequence[tuple[int, ...]], findings: Sequence[Finding], sources: Sequence[Source], sent: int
) -> Iterator[CitationFault]:
    numbered = {source.position: source for source in sources}
    for place, (given, finding) in enumerate(zip(markers, findings, strict=True)):
        pages = {source.page for source in finding.cited}
        for marker in given:
            if not 1 <= marker <= sent:
                yield CitationFault(claim=place, marker=marker, reason="out_of_range")
            elif marker not in numbered or numbered[marker].page not in pages:
                source_id = numbered[marker].id if marker in numbered else None
                yield CitationFault(
                    claim=place, marker=marker, reason="does_not_support", source_id=source_id
                )
