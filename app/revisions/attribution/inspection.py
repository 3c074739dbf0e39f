"""A language model's view of a round's changes: what each answers, undoes or breaks."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from app.llm.interface import ModelError, Prompt, Writer
from app.llm.prompting import estimate_tokens, fit, prompt_tokens, render_prompt
from app.llm.reply_schema import lists_of, schema_of
from app.revisions import lines
from app.revisions.attribution.links import Links
from app.revisions.changes.log import is_spacing
from app.revisions.context import RoundContext
from app.revisions.replies import items_of
from app.revisions.schemas import Change
from app.run import Run
from app.text.phrases import counted, quoted, section_name, shortened
from app.wire import Pasted


@dataclass(frozen=True)
class ChangeInspection:
    links: Links
    undone: list[tuple[int, str]]  # a change, and the point against whose ruling or settlement it goes
    broken: list[tuple[int, str]]  # a change, and the constraint that it breaks with the reason


class _InspectedChange(Pasted):
    change: str
    reason: str = ""
    answers: list[str] = Field(default_factory=list)
    undoes: list[str] = Field(default_factory=list)
    breaks: list[str] = Field(default_factory=list)


async def inspect(
    context: RoundContext, draft: str, changes: Sequence[Change], writer: Writer, run: Run, *, attribute: bool
) -> ChangeInspection | None:
    """None if there is nothing to ask, or the model fails. With `attribute`, it also links the changes."""
    rules = {f"t{number}": rule for number, rule in enumerate(context.start.topic.rules, 1)}
    requests = context.requests if attribute else []
    worded = {f"e{at + 1}": at for at, change in enumerate(changes) if not is_spacing(change)}
    if not worded or not (rules or requests or context.binding):
        return None

    def prompt(shown: list[str], draft: str) -> Prompt:
        user = render_prompt(
            "app.revisions",
            "inspect.jinja",
            rules=[f"- {label}: {shortened(rule, 1_000)}" for label, rule in rules.items()],
            binding=[lines.binding_line(point, why) for point, why in context.binding.values()],
            points=[lines.point_line(point, context, longest=500) for point in requests],
            changes=shown,
            draft=draft,
        )
        return Prompt(
            "inspect",
            render_prompt("app.revisions", "inspect_system.jinja"),
            user,
            lists_of(changes=schema_of(_InspectedChange)),
        )

    room = writer.context_tokens - prompt_tokens(prompt([], "")) - 100
    shown, left_out = fit((_line(label, changes[at]) for label, at in worded.items()), room, str)
    room -= sum(estimate_tokens(line) + 1 for line in shown)
    if left_out:
        run.warn("context_pruned", f"The model did not inspect {counted(len(left_out), 'change')}.")
    if not shown:
        return None
    await run.progress("inspecting")
    failure = "Its reply names no change."
    try:
        written = await writer.write(prompt(shown, draft if rules and estimate_tokens(draft) <= room else ""))
        verdicts = [
            each for each in items_of(written.value, "changes", _InspectedChange)[0] if each.change in worded
        ]
    except ModelError as error:
        verdicts, failure = [], error.detail
    if not verdicts:
        run.warn("inspection_failed", f"Only the local judges looked at the changes. {failure}")
        return None
    asked = {point.id for point in requests}
    return ChangeInspection(
        {worded[each.change]: [id for id in dict.fromkeys(each.answers) if id in asked] for each in verdicts},
        [(worded[each.change], id) for each in verdicts for id in each.undoes if id in context.binding],
        [
            (worded[each.change], f"{quoted(rules[label], 200)}: {shortened(each.reason, 300)}")
            for each in verdicts
            for label in each.breaks
            if label in rules
        ],
    )


def _line(label: str, change: Change) -> str:
    head = f"{label}, in {section_name(change.section)}"
    if change.type == "restructure":
        return f"{head}: {change.description}"
    return f"{head}\nBefore: {shortened(change.before, 1_500)}\nAfter: {shortened(change.after, 1_500)}"
