"""A model writes the answer; each sentence is checked, and those that fail go back to it once."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from app.answers.draft import Draft
from app.answers.schemas import AnswerRequest
from app.answers.survey import Survey
from app.answers.writing.checking import Checker, Sentence, statements_of
from app.answers.writing.disputes import find_disagreements
from app.answers.writing.evidence import Evidence
from app.answers.writing.prompts import repair_prompt, writing_prompt
from app.answers.writing.prose import lay_out, without_orphans
from app.answers.writing.queries import distinct_queries
from app.answers.writing.replies import Corrections, WrittenAnswer, WrittenClaim
from app.grounding.checker import Finding
from app.llm.interface import ModelError, WriteWithoutModel
from app.run import Run
from app.text.language import is_english

_MOST_CALLS = 3
_MOST_SENTENCES = 40
_OFF_TOPIC = -9.0  # near the floor of the relevance judge


async def write_answer(request: AnswerRequest, run: Run, survey: Survey) -> Draft:
    assert run.writer
    flag = request.unsupported == "flag"
    evidence = await asyncio.to_thread(Evidence, survey.passages)
    prompt = await asyncio.to_thread(writing_prompt, survey, evidence, run.writer.context_tokens, run)
    first = await run.writer.write(prompt, WrittenAnswer)
    written: WrittenAnswer = first.value
    calls_left = _MOST_CALLS - first.calls

    await run.progress("checking")
    checker = await asyncio.to_thread(Checker, survey, evidence)
    sentences = await asyncio.to_thread(_split, written.claims, checker, run)
    findings = await asyncio.to_thread(checker.check, sentences)
    if any(finding.failed for finding in findings):
        await run.progress("repairing")
        calls_left -= 1
        sentences = await _repaired(sentences, without_orphans(findings), survey, evidence, checker, run)
        findings = await asyncio.to_thread(checker.check, sentences)
    if second_opinion := run.model_checker(survey.verifier):
        findings = await second_opinion.review(
            statements_of(sentences), findings, max_calls=min(1, calls_left)
        )

    def finish() -> Draft:
        final = findings if flag else without_orphans(findings)
        disagreements = find_disagreements(survey.disputes, sentences, final, run.judges)
        draft = lay_out(sentences, final, disagreements, keep_failed=flag, english=is_english(survey.query))
        if (written.claims and not sentences) or _misses_the_query(draft, survey.query, run):
            detail = "Nothing that held of the model's answer is about the query, so it was not used."
            run.warn("written_answer_failed", detail)
            raise WriteWithoutModel(detail)
        draft.related_queries = distinct_queries(survey, written.related_queries, checker.cleaner, run.judges)
        if checker.cleaner.removed_links:
            run.warn("link_removed", "The model wrote links of its own. They were removed.")
        return draft

    return await asyncio.to_thread(finish)


def _misses_the_query(draft: Draft, query: str, run: Run) -> bool:
    """True sentences about something else are no answer. A terse one is known by its evidence."""
    held = [claim for claim in draft.claims if claim.verdict in ("supported", "uncertain")]
    if not held or not is_english(query) or any(claim.verdict == "unchecked" for claim in draft.claims):
        return False
    quotes = [quote for claim in held for quote in claim.quotes][:_MOST_SENTENCES]
    texts = [
        " ".join(claim.text for claim in held),
        *(f"{quote.source.title or ''} {quote.text}" for quote in quotes),
    ]
    return max(run.judges.relevance([(query, text) for text in texts])) < _OFF_TOPIC


def _split(claims: Sequence[WrittenClaim], checker: Checker, run: Run) -> list[Sentence]:
    sentences = [sentence for claim in claims[: _MOST_SENTENCES + 1] for sentence in checker.split(claim)]
    if len(sentences) > _MOST_SENTENCES:
        run.warn(
            "budget_spent", f"Only the first {_MOST_SENTENCES} sentences that the model wrote were used."
        )
    return sentences[:_MOST_SENTENCES]


async def _repaired(
    sentences: list[Sentence],
    findings: list[Finding],
    survey: Survey,
    evidence: Evidence,
    checker: Checker,
    run: Run,
) -> list[Sentence]:
    """A sentence that the model withdraws or skips stays as it was, to be dropped or flagged."""
    assert run.writer
    budget = run.writer.context_tokens
    prompt = await asyncio.to_thread(repair_prompt, survey.query, sentences, findings, evidence, budget)
    if prompt is None:
        run.warn("repair_skipped", "`max_context_tokens` left no room to send the failed claims back.")
        return sentences
    try:
        corrections: Corrections = (await run.writer.write(prompt, Corrections, more_room=False)).value
    except ModelError as error:
        run.cacheable = False
        run.warn("repair_skipped", f"The failed claims could not be rewritten: {error.detail}")
        return sentences
    by_place = {correction.number - 1: correction for correction in corrections.claims}
    repaired = []
    for place, (old, finding) in enumerate(zip(sentences, findings, strict=True)):
        rewritten = finding.failed and place in by_place
        new = await asyncio.to_thread(_split, [by_place[place]], checker, run) if rewritten else []
        repaired += [
            replace(one, dispute=old.dispute, new_paragraph=old.new_paragraph and one is new[0])
            for one in new
        ] or [old]
    return repaired
