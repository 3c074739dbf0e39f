"""An answer whose claims are checked, before its markers are numbered and its confidence is weighed."""

from dataclasses import dataclass, field

from app.answers.schemas import Standing
from app.grounding.checker import Finding
from app.sources.source import Source


@dataclass(frozen=True)
class Side:
    claim: Finding  # in a draft it also stands among the pieces, with the side's markers
    standing: Standing


@dataclass(frozen=True)
class Dispute:
    about: str
    sides: tuple[Side, ...]


@dataclass
class Draft:
    pieces: list[str | Finding] = field(
        default_factory=list
    )  # with no Finding among them, there is no answer
    dropped: list[Finding] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)
    related_queries: list[str] = field(default_factory=list)
    agreeing: tuple[Source, ...] = ()  # those that give the leading answer, cited or not
    certainty: float | None = None  # the chance that the leading passage answers what was asked

    @property
    def claims(self) -> list[Finding]:
        return [piece for piece in self.pieces if isinstance(piece, Finding)]


def voices(sources: tuple[Source, ...]) -> int:
    return len({source.speaker for source in sources})


def dispute(about: str, claims: list[Finding]) -> Dispute:
    """Orders the sides by how many independent sources each has."""
    ranked = sorted(claims, key=lambda claim: -voices(claim.cited))
    counts = [voices(claim.cited) for claim in ranked]
    leading: Standing = "consensus" if counts.count(counts[0]) == 1 else "split"
    return Dispute(
        about,
        tuple(Side(claim, leading if voices(claim.cited) == counts[0] else "minority") for claim in ranked),
    )
