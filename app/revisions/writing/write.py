"""The next draft, from a model's edits."""

import asyncio
from collections import defaultdict
from dataclasses import replace

from app.llm.interface import ModelError, Writer
from app.revisions.case import Case, Rewrite
from app.revisions.changes.log import based_on, change_log
from app.revisions.decisions import left_open
from app.revisions.outline import outline_of
from app.revisions.rulings import sides_of
from app.revisions.schemas import Change, Decision
from app.revisions.writing.doubts import warn_of_doubts
from app.revisions.writing.edits import Placed, Trace, apply
from app.revisions.writing.parts import Assignment
from app.revisions.writing.prompting import Prompter
from app.revisions.writing.reply import read_plan
from app.revisions.writing.validator import Fault, Validator
from app.run import Run
from app.text.sentences import trimmed


async def write(case: Case, writer: Writer, run: Run) -> Rewrite:
    validator = await asyncio.to_thread(Validator, case)
    prompter = Prompter(case, validator, writer.context_tokens, run)
    faults: list[Fault] = []
    for assignment in await asyncio.to_thread(prompter.assignments):
        points = [
            point for point in assignment.points if not assignment.is_spare or validator.is_deferred(point.id)
        ]
        if points:
            await run.progress("writing")
            faults += await _carry_out(replace(assignment, points=points), prompter, validator, writer, run)
            faults += await asyncio.to_thread(validator.end_prompt)
    return await asyncio.to_thread(_rewrite, case, validator, faults, run)


async def _carry_out(
    assignment: Assignment, prompter: Prompter, validator: Validator, writer: Writer, run: Run
) -> list[Fault]:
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


def _rewrite(case: Case, validator: Validator, faults: list[Fault], run: Run) -> Rewrite:
    draft, changes = edited(case, validator.edits)
    for fault in faults:
        run.warn("edit_left_out" if fault.is_edit else "reply_incomplete", fault.detail)
    warn_of_doubts(case, validator.edits, run)
    return Rewrite(draft, list(validator.conflicts.values()), changes, _decisions(case, validator, faults))


def edited(case: Case, edits: list[Placed]) -> tuple[str, list[Change]]:
    """The draft with these edits, and its changes, each based on the points of the edit that made it."""
    old = case.outline
    draft, traces = apply(old.text, edits)
    ranks = {point.id: rank for rank, point in enumerate(case.requests)}
    return draft, [
        based_on(change, sorted(_points_behind(change, traces, old.text, draft), key=ranks.__getitem__))
        for change in change_log(old, outline_of(draft, is_code=old.is_code), case.start.round)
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


def _decisions(case: Case, validator: Validator, faults: list[Fault]) -> dict[str, Decision]:
    failures = defaultdict[str, list[Fault]](list)
    for fault in faults:
        for id in fault.point_ids:
            failures[id].append(fault)
    undecided = {id for each in validator.conflicts.values() if each.escalated for id in sides_of(each)}
    decisions = {}
    for point in case.requests:
        id = point.id
        verdict, is_answered = validator.verdicts.get(id), validator.is_answered(id)
        refused = [fault for fault in failures[id] if fault.is_edit]
        is_upheld = (
            verdict
            and verdict.outcome == "applied"
            and case.defends_draft(point, validator.conflicts.values())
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
