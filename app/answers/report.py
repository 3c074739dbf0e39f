"""Answers and checks, for people."""

from collections import Counter

from app.answers.schemas import (
    AnswerResult,
    CheckResult,
    Citation,
    CitationFault,
    CitedText,
    Claim,
    Confidence,
    Disagreement,
    Evidence,
    SourceText,
)
from app.reports.blocks import (
    Badge,
    Block,
    Bullets,
    Group,
    Inline,
    Marker,
    Panel,
    Paragraph,
    Quote,
    Report,
    Span,
    Tag,
    Text,
    Tone,
)
from app.reports.commonmark import read_inline, read_markdown
from app.text.escape import one_line

VERDICT_TONES: dict[str, Tone] = {
    "supported": "good",
    "uncertain": "warn",
    "unsupported": "bad",
    "contradicted": "bad",
    "unchecked": "muted",
}
LEVEL_TONES: dict[str, Tone] = {"high": "good", "medium": "warn", "low": "bad", "uncertain": "muted"}
STANDING_TONES: dict[str, Tone] = {"consensus": "good", "minority": "warn", "split": "accent"}


def answer_report(result: AnswerResult) -> Report:
    dropped: list[Text] = [
        [_verdict(claim.verdict), " ", *read_inline(claim.text), Span(f" {claim.reason}", "muted")]
        for claim in result.dropped_claims
    ]
    return Report(
        result.query,
        [
            *marked_text(result),
            *_confidence(result.confidence),
            *(_disagreement(disagreement, result) for disagreement in result.disagreements),
            *_listed("Left out of the answer", Bullets(dropped)),
            *_sources(result),
            *_listed("Related queries", Bullets(result.related_queries)),
        ],
    )


def check_report(result: CheckResult) -> Report:
    sources = {source.id: source for source in result.sources}
    claims = Bullets([_checked(claim, sources) for claim in result.claims], start=1)
    faults = Bullets([describe_fault(fault) for fault in result.citation_faults])
    return Report(
        "Check against sources",
        [
            support_badge(result),
            *marked_text(result),
            *_listed("Claims", claims),
            *_listed("Wrong markers", faults),
            *_sources(result),
        ],
    )


def marked_text(result: CitedText) -> list[Block]:
    """The text with its markers as links, and a verdict after each claim that is not supported."""
    pieces: list[str | Inline] = []
    for segment in result.segments:
        pieces += [segment.text, *_markers(segment.citations, result, segment.claim)]
        if segment.claim is not None and (verdict := result.claims[segment.claim].verdict) != "supported":
            pieces += [" ", _verdict(verdict, segment.claim)]
    return read_markdown(pieces)


def support_badge(result: CheckResult) -> Badge:
    counts = Counter(claim.verdict for claim in result.claims)
    if not counts:
        return Badge("No claims", "muted", "The text states nothing that could be checked.")
    tones = {VERDICT_TONES[verdict] for verdict in counts}
    tone: Tone = "bad" if "bad" in tones else "good" if tones == {"good"} else "warn"
    others = ", ".join(f"{count} {verdict}" for verdict, count in counts.items() if verdict != "supported")
    label = f"{counts['supported']} of {len(result.claims)} supported"
    return Badge(label, tone, Span(f"({others})", "muted") if others else "")


def describe_fault(fault: CitationFault) -> str:
    reason = "which does not exist" if fault.reason == "out_of_range" else "which does not support it"
    return f"Claim {fault.claim + 1} cited source {fault.marker}, {reason}."


def source_name(source: Citation | SourceText) -> str:
    source_id = source.source_ids[0] if isinstance(source, Citation) else source.id
    return one_line(source.title or source.site or source.url or f"Source {source_id}")


def _markers(numbers: list[int], result: CitedText, claim: int | None = None) -> list[Inline]:
    return [Marker(number, result.citations[number - 1].url, claim) for number in numbers]


def _verdict(verdict: str, claim: int | None = None) -> Tag:
    return Tag(verdict, VERDICT_TONES[verdict], claim)


def _listed(title: str, bullets: Bullets) -> list[Block]:
    return [Panel(title, [bullets])] if bullets.items else []


def _confidence(confidence: Confidence) -> list[Block]:
    score = Span(f"({confidence.score:.2f})", "muted")
    badge = Badge(f"Confidence: {confidence.level}", LEVEL_TONES[confidence.level], score)
    return [badge, Bullets(confidence.reasons)] if confidence.reasons else [badge]


def _disagreement(disagreement: Disagreement, result: CitedText) -> Panel:
    sides: list[Text] = [
        [
            Tag(side.standing, STANDING_TONES[side.standing]),
            " ",
            *read_inline(side.statement),
            *_markers(side.citations, result),
        ]
        for side in disagreement.positions
    ]
    return Panel("Sources disagree", [Paragraph(disagreement.about), Bullets(sides)], "warn")


def _sources(result: CitedText) -> list[Block]:
    return _listed("Sources", Bullets([_source(citation) for citation in result.citations], start=1))


def _source(citation: Citation) -> Group:
    name = source_name(citation)
    lines = [Span(name, url=citation.url, bold=True)]
    if (address := citation.url or citation.site) and address != name:
        lines += [Span("\n"), Span(one_line(address), "accent", url=citation.url)]
    snippet = [Quote([Paragraph(one_line(citation.snippet))])] if citation.snippet else []
    return Group([Paragraph(lines), *snippet])


def _checked(claim: Claim, sources: dict[str, SourceText]) -> Group:
    statement = Paragraph([_verdict(claim.verdict), " ", *read_inline(claim.text)])
    return Group([statement, *(_quote(found, sources[found.source_id]) for found in claim.evidence)])


def _quote(evidence: Evidence, source: SourceText) -> Quote:
    origin = Span(source_name(source), "muted", url=source.url)
    return Quote([Paragraph([f"“{one_line(evidence.quote)}” — ", origin])])
