"""Checks, for people."""

from collections import Counter

from app.checks.schemas import CheckResult, CitationFault
from app.grounding.report import (
    VERDICT_TONES,
    checked_claim,
    listed,
    marked_text,
    source_list,
    source_title,
)
from app.reports.blocks import (
    Badge,
    Bullets,
    Report,
    Span,
    Tone,
)


def check_report(result: CheckResult) -> Report:
    claims = Bullets([checked_claim(claim, result) for claim in result.claims], start=1)
    faults = Bullets([describe_fault(fault, result) for fault in result.citation_faults])
    return Report(
        "Check against sources",
        [
            support_badge(result),
            *marked_text(result),
            *listed("Claims", claims),
            *listed("Wrong markers", faults),
            *source_list(result),
        ],
    )


def support_badge(result: CheckResult) -> Badge:
    counts = Counter(claim.verdict for claim in result.claims)
    if not counts:
        return Badge("No claims", "muted", "The text states nothing that could be checked.")
    tones = {VERDICT_TONES[verdict] for verdict in counts}
    tone: Tone = "bad" if "bad" in tones else "good" if tones == {"good"} else "warn"
    others = ", ".join(f"{count} {verdict}" for verdict, count in counts.items() if verdict != "supported")
    label = f"{counts['supported']} of {len(result.claims)} supported"
    return Badge(label, tone, Span(f"({others})", "muted") if others else "")


def describe_fault(fault: CitationFault, result: CheckResult) -> str:
    """Names the source, since the result's markers are numbered anew."""
    source_id = fault.source_id or str(fault.marker)  # earlier results have only the default id
    source = next((each for each in result.sources if each.id == source_id), None)
    if fault.reason == "out_of_range":
        return f"Claim {fault.claim + 1} cited source {fault.marker}, which does not exist."
    name = f"“{source_title(source)}”" if source else f"entry {fault.marker} of the request's sources"
    return f"Claim {fault.claim + 1} cited {name}, which does not support it."
