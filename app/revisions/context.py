"""What a round has to decide, and what comes of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations

from app.judges.panel import Judges
from app.revisions.critiques.findings import ReviewFinding, findings_of_points
from app.revisions.critiques.schemas import Conflict, Point, Understanding
from app.revisions.outline import Outline
from app.revisions.schemas import Change, Decision, Ruling, Start
from app.revisions.start import settled_by
from app.text.quantities import Quantity, quantities


@dataclass(frozen=True)
class RoundContext:
    start: Start
    outline: Outline
    understanding: Understanding
    judges: Judges

    @property
    def rulings(self) -> dict[str, Ruling]:
        return self.start.rulings

    @property
    def conflicts(self) -> list[Conflict]:
        """As far as rulings settle them. One ends when a side is resolved."""
        conflicts = (settled_by(self.rulings, conflict) for conflict in self.understanding.conflicts)
        return [each for each in conflicts if not any(map(self.is_resolved, each.sides))]

    @property
    def requests(self) -> list[Point]:
        """The weaknesses and suggestions that a change may answer."""
        points = (point for point in self.understanding.points if point.needs_decision)
        return [
            point for point in points if not self.is_ruled_out(point.id) and not self.is_resolved(point.id)
        ]

    @cached_property
    def findings(self) -> dict[str, ReviewFinding]:
        """The requests as the judges read them. Blocks."""
        return {
            each.earlier.id: each for each in findings_of_points(self.requests, self.judges) if each.earlier
        }

    @cached_property
    def binding(self) -> dict[str, tuple[Point, str]]:
        """The points that a ruling or an earlier settlement has decided, each with the decision in words."""
        start, decided = self.start, dict[str, str]()
        for conflict in start.settlements:
            why = f"{conflict.id} was settled: {conflict.resolution} Reason: {conflict.rationale}"
            decided |= dict.fromkeys(conflict.sides, why)
        for id, decision in start.closed.items():
            if (decision.by, decision.outcome) == ("caller", "applied") and id not in start.open_ids:
                decided[id] = f"The author ordered it: {decision.rationale}"
        for id, ruling in self.rulings.items():
            if ruling.outcome == "rejected":
                decided[id] = f"The author rejected it. {ruling.rationale or ''}".strip()
        return {point.id: (point, decided[point.id]) for point in start.points if point.id in decided}

    @cached_property
    def lost(self) -> dict[str, Point]:
        """Of these, the requests that are not to be followed."""
        rejected = {
            *self.start.lost_ids,
            *(id for id, each in self.rulings.items() if each.outcome == "rejected"),
        }
        return {
            id: point for id, (point, _) in self.binding.items() if id in rejected and point.needs_decision
        }

    def home_of(self, point: Point) -> str | None:
        """Its section, if the draft has one of that title, and that is not the whole draft."""
        return point.section if point.section in self.outline.titles - {self.outline.main_title} else None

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
            for side, rival in permutations(conflict.sides, 2)
            if self.is_ordered(rival) and side not in self.rulings
        }

    def defends_draft(self, point: Point, conflicts: Iterable[Conflict]) -> bool:
        """Whether it is the side of a conflict that wins by leaving the draft alone."""
        sides = {side for conflict in conflicts if point.id in conflict.sides for side in conflict.sides}
        is_undone = not (sides - {point.id}).isdisjoint(self.start.applied_ids)
        finding = self.findings.get(point.id) if sides and not is_undone else None
        if finding is None:
            return False
        # "Keep files for 1 day" asks for a change, unless the draft says so already.
        there = " ".join(
            text for title, text in self.outline.titled_texts() if self.home_of(point) in (None, title)
        )
        rivals = [each.text for each in self.understanding.points if each.id in sides]
        wanted = _amounts(_at_issue(finding.gist.text, "\n".join([there, *rivals])))
        asks_for_more = finding.gist.chance("keep") < (0.05 if wanted else 0.4)
        return not asks_for_more and (not wanted or wanted <= _amounts(quantities(there)))

    def is_resolved(self, point_id: str) -> bool:
        """Whether its own critic calls it fixed. A ruling outweighs that."""
        return point_id in self.understanding.fixed and point_id not in self.rulings

    def is_ordered(self, point_id: str) -> bool:
        return point_id in self.rulings and self.rulings[point_id].outcome == "applied"

    def is_ruled_out(self, point_id: str) -> bool:
        ruling = self.rulings.get(point_id)
        return ruling.outcome in ("rejected", "deferred") if ruling else point_id in self.overruled


def _at_issue(text: str, others: str) -> list[Quantity]:
    """Its amounts, less a count such as "the two links" for which `others` give no other number."""
    counts = {(each.counted, each.low) for each in quantities(others)}
    return [
        each
        for each in quantities(text)
        if not each.counted or any(what == each.counted and number != each.low for what, number in counts)
    ]


def _amounts(found: Iterable[Quantity]) -> set[object]:
    return {(amount.low, amount.high, amount.unit) for amount in found}


@dataclass(frozen=True)
class Rewrite:
    """The next draft, whoever wrote it. The decisions are yet to be held against the changes."""

    draft: str
    conflicts: list[Conflict]
    changes: list[Change] = field(default_factory=list)
    decisions: dict[str, Decision] = field(default_factory=dict)
