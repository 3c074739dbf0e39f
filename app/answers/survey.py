"""What a request holds, and what its sources say on the query, before anything is written."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.answers.draft import Dispute
from app.answers.query import Query
from app.grounding.local import LocalChecker
from app.llm.interface import Turn
from app.sources.source import GroundedText, Source
from app.sources.units import Unit


@dataclass(frozen=True)
class Survey:
    query: Query
    history: tuple[Turn, ...]
    sources: list[Source]
    grounded: list[GroundedText]
    checker: LocalChecker  # has the sources indexed already

    @property
    def units(self) -> Sequence[Unit]:
        return self.checker.index.units


@dataclass(frozen=True)
class Assessment:
    units: list[Unit]  # those that bear on the query, the most relevant first
    relevance: dict[str, float]  # from 0 to 1, by source id
    disputes: list[Dispute]  # each side is a quotation
