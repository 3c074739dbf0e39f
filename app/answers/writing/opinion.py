"""Asks the language model about the claims that the judges cannot decide."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel

from app.answers.finding import Finding
from app.answers.writing.mentions import Mentions
from app.llm.interface import ModelError, Prompt
from app.llm.prompting import fenced, fit, prompt_tokens, render_prompt
from app.run import Run
from app.text.plain import plain_text
from app.text.pronouns import refers_back
from app.wire import AnySpelling

_CLAIMS_PER_CALL = 40
_REASONS = {
    "unsupported": "The language model found that the sources do not say this.",
    "contradicted": "The language model found that the sources say otherwise.",
}


class _Opinion(BaseModel):
    number: int
    verdict: Annotated[Literal["supported", "unsupported", "contradicted"], AnySpelling]


class _Opinions(BaseModel):
    verdicts: list[_Opinion]


async def second_opinion(findings: Sequence[Finding], run: Run, *, max_calls: int = 5) -> list[Finding]:
    """The same findings, the uncertain ones decided where a model could. It never raises ModelError."""
    settled = list(findings)
    if run.writer is None:
        return settled
    cases = _cases(findings)
    mentions = Mentions()
    waiting = list(cases)
    room = run.writer.context_tokens - prompt_tokens(_prompt([], _CLAIMS_PER_CALL)) - 16  # the fence may grow
    for _ in range(max_calls):
        asked = fit(waiting, room, cases.__getitem__)[0][:_CLAIMS_PER_CALL]
        if not asked:
            break
        try:
            written = await run.writer.write(
                _prompt([cases[place] for place in asked], len(asked)), _Opinions, more_room=False
            )
        except ModelError as error:
            run.cacheable = False
            run.warn("second_opinion_failed", f"Uncertain claims got no second opinion: {error.detail}")
            return settled
        verdicts = {opinion.number - 1: opinion for opinion in written.value.verdicts}
        for place in asked:
            waiting.remove(place)
            if place in verdicts:
                settled[place] = await asyncio.to_thread(_decided, findings[place], verdicts[place], mentions)
    if waiting:
        run.warn(
            "budget_spent",
            f"There was no room for a second opinion on {len(waiting)} of the uncertain claims.",
        )
    return settled


def _cases(findings: Sequence[Finding]) -> dict[int, str]:
    cases = {}
    for place, finding in enumerate(findings):
        if finding.verdict != "uncertain" or not finding.quotes:
            continue
        claim = plain_text(finding.text)
        case: dict[str, object] = {"number": place + 1, "claim": claim}
        if place and refers_back(claim):
            case["follows"] = plain_text(findings[place - 1].text)
        case["evidence"] = [
            f"{quote.source.title}: {quote.text}" if quote.source.title else quote.text
            for quote in finding.quotes
        ]
        cases[place] = json.dumps(case, ensure_ascii=False)
    return cases


def _prompt(cases: list[str], count: int) -> Prompt:
    verdict = {
        "type": "object",
        "properties": {"number": {"type": "integer"}, "verdict": {"enum": ["supported", *_REASONS]}},
        "required": ["number", "verdict"],
    }
    schema = {
        "type": "object",
        "properties": {"verdicts": {"type": "array", "items": verdict, "maxItems": count}},
        "required": ["verdicts"],
    }
    system = render_prompt("app.answers", "opinion.jinja")
    return Prompt("second_opinion", system, fenced("\n".join(cases), "claims"), schema)


def _decided(finding: Finding, opinion: _Opinion, mentions: Mentions) -> Finding:
    if opinion.verdict == "supported":
        claim = plain_text(finding.text)
        shown = tuple(dict.fromkeys(quote.source for quote in finding.quotes))
        # A model may be weak or misled, so its yes is no substitute for what the sources lack.
        if (
            mentions.missing_figures(claim, finding, shown)
            or mentions.missing_names(claim, shown, doubtful=True)
            or mentions.shares_only_names(claim, shown)
        ):
            return finding
        return replace(finding, verdict="supported", basis="model", cited=shown, reason="")
    quotes = finding.quotes if opinion.verdict == "contradicted" else ()
    return replace(
        finding,
        verdict=opinion.verdict,
        basis="model",
        cited=(),
        quotes=quotes,
        reason=_REASONS[opinion.verdict],
    )
