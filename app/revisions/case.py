"""What a round has to decide, and what comes of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations

from app.revisions.aims import Aim, aim_of, only_keeps
from app.revisions.critiques.schemas import Conflict, Point, Understanding
from app.revisions.outline import Outline
from app.revisions.rulings import settled_by, sides_of
from app.revisions.schemas import Change, Decision, Ruling, Start


@dataclass(frozen=True)
class Case:
    start: Start
    outline: Outline
    understanding: Understanding

    @property
    def rulings(self) -> dict[str, Ruling]:
        return self.start.rulings

    @property
    def conflicts(self) -> list[Conflict]:
        return [settled_by(self.rulings, conflict) for conflict in self.understanding.conflicts]

    @property
    def requests(self) -> list[Point]:
        """The weaknesses and suggestions that a change may answer."""
        points = self.understanding.points
        return [point for point in points if point.needs_decision and not self.is_ruled_out(point.id)]

    @cached_property
    def aims(self) -> dict[str, Aim]:
        return {point.id: aim_of(point, self.outline) for point in self.requests}

    @property
    def praise(self) -> list[Point]:
        """A round without critiques still protects what was praised before."""
        earlier = [] if self.understanding.summaries else self.start.points
        points = {point.id: point for point in (*earlier, *self.understanding.points)}.values()
        return [point for point in points if point.kind == "strength" and not self.is_ruled_out(point.id)]

    @cached_property
    def overruled(self) -> dict[str, str]:
        """The sides that have no ruling of their own, each with its rival that the caller has ordered."""
        return {
            side: rival
            for conflict in self.understanding.conflicts
            for side, rival in permutations(sides_of(conflict), 2)
            if self.is_ordered(rival) and side not in self.rulings
        }

    def defends_draft(self, point: Point, conflicts: Iterable[Conflict]) -> bool:
        """Whether it is the side of a conflict that wins by leaving the draft alone."""
        sides = {
            side for conflict in conflicts if point.id in sides_of(conflict) for side in sides_of(conflict)
        }
        is_undone = not (sides - {point.id}).isdisjoint(self.start.applied_ids)
        return bool(sides) and not is_undone and only_keeps(point, self.outline)

    def is_ordered(self, point_id: str) -> bool:
        return point_id in self.rulings and self.rulings[point_id].outcome == "applied"

    def is_ruled_out(self, point_id: str) -> bool:
        ruling = self.rulings.get(point_id)
        return ruling.outcome in ("rejected", "deferred") if ruling else point_id in self.overruled


@dataclass(frozen=True)
class Rewrite:
    """The next draft, whoever wrote it. The decisions are yet to be held against the changes."""

    draft: str
    conflicts: list[Conflict]
    changes: list[Change] = field(default_factory=list)
    decisions: dict[str, Decision] = field(default_factory=dict)
