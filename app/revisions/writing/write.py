"""The next draft, from a model's edits."""

import asyncio
import re
from collections import defaultdict
from dataclasses import replace

from app.llm.interface import ModelError, Writer
from app.revisions.aims import wordings
from app.revisions.case import Case, Rewrite
from app.revisions.changes.log import based_on, change_log
from app.revisions.decisions import left_open
from app.revisions.lines import ruling_lines, topic_lines
from app.revisions.outline import outline_of
from app.revisions.rulings import sides_of
from app.revisions.schemas import Change, Decision
from app.revisions.wording import listed, place, quoted
from app.revisions.writing.desk import Desk, Fault
from app.revisions.writing.edits import Trace, apply
from app.revisions.writing.parts import Assignment
from app.revisions.writing.prompting import Prompter
from app.revisions.writing.reply import read_plan
from app.run import Run
from app.text.sentences import trimmed

_FIGURE_OR_LINK = re.compile(r"https?://[^\s<>\"')\]]*[\w/]|\d+(?:[.,]\d+)*")
_ITEM_NUMBER = re.compile(r"^[ \t#]*\d[\d.)]* ", re.MULTILINE)


async def write(case: Case, writer: Writer, run: Run) -> Rewrite:
    desk = await asyncio.to_thread(Desk, case, run.judges)
    prompter = Prompter(case, desk, writer.context_tokens, run)
    faults: list[Fault] = []
    for assignment in await asyncio.to_thread(prompter.assignments):
        points = [
            point for point in assignment.points if not assignment.is_spare or desk.is_deferred(point.id)
        ]
        if points:
            await run.progress("writing")
            faults += await _carry_out(replace(assignment, points=points), prompter, desk, writer, run)
    return await asyncio.to_thread(_rewrite, case, desk, faults, run)


async def _carry_out(
    assignment: Assignment, prompter: Prompter, desk: Desk, writer: Writer, run: Run
) -> list[Fault]:
    """Returns what is still wrong after one more try."""
    written = await writer.write(prompter.prompt(assignment))
    faults = await asyncio.to_thread(desk.check, read_plan(written.value), assignment)
    if not faults:
        return []
    await run.progress("repairing")
    try:
        written = await (run.repairer or writer).write(prompter.prompt(assignment, faults))
    except ModelError as error:
        run.warn("repair_failed", f"The faults of the model's reply could not be sent back. {error.detail}")
        return faults
    plan, accepted = read_plan(written.value), len(desk.edits)
    again = await asyncio.to_thread(desk.check, plan, assignment)
    mended = {id for placed in desk.edits[accepted:] for id in placed.edit.points}
    mended |= {verdict.point for verdict in plan.verdicts if verdict.outcome != "applied"}
    mended |= {id for fault in again if fault.is_edit for id in fault.point_ids}
    return [fault for fault in faults if fault.is_edit and not mended.issuperset(fault.point_ids)] + again


def _rewrite(case: Case, desk: Desk, faults: list[Fault], run: Run) -> Rewrite:
    old = case.outline
    draft, traces = apply(old.text, desk.edits)
    ranks = {point.id: rank for rank, point in enumerate(case.requests)}
    changes = [
        based_on(change, sorted(_points_behind(change, traces, old.text, draft), key=ranks.__getitem__))
        for change in change_log(old, outline_of(draft, is_code=old.is_code))
    ]
    for fault in faults:
        run.warn("edit_left_out" if fault.is_edit else "reply_incomplete", fault.detail)
    _warn_of_doubts(case, desk, run)
    return Rewrite(draft, list(desk.conflicts.values()), changes, _decisions(case, desk, faults))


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


def _decisions(case: Case, desk: Desk, faults: list[Fault]) -> dict[str, Decision]:
    failures = defaultdict[str, list[Fault]](list)
    for fault in faults:
        for id in fault.point_ids:
            failures[id].append(fault)
    undecided = {id for each in desk.conflicts.values() if each.escalated for id in sides_of(each)}
    decisions = {}
    for point in case.requests:
        id = point.id
        verdict, is_answered = desk.verdicts.get(id), desk.is_answered(id)
        refused = [fault for fault in failures[id] if fault.is_edit]
        is_upheld = (
            verdict and verdict.outcome == "applied" and case.defends_draft(point, desk.conflicts.values())
        )
        if (is_answered or is_upheld) and not refused:
            why = (
                verdict.rationale if verdict and verdict.outcome == "applied" else "The model gave no reason."
            )
            decisions[id] = Decision(point_id=id, outcome="applied", rationale=why, by="model")
        elif verdict and verdict.outcome != "applied" and not is_answered:
            # A point that is closed would take its conflict away from the person who is to settle it.
            outcome = "deferred" if id in undecided else verdict.outcome
            decisions[id] = Decision(point_id=id, outcome=outcome, rationale=verdict.rationale, by="model")
        else:
            why = next((fault.detail for fault in refused + failures[id]), "The model made no edit for it.")
            decisions[id] = left_open(id, ("Answered only in part. " if is_answered else "") + why)
    return decisions


def _warn_of_doubts(case: Case, desk: Desk, run: Run) -> None:
    said = [wording for point in case.understanding.points for wording in wordings(point)]
    known = _figures_and_links(
        " ".join([case.outline.text, *said, *topic_lines(case.start.topic), *ruling_lines(case)])
    )
    for placed in desk.edits:
        where = place(case.outline.sections[placed.piece.section].title)
        for doubt in placed.doubts:
            run.warn("doubtful_change", f"Check {quoted(placed.after or placed.before)} in {where}: {doubt}.")
        fresh = sorted(_figures_and_links(_ITEM_NUMBER.sub("", placed.after)) - known)
        if fresh and not case.outline.is_code:
            detail = (
                f"In {where} the model wrote {listed(fresh)}, which neither the draft nor a critique gives."
            )
            run.warn("new_facts", detail)


def _figures_and_links(text: str) -> set[str]:
    return set(_FIGURE_OR_LINK.findall(text))
