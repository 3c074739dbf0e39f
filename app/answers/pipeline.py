"""Search results in, a cited answer out."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from app.answers.confidence import no_confidence, weigh
from app.answers.context import AnswerContext, read_query
from app.answers.draft import AnswerDraft, Retrieval
from app.answers.extractive.answer import Extractor
from app.answers.generated.answer import AnswerWriter
from app.answers.grounded import add_checked, as_written
from app.answers.related import related_queries
from app.answers.schemas import (
    AnswerRequest,
    AnswerResult,
    Disagreement,
    DroppedClaim,
    Position,
    SourceText,
)
from app.grounding.citations import compose, markers_of
from app.llm.interface import Turn, WriteWithoutModel
from app.run import Run
from app.sources.collect import collect
from app.sources.schemas import EarlierSource

_NO_ANSWER = "The sources do not answer this query."
_NO_SOURCES = "There are no sources to answer this query from."


async def answer(request: AnswerRequest, run: Run, inherited: Sequence[SourceText] = ()) -> AnswerResult:
    await run.progress("reading")
    context = await asyncio.to_thread(_context, request, run, inherited)
    flag = request.unsupported == "flag"
    # The sources are ranked while a model begins to write.
    extracting = asyncio.create_task(asyncio.to_thread(Extractor, context, run))

    async def retrieval() -> Retrieval:
        return (await asyncio.shield(extracting)).retrieval

    try:
        await run.progress("writing")
        draft = written = None
        if run.writer and context.units:
            writer = await asyncio.to_thread(AnswerWriter, context, retrieval, run, flag=flag)
            with suppress(WriteWithoutModel):
                draft = written = await writer.write()
        extractor = await extracting
    finally:
        extracting.cancel()
    if draft is None or (draft.dropped and not draft.claims):
        draft = await asyncio.to_thread(_quoted, context, extractor, run, flag)
        if written:
            draft.dropped[:0] = written.dropped
            run.warn(
                "written_answer_failed", "None of the model's claims held, so the sources are quoted instead."
            )
    return await asyncio.to_thread(_result, request, run, context, extractor.retrieval, draft)


def _context(request: AnswerRequest, run: Run, inherited: Sequence[SourceText]) -> AnswerContext:
    earlier = [EarlierSource.model_validate(source.model_dump(mode="json")) for source in inherited]
    found = collect(request.sources, request.search_responses, earlier, settings=run.settings, warn=run.warn)
    if found.grounded:
        run.cacheable = False  # the provider's terms limit how long its answers are kept
    history = tuple(Turn(one.role, one.content) for one in request.history if one.role != "system")
    if len(history) < len(request.history):
        run.warn("system_message_ignored", "System messages are not followed.", "/history")
    query = read_query(request.query, history)
    checker = run.local_checker(found.sources, query=query.in_context)
    return AnswerContext(query, history, found.sources, found.grounded, checker)


def _quoted(context: AnswerContext, extractor: Extractor, run: Run, flag: bool) -> AnswerDraft:
    if context.grounded and not context.units:
        return as_written(context, run)
    draft = extractor.draft()
    if context.grounded:
        add_checked(draft, context, run, flag=flag)
    return draft


def _result(
    request: AnswerRequest, run: Run, context: AnswerContext, retrieval: Retrieval, draft: AnswerDraft
) -> AnswerResult:
    answered = any(claim.cited for claim in draft.claims)
    absence = _NO_ANSWER if context.units else _NO_SOURCES
    cited = compose(draft.pieces or [absence], context.sources, retrieval.relevance)
    as_of = request.as_of or datetime.now(UTC).date()
    return AnswerResult(
        **dict(cited),
        query=context.query.text,
        answered=answered,
        dropped_claims=[
            DroppedClaim(text=claim.text, verdict=claim.verdict, reason=claim.reason)
            for claim in draft.dropped
        ],
        confidence=weigh(draft, as_of=as_of, timely=context.query.timely)
        if answered
        else no_confidence(absence),
        disagreements=[
            Disagreement(
                about=found.about,
                positions=[
                    Position(
                        statement=side.claim.text,
                        citations=markers_of(side.cited, cited.citations),
                        standing=side.standing,
                    )
                    for side in found.positions
                ],
            )
            for found in draft.disagreements
        ],
        related_queries=related_queries(
            context, retrieval.units, cited.formatted_text, draft.related_queries, run.judges
        ),
        search_suggestions_html=next(
            (text.suggestions_html for text in context.grounded if text.suggestions_html), None
        ),
    )
