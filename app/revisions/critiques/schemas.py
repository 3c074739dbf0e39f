"""Critiques as callers send them, and what is made of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from app.revisions.critiques.scores import leading_score
from app.wire import AnySpelling, MayGrow, NonBlank, Output, Pasted

Category = Literal[
    "correctness",
    "clarity",
    "completeness",
    "code_quality",
    "architecture",
    "performance",
    "security",
    "other",
]
Kind = Literal["strength", "weakness", "suggestion", "note"]

KINDS: tuple[Kind, ...] = ("suggestion", "weakness", "strength", "note")
DEFAULT_PRIORITY = 3


def leading_kind(kinds: Iterable[Kind]) -> Kind:
    """The kind of a point that is made of several: a complaint with its request is a suggestion."""
    return min(kinds, key=KINDS.index)


def next_number(ids: Iterable[str]) -> int:
    """For the id after `p1`, `p2`, or after `c1`, `c2`."""
    return 1 + max((int(known[1:]) for known in ids), default=0)


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.replace("\ufeff", "").strip())


def _without_blanks(data: dict[str, Any], *optional: str) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key not in optional or not _is_blank(value)}


class Suggestion(Pasted):
    """A change that a critic asks for."""

    text: NonBlank
    """What should change. `description` is read as `text`."""
    category: Annotated[Category, AnySpelling] | None = None
    """What kind of matter it is."""
    section: str | None = None
    """The heading of the section that it is about."""
    priority: int = Field(default=DEFAULT_PRIORITY, ge=1, le=5)
    """From 1, the most urgent, to 5."""

    @model_validator(mode="before")
    @classmethod
    def _as_pasted(cls, data: Any) -> Any:
        if isinstance(data, str):
            return {"text": data}
        if not isinstance(data, dict):
            return data
        if data.get("text") is None and "description" in data:
            data = data | {"text": data["description"]}
        return _without_blanks(data, "category", "section", "priority")


class Critic(Pasted):
    """A critic, as another tool describes one."""

    display_name: NonBlank
    """The critic's name."""


def _name_of(critic: Any) -> Any:
    if isinstance(critic, dict):
        if _is_blank(critic.get("display_name")):
            raise ValueError("give a name, or an object with `display_name`")
        critic = critic["display_name"]
    return " ".join(critic.replace("\ufeff", "").split()) if isinstance(critic, str) else critic


class Critique(Pasted):
    """One critic's review, as lists, as text, or both."""

    critic: Annotated[NonBlank, BeforeValidator(_name_of, json_schema_input_type=str | Critic)]
    """Who wrote it. Critiques under one name count as one critic."""
    role: str | None = None
    """The critic's part in the review, such as `security`."""
    weight: float = Field(default=1, ge=0, le=1_000_000)
    """How much this critic counts when points are ranked."""
    score: Annotated[
        Annotated[float, Field(ge=0, le=100)] | None,
        BeforeValidator(lambda score: score, json_schema_input_type=float | str | None),
    ] = None
    """From 0 to 100. `8/10` is read as 80, and a word as the `verdict`."""
    verdict: str | None = None
    """The critic's conclusion in words, such as `approve with reservations`."""
    strengths: list[str] = Field(default_factory=list)
    """What the critic praises."""
    weaknesses: list[str] = Field(default_factory=list)
    """What the critic faults."""
    suggestions: Annotated[
        list[Suggestion], BeforeValidator(lambda items: items, json_schema_input_type=list[str | Suggestion])
    ] = Field(default_factory=list)
    """What the critic asks for."""
    text: str | None = None
    """A review in prose or Markdown, which is split into the lists above."""

    @model_validator(mode="before")
    @classmethod
    def _as_pasted(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = _without_blanks(data, "role", "weight", "score", "verdict", "text")
        if isinstance(data.get("score"), bool):
            raise ValueError("`score` must be a number from 0 to 100, or a word")
        if isinstance(data.get("score"), str):
            score, words = leading_score(data["score"])
            if score is None and words.lower().lstrip("+-") in ("nan", "inf", "infinity"):
                return data
            verdicts = dict.fromkeys(str(verdict) for verdict in (data.get("verdict"), words) if verdict)
            data |= {"score": score, "verdict": "; ".join(verdicts) or None}
        return data

    @field_validator("strengths", "weaknesses", "suggestions", mode="before")
    @classmethod
    def _one_or_many(cls, items: Any) -> Any:
        items = [items] if isinstance(items, str) else items
        return [item for item in items if not _is_blank(item)] if isinstance(items, list) else items


class Scores(Output):
    """The critics' scores in this round. A critic who gave none is left out."""

    mean: float | None = None
    """Their plain mean; null when no critic gave a score."""
    min: float | None = None
    """The lowest."""
    max: float | None = None
    """The highest."""
    by_critic: dict[str, float] = Field(default_factory=dict)
    """Each critic's score."""


class Statement(Output):
    """A critic's own words."""

    critic: str
    """Who said it."""
    text: str
    """What they said."""


class Point(Output):
    """One matter that one or more critics raised."""

    id: str
    """It holds for the whole document."""
    kind: Annotated[Kind, MayGrow]
    """A `note` is a recap or a courtesy. Weaknesses and suggestions need a decision."""
    text: str
    """The point, in the words of one of its critics."""
    category: Annotated[Category, MayGrow] | None
    """What kind of matter it is, when a critic said so."""
    section: str | None
    """The section that it is about; null for the whole draft, or when that is unknown."""
    priority: float | None
    """The mean of its critics' priorities, from 1 (most urgent) to 5; null when nobody asked for a change."""
    weight: float
    """The summed weight of its supporters."""
    supporters: list[str]
    """The critics who raised it."""
    consensus: bool
    """Whether half the critics, and at least two, raised it."""
    first_round: int
    """The round in which it was first raised."""
    statements: list[Statement]
    """Everything that was merged into it."""

    @property
    def needs_decision(self) -> bool:
        return self.kind in ("weakness", "suggestion")


class ConflictPosition(Output):
    """One side of a conflict."""

    critics: list[str]
    """Who holds it."""
    text: str
    """What they say."""
    point_id: str
    """The point that it belongs to."""


class Conflict(Output):
    """Praise against blame on one matter, or two suggestions that cannot both be followed."""

    id: str
    """It holds for the whole document."""
    about: str
    """The matter."""
    score: float | None
    """From 0 to 1: the judges' estimate that the two sides conflict; null when a model found it."""
    positions: list[ConflictPosition]
    """The two sides."""
    resolution: str | None = None
    """How it was settled; null while it is not."""
    rationale: str | None = None
    """Why it was settled so."""
    escalated: bool = True
    """Whether it is left for a person to settle."""


@dataclass(frozen=True)
class Earlier:
    """What the document's earlier rounds hand on. The default is a new document."""

    round: int = 1  # the round that is being made
    points: list[Point] = field(default_factory=list)  # the latest form of every point so far
    conflicts: list[Conflict] = field(default_factory=list)  # likewise
    open_ids: frozenset[str] = frozenset()  # the points and conflicts that carry into this round


@dataclass(frozen=True)
class Summary:
    """One critic's review in short."""

    critic: str
    role: str | None
    weight: float
    score: float | None
    verdict: str | None
    point_ids: dict[Kind, list[str]]  # what they raised in this round, in rank order


@dataclass(frozen=True)
class Understanding:
    scores: Scores
    points: list[Point]  # in rank order
    conflicts: list[Conflict]  # escalated, with no resolution
    summaries: list[Summary]  # by the critic's name
