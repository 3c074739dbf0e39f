"""A statement after its check, before its markers are numbered."""

from dataclasses import dataclass
from typing import NamedTuple

from app.answers.schemas import Basis, Verdict
from app.sources.source import Source


class Quote(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]


@dataclass(frozen=True)
class Finding:
    text: str  # as it will stand in the CommonMark, without markers
    verdict: Verdict
    basis: Basis | None = None
    score: float | None = None
    cited: tuple[Source, ...] = ()  # these become its markers
    quotes: tuple[Quote, ...] = ()  # what supports or contradicts it
    reason: str = ""  # why it is not supported, in words

    @property
    def failed(self) -> bool:
        return self.verdict in ("unsupported", "contradicted")
