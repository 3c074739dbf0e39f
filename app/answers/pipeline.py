"""Search results in, a cited answer out."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime

from app.answers.candidates import sigmoid
from app.answers.confidence import no_confidence, weigh
from app.answers.draft import Draft
from app.answers.grounded import add_checked, as_written
from app.answers.parts import Part, joined
from app.answers.question import Question, parts_of, read_question
from app.answers.ranking import IRRELEVANT
from app.answers.related import related_queries
from app.answers.schemas import (
    AnswerRequest,
    AnswerResult,
    Disagreement,
    DroppedClaim,
    Position,
    SourceText,
)
from app.answers.survey import Survey
from app.answers.writing import write_answer
from app.grounding.citations import compose, markers_of
from app.llm.interface import WriteWithoutModel
from app.run import Run
from app.sources.collect import collect
from app.sources.passages import passages
from app.sources.planted import without_orders
from app.sources.schemas import EarlierSource

_NO_ANSWER = "The sources do not answer this query."
_NO_SOURCES = "There are no sources to answer this query from."


async def answer(request: AnswerRequest, run: Run, inherited: Sequence[SourceText] = ()) -> AnswerResult:
    await run.progress("reading")
    reading = await asyncio.to_thread(_Reading, request, run, inherited)
    await run.progress("writing")
    draft = written = await _written(request, run, reading.survey)
    if draft is None or (draft.dropped and not draft.claims):
        draft = await asyncio.to_thread(reading.extract)
        if written:
            draft.dropped[:0] = written.dropped
            run.warn(
                "written_answer_failed", "None of the model's claims held, so the sources are quoted instead."
            )
    return await asyncio.to_thread(_result, request, run, reading.question, reading.survey, draft)


class _Reading:
    def __init__(self, request: AnswerRequest, run: Run, inherited: Sequence[SourceText]) -> None:
        self._request, self._run = request, run
        self.question = read_question(request.query)
        earlier = [EarlierSource.model_validate(source.model_dump(mode="json")) for source in inherited]
        found = collect(
            request.sources, request.search_responses, earlier, settings=run.settings, warn=run.warn
        )
        if found.grounded:
            run.cacheable = False  # the provider's terms limit how long its answers are kept
        if not self.question.english:
            detail = "The judges read only English, so the query was matched to the sources by its words."
            run.warn("language_not_read", detail, "/query")
        verifier = run.local_checker(found.sources, query=request.query)
        quotable = without_orders([each for source in found.sources for each in passages(source)], run.warn)
        self._parts = [Part(one, quotable, verifier, run.judges) for one in parts_of(self.question)]
        ranked = sorted(
            (entry for part in self._parts for entry in part.ranked), key=lambda entry: -entry.relevance
        )
        self.survey = Survey(
            query=self.question.text,
            sources=found.sources,
            grounded=found.grounded,
            passages=list(dict.fromkeys(passage for entry in ranked for passage in entry.window.passages)),
            relevance={
                entry.window.source.id: sigmoid(entry.relevance / 2)
                for entry in reversed(ranked)
                if entry.relevance > IRRELEVANT
            },
            disputes=[found for part in self._parts for found in part.disputes],
            verifier=verifier,
        )

    def extract(self) -> Draft:
        survey = self.survey
        if survey.grounded and not survey.passages:
            return as_written(survey.grounded, survey.sources, self.question, self._run)
        draft = joined(self._parts)
        if survey.grounded:
            flag = self._request.unsupported == "flag"
            add_checked(draft, survey.grounded, self.question, survey.verifier, self._run, flag=flag)
        return draft


async def _written(request: AnswerRequest, run: Run, survey: Survey) -> Draft | None:
    if run.writer is None or not survey.passages:
        return None
    try:
        return await write_answer(request, run, survey)
    except WriteWithoutModel:
        return None


def _result(
    request: AnswerRequest, run: Run, question: Question, survey: Survey, draft: Draft
) -> AnswerResult:
    answered = any(claim.cited for claim in draft.claims)
    absence = _NO_ANSWER if survey.passages else _NO_SOURCES
    cited = compose(draft.pieces or [absence], survey.sources, survey.relevance)
    as_of = request.as_of or datetime.now(UTC).date()
    return AnswerResult(
        **dict(cited),
        query=question.text,
        answered=answered,
        dropped_claims=[
            DroppedClaim(text=claim.text, verdict=claim.verdict, reason=claim.reason)
            for claim in draft.dropped
        ],
        confidence=weigh(draft, as_of=as_of, timely=question.timely, judged=question.english)
        if answered
        else no_confidence(absence),
        disagreements=[
            Disagreement(
                about=found.about,
                positions=[
                    Position(
                        statement=side.claim.text,
                        citations=markers_of(side.claim.cited, cited.citations),
                        standing=side.standing,
                    )
                    for side in found.sides
                ],
            )
            for found in draft.disputes
        ],
        related_queries=related_queries(
            question, survey, cited.formatted_text, draft.related_queries, run.judges
        ),
        search_suggestions_html=next(
            (text.suggestions_html for text in survey.grounded if text.suggestions_html), None
        ),
    )
