"""Where a model's replies are checked. Only what passes here reaches the draft."""

from typing import NamedTuple

from app.judges.panel import Judges
from app.revisions.case import Case
from app.revisions.critiques.schemas import Conflict
from app.revisions.pieces import Piece
from app.revisions.rulings import sides_of
from app.revisions.syntax import language_of
from app.revisions.wording import shortened
from app.revisions.writing.edits import Edit, Placed, Refusal, overlap, place
from app.revisions.writing.missed import conflict_from
from app.revisions.writing.parts import Assignment
from app.revisions.writing.reply import MissedConflict, Plan, Settlement, Verdict
from app.revisions.writing.soundness import breakage, copied_requirement, flaw_in
from app.revisions.writing.warrant import warrants


class Fault(NamedTuple):
    detail: str
    point_ids: tuple[str, ...] = ()
    is_edit: bool = False


def _named(edit: Edit) -> str:
    points = f" for {shortened(', '.join(edit.points))}" if edit.points else ""
    return f"The edit{points} ({edit.action} in {shortened(edit.block, 12)})"


class Desk:
    def __init__(self, case: Case, judges: Judges) -> None:
        self._case, self._judges = case, judges
        self._points = {point.id: point for point in case.requests}
        self._language = language_of(case.outline)
        self._winners: dict[str, list[str]] = {}
        self.conflicts = {conflict.id: conflict for conflict in case.conflicts}
        self.verdicts: dict[str, Verdict] = {}
        self.edits: list[Placed] = []

    def unsettled(self, assignment: Assignment) -> list[Conflict]:
        """The conflicts that this model is yet to answer."""
        asked = {point.id for point in assignment.points}
        waiting = (
            each for each in self.conflicts.values() if each.escalated and each.id not in self._winners
        )
        return [conflict for conflict in waiting if asked.intersection(sides_of(conflict))]

    def is_answered(self, point_id: str) -> bool:
        return any(point_id in placed.edit.points for placed in self.edits)

    def is_deferred(self, point_id: str) -> bool:
        return point_id in self.verdicts and self.verdicts[point_id].outcome == "deferred"

    def check(self, plan: Plan, assignment: Assignment) -> list[Fault]:
        """Takes what is sound, and returns what is not."""
        faults = [Fault(detail) for detail in plan.misshapen]
        asked = {point.id for point in assignment.points}
        said = {verdict.point: verdict for verdict in plan.verdicts if verdict.point in asked}
        settlements = list(plan.settlements)
        for missed in plan.missed:
            try:
                settlements.append(self._add_conflict(missed, asked))
            except Refusal as refusal:
                faults.append(
                    Fault(f"The conflict of {shortened(' and '.join(missed.sides))} was left out: {refusal}.")
                )
        faults += self._settle(settlements, assignment)
        faults += self._take_edits(plan.edits, said, assignment)
        blamed = {id for fault in faults for id in fault.point_ids}
        for id, verdict in said.items():
            # "Deferred" from a further part says only that no edit was needed there.
            is_echo = (
                verdict.outcome == "deferred"
                and id in self.verdicts
                and self.verdicts[id].outcome != "applied"
            )
            if verdict.outcome == "applied" or not (self.is_answered(id) or is_echo):
                self.verdicts[id] = verdict
        for point in assignment.points:
            if point.id not in blamed and (gap := self._gap(point.id, assignment)):
                faults.append(Fault(gap, (point.id,)))
        return faults

    def _gap(self, id: str, assignment: Assignment) -> str | None:
        if id not in self.verdicts:
            return f"{id} has no decision."
        if self.is_answered(id) or self._case.defends_draft(self._points[id], self.conflicts.values()):
            return None
        if self.verdicts[id].outcome == "applied":
            return f"{id} is called applied, but no edit answers it."
        if self._case.is_ordered(id) and id not in assignment.continued:
            return f"The author has ordered {id}, but no edit answers it."
        return None

    def _add_conflict(self, missed: MissedConflict, asked: set[str]) -> Settlement:
        conflict = conflict_from(missed, self._case, self.conflicts.values())
        if conflict.id not in self.conflicts:
            if asked.isdisjoint(missed.sides):
                raise Refusal("neither side is a point to decide")
            if any(map(self.is_answered, missed.sides)):
                raise Refusal("an edit for one side has been accepted")
            self.conflicts[conflict.id] = conflict
        return Settlement(conflict=conflict.id, **missed.model_dump(exclude={"sides", "about"}))

    def _settle(self, settlements: list[Settlement], assignment: Assignment) -> list[Fault]:
        given, faults = {settlement.conflict: settlement for settlement in settlements}, []
        for conflict in self.unsettled(assignment):
            sides, settlement = sides_of(conflict), given.get(conflict.id)
            choices = {"both": sides, "neither": [], "escalate": []} | {side: [side] for side in sides}
            follow = settlement.follow.strip().lower() if settlement else ""
            if settlement is None or follow not in choices:
                faults.append(
                    Fault(f"{conflict.id} needs a resolution that follows one of: {', '.join(choices)}.")
                )
                continue
            escalated = follow == "escalate"
            resolution = None if escalated else settlement.resolution
            update = {"resolution": resolution, "rationale": settlement.rationale, "escalated": escalated}
            self.conflicts[conflict.id] = conflict.model_copy(update=update)
            self._winners[conflict.id] = choices[follow]
        return faults

    def _take_edits(self, edits: list[Edit], said: dict[str, Verdict], assignment: Assignment) -> list[Fault]:
        pieces = {piece.label: piece for piece in assignment.pieces}
        refused: list[tuple[Edit, str]] = []
        fresh: list[Placed] = []
        for edit in edits:
            try:
                if placed := self._admit(edit, pieces, said, [*self.edits, *fresh]):
                    fresh.append(placed)
            except Refusal as refusal:
                refused.append((edit, str(refusal)))
        outline = self._case.outline
        # Some edits are sound only together, so they are tried one by one only when the whole is not.
        if fresh and breakage(outline, self._language, self.edits + fresh):
            for placed in fresh:
                if broken := breakage(outline, self._language, [*self.edits, placed]):
                    refused.append((placed.edit, broken))
                else:
                    self.edits.append(placed)
        else:
            self.edits += fresh
        return [
            Fault(
                f"{_named(edit)} was left out: {why}.",
                tuple(id for id in edit.points if id in self._points),
                is_edit=True,
            )
            for edit, why in refused
        ]

    def _admit(
        self, edit: Edit, pieces: dict[str, Piece], said: dict[str, Verdict], taken: list[Placed]
    ) -> Placed | None:
        outline = self._case.outline
        placed = place(edit, pieces, outline)
        bars = {id: self._bar(id, said) for id in edit.points}
        aims = [self._case.aims[id] for id, bar in bars.items() if not bar]
        if not aims:
            raise Refusal(next(iter(bars.values()), None) or "it names no point")
        if ruled_out := next((id for id in bars if self._case.is_ruled_out(id)), None):
            raise Refusal(f"the author has ruled {ruled_out} out")
        twin = next((other for other in taken if other.splices == placed.splices), None)
        if not twin and any(overlap(placed, other, outline.text) for other in taken):
            raise Refusal("it overlaps an edit that was accepted")
        if flaw := flaw_in(placed, aims, outline):
            raise Refusal(flaw)
        found = warrants(placed, aims, outline, self._judges)
        answered = {aim.id: each.doubt for aim, each in zip(aims, found, strict=True) if not each.objection}
        if not answered:
            raise Refusal(found[0].objection)
        if twin:
            twin.edit.points += [id for id in answered if id not in twin.edit.points]
            return None
        edit.points = list(answered)
        placed.doubts.extend(filter(None, (*answered.values(), copied_requirement(placed, aims))))
        return placed

    def _bar(self, id: str, said: dict[str, Verdict]) -> str | None:
        """Why no edit may be made for this point."""
        if self._case.is_ruled_out(id):
            return f"the author has ruled {id} out"
        if id not in self._points:
            return "it names no open weakness or suggestion"
        if id in said and said[id].outcome != "applied" and not self._case.is_ordered(id):
            return f"{id} is {said[id].outcome}, so no edit may be made for it"
        for conflict in self.conflicts.values():
            if id in sides_of(conflict) and conflict.escalated:
                return f"{id} is a side of {conflict.id}, which is not settled"
            if id in sides_of(conflict) and id not in self._winners.get(conflict.id, [id]):
                return f"{conflict.id} was settled against {id}"
        return None
