"""Requests and results of checks."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from app.grounding.schemas import CitedText
from app.sources.schemas import AnySource
from app.wire import AnySpelling, JobRequest, MayGrow, NonBlank, Output


class CheckRequest(JobRequest):
    """A text or a list of claims, and the sources to check it against."""

    lenient_fields = JobRequest.lenient_fields | {"text", "claims"}

    sources: list[AnySource] = Field(default_factory=list)
    """What the claims should rest on."""
    text: NonBlank | None = None
    """Prose or Markdown, to be split into claims. `[N]` cites the Nth source."""
    claims: list[NonBlank] | None = Field(default=None, min_length=1)
    """Statements that are each judged whole, in place of `text`."""
    query: str | None = None
    """The question that the text answers. It helps to read "it" and "both", and is never evidence."""
    threshold: float | None = Field(default=None, ge=0, le=1)
    """The score from which a claim is `supported`. Default: the fitted one."""
    min_support: float = Field(default=1, ge=0, le=1)
    """The share of supported claims that `passed` asks for."""
    judge: Annotated[Literal["auto", "local", "model"], AnySpelling] = "auto"
    """`local` calls no language model, `auto` asks one about uncertain claims, and `model` about all."""

    @model_validator(mode="after")
    def _text_or_claims(self) -> Self:
        if (self.text is None) == (self.claims is None):
            raise ValueError("give either `text` or `claims`")
        return self


class CitationFault(Output):
    """A marker of the checked text that was wrong."""

    claim: int
    """The place in `claims` of the claim that carried it."""
    marker: int
    """The number as the caller wrote it."""
    reason: Annotated[Literal["out_of_range", "does_not_support"], MayGrow]
    """There is no such source, or it does not support the claim."""
    source_id: str | None = None
    """The entry of `sources` that the marker pointed to; null if there is none."""


class NotClaim(Output):
    """A sentence that asserts nothing about the subject, such as a greeting. It does not count."""

    text: str
    """Exactly `formatted_text[start:end]`."""
    start: int
    """Where it begins, in code points."""
    end: int
    """Where it ends."""


class CheckResult(CitedText):
    """The caller's text with a verdict on each claim, and its markers corrected."""

    support: float | None
    """The share of the claims that are supported; null when the text holds no claim."""
    citation_faults: list[CitationFault]
    """The markers that were wrong."""
    passed: bool | None = None
    """Whether `support` reaches `min_support`, and no claim is contradicted. A text with no claims passes."""
    not_claims: list[NotClaim] = Field(default_factory=list)
    """The sentences that were not checked, because they assert nothing."""
