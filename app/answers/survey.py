"""What the sources hold on a query, before anything is written."""

from dataclasses import dataclass

from app.answers.draft import Dispute
from app.grounding.local import LocalChecker
from app.sources.source import GroundedText, Passage, Source


@dataclass(frozen=True)
class Survey:
    query: str
    sources: list[Source]
    grounded: list[GroundedText]
    passages: list[Passage]  # all of them, the most relevant first
    relevance: dict[str, float]  # from 0 to 1, by source id
    disputes: list[Dispute]  # each side is a quotation, cited to the sources that agree with it
    verifier: LocalChecker  # has the sources indexed already
