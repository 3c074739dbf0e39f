"""One decision for every weakness and suggestion, true to the change log and to the caller's rulings."""

from dataclasses import replace

from app.revisions.context import Rewrite, RoundContext
from app.revisions.schemas import Decision
from app.run import Run
from app.text.phrases import quoted


def with_upheld_as_strengths(context: RoundContext, rewrite: Rewrite) -> RoundContext:
    """When "Keep it" wins a conflict, no change can ever answer it. From then on it is praise."""
    answered = {id for change in rewrite.changes for id in change.based_on}
    applied = {id for id, decision in rewrite.decisions.items() if decision.outcome == "applied"}
    points = [
        point.model_copy(update={"kind": "strength", "priority": None})
        if point.id not in answered
        and (point.id in applied or context.is_ordered(point.id))
        and context.defends_draft(point, rewrite.conflicts)
        else point
        for point in context.understanding.points
    ]
    return replace(context, understanding=replace(context.understanding, points=points))


def decide(context: RoundContext, rewrite: Rewrite, run: Run) -> list[Decision]:
    answered = {id for change in rewrite.changes for id in change.based_on}
    decisions = []
    for point in context.understanding.points:
        if not point.needs_decision:
            continue
        decision = rewrite.decisions.get(point.id) or left_open(point.id, "No change answers it yet.")
        if decision.outcome == "applied" and point.id not in answered:
            decision = left_open(point.id, "The edits for it left the draft as it was.")
        if context.is_resolved(point.id):
            said = context.understanding.fixed[point.id]
            why = f"{said.critic} calls it fixed: {quoted(said.text, 200)}"
            decision = Decision(point_id=point.id, outcome="resolved", rationale=why, by="inferred")
        if rival := context.overruled.get(point.id):
            decision = lost(point.id, f"It conflicts with {rival}, which the caller has ordered.")
        if ruling := context.rulings.get(point.id):
            outcome, rationale = ruling.outcome, ruling.rationale or "The caller ruled so."
            if outcome == "applied" and decision.outcome != "applied":
                outcome, rationale = "open", f"Ordered, but not yet carried out. {rationale}"
                run.warn(
                    "ruling_pending", f"{point.id} was ordered, but stays open until a change answers it."
                )
            decision = Decision(point_id=point.id, outcome=outcome, rationale=rationale, by="caller")
        decisions.append(decision)
    return decisions


def lost(point_id: str, why: str) -> Decision:
    """Left open, it would come back without its conflict, and undo the side that won."""
    return Decision(point_id=point_id, outcome="rejected", rationale=why, by="inferred")


def left_open(point_id: str, why: str) -> Decision:
    return Decision(point_id=point_id, outcome="open", rationale=why, by="inferred")
