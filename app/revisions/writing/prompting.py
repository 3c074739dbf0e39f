"""The prompts of a round. Each fits the model's context."""

from collections.abc import Sequence

from app.errors import JobFailed
from app.llm.interface import Prompt
from app.llm.prompting import estimate_tokens, fit, prompt_tokens, render_prompt
from app.revisions import lines
from app.revisions.case import Case
from app.revisions.critiques.schemas import Conflict, Point
from app.revisions.rulings import sides_of
from app.revisions.wording import quoted
from app.revisions.writing.desk import Desk, Fault
from app.revisions.writing.missed import has_several_critics
from app.revisions.writing.parts import Assignment, assignments, shown
from app.revisions.writing.reply import plan_schema
from app.run import Run

_LEAST_ROOM = 400  # tokens for one point and one piece of the draft
_FOR_FRAMES = 400  # the lines and tags around the lists that may be empty, and the schema of conflicts


class Prompter:
    def __init__(self, case: Case, desk: Desk, budget: int, run: Run) -> None:
        self._case, self._desk, self._budget, self._run = case, desk, budget, run
        frame = prompt_tokens(self._prompt(Assignment([], [], False), [], {})) + _FOR_FRAMES
        # Some room is kept for praise, rulings, and the faults of a reply.
        self._room = max((budget - frame) * 4 // 5, budget - frame - 2_000)
        if self._room < _LEAST_ROOM:
            needed = frame + _LEAST_ROOM * 5 // 4
            detail = f"{budget:,} tokens are too few to revise in. Raise `max_context_tokens` to {needed:,}."
            raise JobFailed(detail, code="context_too_small")

    def assignments(self) -> list[Assignment]:
        found = assignments(self._case, self._room, self._cost)
        for point in self._case.requests:
            if self._line(point) != lines.point_line(point, self._case, longest=10**7):
                self._run.warn("context_pruned", f"The model was shown only the start of {point.id}.")
        return found

    def prompt(self, assignment: Assignment, faults: Sequence[Fault] = ()) -> Prompt:
        conflicts = self._desk.unsettled(assignment)
        room = self._budget - prompt_tokens(self._prompt(assignment, conflicts, {})) - _FOR_FRAMES // 2
        extras = {}
        for name, items in self._extras(assignment, faults).items():
            extras[name], left_out = fit(items, room // 2 if name == "faults" else room, str)
            room -= sum(estimate_tokens(item) + 1 for item in extras[name])
            if left_out and name in ("settled", "praise"):
                what = "praise" if name == "praise" else "rulings"
                self._run.warn("context_pruned", f"Not all of the {what} fitted into the model's prompt.")
        return self._prompt(assignment, conflicts, extras)

    def _extras(self, assignment: Assignment, faults: Sequence[Fault]) -> dict[str, list[str]]:
        asked = {point.id for point in assignment.points}
        settled = [
            lines.conflict_line(conflict, longest=100) + ("" if conflict.resolution else " Left to a person.")
            for conflict in self._desk.conflicts.values()
            if conflict.rationale and asked.intersection(sides_of(conflict))
        ]
        accepted = [
            f"- {placed.piece.label} {placed.edit.action} for {', '.join(placed.edit.points)}: "
            + quoted(placed.before or placed.after)
            for placed in self._desk.edits
            if asked.intersection(placed.edit.points) or placed.piece in assignment.pieces
        ]
        return {
            "faults": list(dict.fromkeys(f"- {fault.detail}" for fault in faults)),
            "settled": lines.ruling_lines(self._case) + settled,
            "accepted": accepted,
            "praise": [lines.point_line(point, self._case, longest=300) for point in self._case.praise],
        }

    def _line(self, point: Point) -> str:
        return lines.point_line(point, self._case, longest=self._room // 3)

    def _conflict_line(self, conflict: Conflict) -> str:
        return lines.conflict_line(conflict, longest=min(400, self._room // 8))

    def _cost(self, point: Point) -> int:
        conflicts = [each for each in self._desk.conflicts.values() if point.id in sides_of(each)]
        # Each id stands in the schema as well.
        return sum(
            estimate_tokens(line) + 16 for line in (self._line(point), *map(self._conflict_line, conflicts))
        )

    def _prompt(
        self, assignment: Assignment, conflicts: list[Conflict], extras: dict[str, list[str]]
    ) -> Prompt:
        sides = list(dict.fromkeys(side for conflict in conflicts for side in sides_of(conflict)))
        may_add_conflicts = has_several_critics(self._case)
        user = render_prompt(
            "app.revisions",
            "write.jinja",
            topic="\n".join(lines.topic_lines(self._case.start.topic)),
            points=[self._line(point) for point in assignment.points],
            conflicts=[self._conflict_line(conflict) for conflict in conflicts],
            blocks=[shown(piece, self._case.outline) for piece in assignment.pieces],
            may_add_conflicts=may_add_conflicts,
            is_whole_draft=assignment.is_whole_draft,
            **{name: extras.get(name) for name in ("praise", "settled", "accepted", "faults")},
        )
        schema = plan_schema(
            [point.id for point in assignment.points],
            [each.id for each in conflicts],
            sides,
            may_add_conflicts=may_add_conflicts,
        )
        purpose = "repair" if extras.get("faults") else "write"
        return Prompt(purpose, render_prompt("app.revisions", "system.jinja"), user, schema)
