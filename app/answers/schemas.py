"""Requests and results of answers and checks."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from app.sources.schemas import SourceInput
from app.wire import AnySpelling, JobRequest, MayGrow, NonBlank, Output

Verdict = Annotated[Literal["supported", "uncertain", "unsupported", "contradicted", "unchecked"], MayGrow]
Basis = Annotated[Literal["quote", "entailment", "model", "provider"], MayGrow]
Level = Annotated[Literal["high", "medium", "low", "uncertain"], MayGrow]
Standing = Annotated[Literal["consensus", "minority", "split"], MayGrow]


class AnswerRequest(JobRequest):
    """A question, and the search results to answer it from."""

    query: NonBlank
    """The question."""
    sources: list[SourceInput] = Field(default_factory=list)
    """Texts or fetched pages to answer from."""
    search_responses: list[dict[str, Any] | list[dict[str, Any]]] = Field(default_factory=list)
    """One body for each search round, as Gemini, Google Custom Search, Tavily, Brave or Exa returned it."""
    previous_answer_id: str | None = None
    """An earlier answer, whose sources are added to these."""
    unsupported: Annotated[Literal["drop", "flag"], AnySpelling] = "drop"
    """Whether unsupported and contradicted claims are removed, or kept with their verdict."""
    as_of: date | None = None
    """The day that recency is judged from. Default: today."""


class CheckRequest(JobRequest):
    """A text or a list of claims, and the sources to check it against."""

    sources: list[SourceInput] = Field(default_factory=list)
    """What the claims should rest on."""
    text: NonBlank | None = None
    """Prose or Markdown, to be split into claims. `[N]` cites the Nth source."""
    claims: list[NonBlank] | None = Field(default=None, min_length=1)
    """Statements that are each judged whole, in place of `text`."""

    @model_validator(mode="after")
    def _text_or_claims(self) -> Self:
        if (self.text is None) == (self.claims is None):
            raise ValueError("give either `text` or `claims`")
        return self


class Segment(Output):
    """A stretch of the text. Joined in order, the segments are the text without its markers."""

    text: str
    """The words, without markers."""
    claim: int | None = None
    """Its place in `claims`; null for what stands between claims."""
    citations: list[int] = Field(default_factory=list)
    """The markers that follow it."""


class Citation(Output):
    """What one marker points to."""

    index: int
    """The number in the marker."""
    url: str | None
    """The page's address; always http or https."""
    title: str | None
    """The page's title."""
    site: str | None
    """The publisher's host."""
    snippet: str | None
    """The first passage that is quoted from it."""
    relevance_score: float | None
    """From 0 to 1: how well it fits the query or, in a check, the claims that cite it."""
    source_ids: list[str]
    """The sources behind it: more than one when duplicates were merged."""


class Evidence(Output):
    """Words of a source that a verdict rests on."""

    citation: int | None
    """The source's marker; null when the text does not cite it, as with a quote that contradicts."""
    source_id: str
    """The entry of `sources` that it stands in."""
    quote: str
    """Exactly that source's `text[start:end]`."""
    start: int
    """Where the quote begins, in code points."""
    end: int
    """Where the quote ends."""


class Claim(Output):
    """One statement of the text, with its verdict."""

    text: str
    """Exactly `formatted_text[start:end]`."""
    start: int
    """Where the claim begins, in code points."""
    end: int
    """Where the claim ends, before its markers."""
    verdict: Verdict
    """What the sources say of it. Partly supported is `unsupported`."""
    basis: Basis | None
    """What the verdict rests on: a verbatim quote, the judges, a language model, or the provider's word."""
    score: float | None
    """From 0 to 1: the estimate that the sources support it."""
    citations: list[int]
    """Its markers."""
    evidence: list[Evidence]
    """The quotes that support or contradict it."""


class DroppedClaim(Output):
    """A statement that was kept out of the answer."""

    text: str
    """The statement, in CommonMark."""
    verdict: Verdict
    """What the sources say of it."""
    reason: str
    """Why it was dropped."""


class Factors(Output):
    """What confidence is made of, each from 0 to 1, or null when it is unknown."""

    support: float | None
    """How well the claims are supported."""
    corroboration: float | None
    """How many independent sources give the answer."""
    authority: float | None
    """The standing of the cited sites."""
    recency: float | None
    """How new the cited sources are."""
    agreement: float | None
    """The share of answering sources that are on the leading side."""


class Confidence(Output):
    """How far the answer can be trusted."""

    level: Level
    """The score as a word."""
    score: float
    """From 0 to 1."""
    reasons: list[str]
    """Why, in words."""
    factors: Factors
    """The parts of the score."""


class Position(Output):
    """One side of a disagreement."""

    statement: str
    """What this side says, in CommonMark."""
    citations: list[int]
    """The markers of the sources that say it."""
    standing: Standing
    """Whether more independent sources say this than the other sides, fewer, or as many."""


class Disagreement(Output):
    """A matter on which the sources differ."""

    about: str
    """The matter."""
    positions: list[Position]
    """The sides, the best backed first."""


class SourceText(Output):
    """A source as it was read. Quotes point into its `text`."""

    id: str
    """The caller's id, or the 1-based position."""
    url: str | None
    """The page's address; always http or https."""
    title: str | None
    """The page's title."""
    site: str | None
    """The publisher's host."""
    text: str
    """The cleaned text; empty when only the address is known."""
    published_at: date | None
    """The day it was published."""
    authority: float | None
    """From 0 to 1: the caller's figure, or else the domain heuristic's."""
    duplicate_of: str | None
    """The id of an earlier source with the same address or content."""


class CitedText(Output):
    """A text whose claims have been checked and cited."""

    formatted_text: str
    """CommonMark, with `[N]` markers numbered in order of first appearance."""
    segments: list[Segment]
    """The text in pieces, for callers that draw their own markers."""
    citations: list[Citation]
    """What the markers point to, in their order."""
    claims: list[Claim]
    """The statements of the text, in their order."""
    sources: list[SourceText]
    """Every source that was read, cited or not."""


class AnswerResult(CitedText):
    """A cited answer."""

    query: str
    """The question."""
    answered: bool
    """False when the sources do not answer the query."""
    dropped_claims: list[DroppedClaim]
    """Statements that failed their check, and were removed."""
    confidence: Confidence
    """How far the answer can be trusted."""
    disagreements: list[Disagreement]
    """Where the sources differ. Each also stands in the text."""
    related_queries: list[str]
    """What else could be asked."""
    search_suggestions_html: str | None
    """Gemini's search suggestions, unchanged. Show them only in a sandboxed frame."""


class CitationFault(Output):
    """A marker of the checked text that was wrong."""

    claim: int
    """The place in `claims` of the claim that carried it."""
    marker: int
    """The number as the caller wrote it."""
    reason: Annotated[Literal["out_of_range", "does_not_support"], MayGrow]
    """There is no such source, or it does not support the claim."""


class CheckResult(CitedText):
    """The caller's text with a verdict on each claim, and its markers corrected."""

    support: float | None
    """The share of the claims that are supported; null when the text holds no claim."""
    citation_faults: list[CitationFault]
    """The markers that were wrong."""
