"""Ties statements of a proposal to the quotes that support them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from app.grounding import checker
from app.proposals.findings import Findings
from app.proposals.schemas import ProposalEvidence
from app.proposals.validation.documents import strings_in
from app.run import Run
from app.text.escape import escape_markdown
from app.text.figures import figures
from app.text.sentences import sentences
from app.text.words import terms
from app.wire import json_pointer

_MOST_JUDGED = 60
_LONGEST = 1_000
_FEWEST_TERMS = 3
_CLEARLY_SUPPORTED = 0.8
# A proposal says "do this, because that". Findings can support only the second half.
_BETWEEN_CLAUSES = re.compile(
    r"[;:] |, (?:so|and|but|which|as|while|whereas) "
    r"|,? \b(?:because|since|given that|(?:shows?|finds?|found) that) "
)


class ProposalSentence(NamedTuple):
    pointer: str
    text: str
    previous: str


def statements_in(proposal: Any) -> list[ProposalSentence]:
    found = []
    for path, text in strings_in(proposal):
        parts = [part for line in text.splitlines() for part in sentences(line)] if " " in text else [text]
        found += [
            ProposalSentence(json_pointer(*path), *pair) for pair in zip(parts, ["", *parts], strict=False)
        ]
    return found


def find_evidence(
    statements: Sequence[ProposalSentence], findings: Findings, run: Run
) -> list[ProposalEvidence]:
    """Returns the quotes for each supported sentence, or else for its supported clauses. Blocks."""
    if not findings.passages:
        return []
    wholes = _supported(statements, findings, run)
    done = {(found.pointer, found.statement) for found in wholes}
    clauses = [
        statement._replace(text=clause)
        for statement in statements
        if (statement.pointer, statement.text) not in done
        for clause in _BETWEEN_CLAUSES.split(statement.text)
        if clause != statement.text
    ]
    order = {statement.pointer: place for place, statement in enumerate(statements)}
    return sorted(wholes + _supported(clauses, findings, run), key=lambda found: order[found.pointer])


def _supported(
    statements: Sequence[ProposalSentence], findings: Findings, run: Run
) -> list[ProposalEvidence]:
    candidates = _candidates(statements, findings, run)
    claims = [
        checker.ClaimText(escape_markdown(each.text, starts_line=False), context=(each.previous,))
        for each in candidates
    ]
    evidence = []
    for statement, finding in zip(candidates, findings.checker.verify(claims), strict=True):
        if finding.verdict == "supported":
            if (finding.score or 0) < _CLEARLY_SUPPORTED and _BETWEEN_CLAUSES.search(statement.text):
                continue  # one clause may have carried the other, so they are tried singly
            evidence += [
                ProposalEvidence(
                    pointer=statement.pointer,
                    statement=statement.text,
                    source_id=quote.source.id,
                    quote=quote.text,
                    url=quote.source.url,
                    title=quote.source.title,
                )
                for quote in finding.quotes
                if quote == finding.quotes[0] or not _is_heading(quote, findings)
            ]
        elif finding.verdict == "contradicted" and any(
            figures(span.of(finding.text)) for span in finding.spans
        ):
            run.warn(
                "figure_contradicted", f"At {statement.pointer or '/'} of the proposal: {finding.reason}"
            )
    return evidence


def _is_heading(quote: checker.SourceQuote, findings: Findings) -> bool:
    index = findings.checker.index
    return all(index.units[place].kind == "heading" for place in index.within(quote))


def _candidates(
    statements: Sequence[ProposalSentence], findings: Findings, run: Run
) -> list[ProposalSentence]:
    """The statements that share the most words with some passage, in their own order."""
    shared = {}
    for statement in statements[: 20 * _MOST_JUDGED]:
        text = statement.text[:_LONGEST]
        wordy = len(terms(text)) >= _FEWEST_TERMS or (len(text) >= 10 and not text.isascii())
        if wordy and (best := findings.checker.index.overlap(text).max(initial=0)):
            shared[statement] = float(best)
    if len(shared) > _MOST_JUDGED or len(statements) > 20 * _MOST_JUDGED:
        detail = f"Evidence was sought only for the {_MOST_JUDGED} statements closest to the findings."
        run.warn("budget_spent", detail)
    closest = set(sorted(shared, key=lambda statement: -shared[statement])[:_MOST_JUDGED])
    return [statement for statement in shared if statement in closest]
