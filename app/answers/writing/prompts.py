"""The prompts for writing an answer and for repairing it, each fitted to the context."""

from collections.abc import Sequence

from app.answers.question import read_question
from app.answers.survey import Survey
from app.answers.writing.checking import Sentence
from app.answers.writing.evidence import Evidence
from app.answers.writing.replies import answer_schema, corrections_schema
from app.grounding.checker import Finding
from app.llm.interface import Prompt, WriteWithoutModel
from app.llm.prompting import fit, render_prompt
from app.run import Run
from app.sources.planted import gives_orders
from app.sources.source import Passage
from app.text.escape import one_line
from app.text.sentences import sentences

_MOST_CLAIMS = {True: 4, False: 12}  # by whether a name, date or figure was asked for
_LEADS_SHARE = 0.1  # of the context
_NAMED_SOURCES = 20


def writing_prompt(survey: Survey, evidence: Evidence, budget: int, run: Run) -> Prompt:
    disputes = [[evidence.keys_of(side.claim.quotes) for side in found.sides] for found in survey.disputes]
    proposed = [
        one_line(lead) for text in survey.grounded for lead in sentences(text.text) if not gives_orders(lead)
    ]
    leads, unshown = fit(proposed, int(budget * _LEADS_SHARE), str)
    most_claims = _MOST_CLAIMS[read_question(survey.query).wants_a_value] + sum(map(len, disputes))
    system = render_prompt("app.answers", "write.jinja", most_claims=most_claims)

    def prompt_with(passages: str) -> Prompt:
        values = {"query": survey.query, "passages": passages, "disputes": disputes, "leads": leads}
        return Prompt(
            "write",
            system,
            render_prompt("app.answers", "write_input.jinja", **values),
            answer_schema(most_claims),
        )

    # However little fits, each side of a disagreement is heard.
    speakers = evidence.with_keys(keys[0] for sides in disputes for keys in sides if keys)
    prompt, shown = evidence.fill(prompt_with, budget, first=speakers)
    if not shown:
        detail = (
            f"`max_context_tokens` ({budget:,}) leaves no room for a passage, so no model wrote the answer."
        )
        run.warn("context_pruned", detail, "/max_context_tokens")
        raise WriteWithoutModel(detail)
    if len(shown) < len(evidence.passages):
        run.warn("context_pruned", _left_out(evidence.passages, shown, budget), "/max_context_tokens")
    if unshown:
        detail = f"The model was not shown {len(unshown)} sentences of the grounded responses."
        run.warn("context_pruned", detail, "/search_responses")
    return prompt


def repair_prompt(
    query: str, written: Sequence[Sentence], findings: Sequence[Finding], evidence: Evidence, budget: int
) -> Prompt | None:
    """None when no passage fits beside the draft."""
    failed = [
        (sentence, finding) for sentence, finding in zip(written, findings, strict=True) if finding.failed
    ]
    draft = "\n".join(
        f"{number}. {sentence.text}" + (f" FAILED: {finding.reason}" if finding.failed else "")
        for number, (sentence, finding) in enumerate(zip(written, findings, strict=True), start=1)
    )
    system = render_prompt("app.answers", "repair.jinja")

    def prompt_with(passages: str) -> Prompt:
        user = render_prompt("app.answers", "repair_input.jinja", query=query, passages=passages, draft=draft)
        return Prompt("repair", system, user, corrections_schema(len(failed)))

    concerned = [
        passage
        for sentence, finding in failed
        for passage in [*evidence.with_keys(evidence.keys_of(finding.quotes)), *sentence.passages]
    ]
    prompt, shown = evidence.fill(prompt_with, budget, first=concerned)
    return prompt if shown else None


def _left_out(passages: list[Passage], shown: list[Passage], budget: int) -> str:
    seen = {(passage.source.id, passage.start) for passage in shown}
    ids = list(dict.fromkeys(one.source.id for one in passages if (one.source.id, one.start) not in seen))
    named = ", ".join(ids[:_NAMED_SOURCES]) + (
        f" and {len(ids) - _NAMED_SOURCES} more" if ids[_NAMED_SOURCES:] else ""
    )
    return (
        f"To fit {budget:,} tokens, the model was not shown the {len(passages) - len(shown):,} least relevant"
        f" of {len(passages):,} passages, from these sources: {named}."
    )
