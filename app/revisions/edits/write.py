"""The next draft, from a model's edits or from critics' exact replacements."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from app.llm.interface import ModelError, Writer
from app.revisions.changes.log import based_on, change_log
from app.revisions.context import Rewrite, RoundContext
from app.revisions.decisions import left_open
from app.revisions.edits.assignments import Assignment
from app.revisions.edits.damage import breakage
from app.revisions.edits.doubts import warn_of_doubts
from app.revisions.edits.placement import Edit, Placed, Refusal, Trace, apply, overlap, place
from app.revisions.edits.prompting import EditPrompter
from app.revisions.edits.reply import read_plan
from app.revisions.edits.validator import EditValidator, ReplyFault
from app.revisions.outline import Piece, language_of, outline_of
from app.revisions.schemas import Change, Decision
from app.run import Run
from app.text.sentences import Span, trimmed


async def write(context: RoundContext, writer: Writer, run: Run) -> Rewrite:
    validator = await asyncio.to_thread(EditValidator, context)
    prompter = EditPrompter(context, validator, writer.context_tokens, run)
    faults: list[ReplyFault] = []
    for assignment in await asyncio.to_thread(prompter.assignments):
        points = [
            point for point in assignment.points if not assignment.is_spare or validator.is_deferred(point.id)
        ]
        if points:
            await run.progress("writing")
            faults += await _carry_out(replace(assignment, points=points), prompter, validator, writer, run)
            faults += await asyncio.to_thread(validator.end_prompt)
    return await asyncio.to_thread(_rewrite, context, validator, faults, run)


async def _carry_out(
    assignment: Assignment, prompter: EditPrompter, validator: EditValidator, writer: Writer, run: Run
) -> list[ReplyFault]:
    """Returns what is still wrong after one more try."""
    written = await writer.write(prompter.prompt(assignment))
    faults = await asyncio.to_thread(validator.check, read_plan(written.value), assignment)
    if not faults:
        return []
    await run.progress("repairing")
    try:
        written = await (run.repairer or writer).write(prompter.prompt(assignment, faults))
    except ModelError as error:
        run.warn("repair_failed", f"The faults of the model's reply could not be sent back. {error.detail}")
        return faults
    plan, accepted = read_plan(written.value), list(validator.edits)
    again = await asyncio.to_thread(validator.check, plan, assignment)
    mended = {id for placed in validator.edits if placed not in accepted for id in placed.edit.points}
    mended |= {verdict.point for verdict in plan.verdicts if verdict.outcome != "applied"}
    mended |= {id for fault in again if fault.is_edit for id in fault.point_ids}
    return [fault for fault in faults if fault.is_edit and not mended.issuperset(fault.point_ids)] + again


def _rewrite(context: RoundContext, validator: EditValidator, faults: list[ReplyFault], run: Run) -> Rewrite:
    draft, changes = edited(context, validator.edits)
    for fault in faults:
        run.warn("edit_left_out" if fault.is_edit else "reply_incomplete", fault.detail)
    warn_of_doubts(context, validator.edits, run)
    return Rewrite(draft, list(validator.conflicts.values()), changes, _decisions(context, validator, faults))


def edited(context: RoundContext, edits: list[Placed]) -> tuple[str, list[Change]]:
    """The draft with these edits, and its changes, each based on the points of the edit that made it."""
    old = context.outline
    draft, traces = apply(old.text, edits)
    ranks = {point.id: rank for rank, point in enumerate(context.requests)}
    return draft, [
        based_on(change, sorted(_points_behind(change, traces, old.text, draft), key=ranks.__getitem__))
        for change in change_log(old, outline_of(draft, is_code=old.is_code), context.start.round)
    ]


def _points_behind(change: Change, traces: list[Trace], old: str, new: str) -> set[str]:
    gone = trimmed(old, change.before_start, change.before_end)
    come = trimmed(new, change.after_start, change.after_end)

    def distance(trace: Trace) -> int:
        sides = [
            (span, other) for span, other in ((gone, trace.old), (come, trace.new)) if span.start < span.end
        ]
        apart = (max(span.start - other.end, other.start - span.end, 0) for span, other in sides)
        return min(apart, default=abs(trace.new.start - change.after_start))

    # When two sections swap places, the difference may name the one that the model left alone.
    moves = [trace for trace in traces if trace.edit.action == "move"]
    candidates = moves if moves and change.type == "restructure" else traces
    nearest = min(map(distance, candidates))
    return {id for trace in candidates if distance(trace) == nearest for id in trace.edit.points}


def _decisions(
    context: RoundContext, validator: EditValidator, faults: list[ReplyFault]
) -> dict[str, Decision]:
    failures = defaultdict[str, list[ReplyFault]](list)
    for fault in faults:
        for id in fault.point_ids:
            failures[id].append(fault)
    undecided = {id for each in validator.conflicts.values() if each.escalated for id in each.sides}
    decisions = {}
    for point in context.requests:
        id = point.id
        verdict, is_answered = validator.verdicts.get(id), validator.is_answered(id)
        refused = [fault for fault in failures[id] if fault.is_edit]
        is_upheld = (
            verdict
            and verdict.outcome == "applied"
            and context.defends_draft(point, validator.conflicts.values())
        )
        if is_answered or (is_upheld and not refused):
            why = (
                verdict.rationale if verdict and verdict.outcome == "applied" else "The model gave no reason."
            )
            decisions[id] = Decision(point_id=id, outcome="applied", rationale=why, by="model")
        elif verdict and verdict.outcome != "applied" and not is_answered:
            # A point that is closed would take its conflict away from the person who is to settle it.
            outcome = (
                "deferred" if id in undecided else "rejected" if validator.has_lost(id) else verdict.outcome
            )
            decisions[id] = Decision(point_id=id, outcome=outcome, rationale=verdict.rationale, by="model")
        else:
            why = next((fault.detail for fault in refused + failures[id]), "The model made no edit for it.")
            decisions[id] = left_open(id, why)
    return decisions


def as_dictated(context: RoundContext) -> Rewrite:
    """A replacement that has no sure place is not made, so its ruling stays pending."""
    outline = context.outline
    whole = {"b1": Piece("b1", Span(0, len(outline.text)), 0, is_heading=False, is_whole=False)}
    edits: list[Placed] = []
    for point in (point for point in context.requests if context.is_ordered(point.id)):
        said = next((each for each in point.statements if each.quote and each.replacement is not None), None)
        if said is None:
            continue
        edit = Edit(points=[point.id], block="b1", action="replace", find=said.quote, text=said.replacement)
        with suppress(Refusal):
            placed = place(edit, whole, outline)
            is_free = not any(overlap(placed, other, outline.text) for other in edits)
            if is_free and not breakage(outline, language_of(outline), [*edits, placed]):
                edits.append(placed)
    draft, changes = edited(context, edits)
    decisions = {
        id: Decision(
            point_id=id, outcome="applied", rationale="It was made as its critic wrote it.", by="caller"
        )
        for placed in edits
        for id in placed.edit.points
    }
    return Rewrite(draft, context.conflicts, changes, decisions)
