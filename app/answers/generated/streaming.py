"""Reads a model's claims as it writes them. A reply that breaks off is continued, never begun again."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from pydantic import Field, ValidationError

from app.answers.generated.replies import WrittenAnswer, WrittenClaim
from app.llm.interface import ModelError, Prompt, stream_from
from app.run import Run
from app.wire import Notice

MOST_CALLS = 3


class StreamedAnswer(WrittenAnswer):
    """What all calls gave together."""

    calls: int = 0
    warnings: list[Notice] = Field(default_factory=list)


class _BrokenOff(Exception):
    """Stops the writer, which is about to ask again with a prompt that lacks the claims taken so far."""


class _ClaimReader:
    def __init__(self, reply: StreamedAnswer, take: Callable[[WrittenClaim], None]) -> None:
        self._reply, self._take = reply, take
        self._before = len(reply.claims)
        self._read = 0
        self.has_all_claims = False

    def __call__(self, partial: Any) -> None:
        if partial is None:
            if len(self._reply.claims) > self._before:
                raise _BrokenOff
            self._read, self.has_all_claims = 0, False
        elif isinstance(partial, dict) and isinstance(claims := partial.get("claims"), list):
            self.has_all_claims = list(partial)[-1] != "claims"
            self.read(claims if self.has_all_claims else claims[:-1])

    def read(self, claims: Sequence[Any]) -> None:
        for given in claims[self._read :]:
            self._read += 1
            with suppress(ValidationError):  # the writer refuses such a reply once it is whole
                claim = WrittenClaim.model_validate(given)
                if all(claim.text != earlier.text for earlier in self._reply.claims):
                    self._reply.claims.append(claim)
                    self._take(claim)


async def stream_claims(
    run: Run,
    next_prompt: Callable[[], Awaitable[Prompt]],
    take: Callable[[WrittenClaim], None],
    sent: Sequence[WrittenClaim],
) -> StreamedAnswer:
    """Calls `take` for each claim once it is whole, those `sent` first. Raises only while there is none."""
    assert run.writer
    reply = StreamedAnswer(claims=list(sent))
    for claim in sent:
        take(claim)
    cause = "Its replies kept breaking off."
    while reply.calls < MOST_CALLS:
        reader = _ClaimReader(reply, take)
        run.cacheable &= not reply.claims
        try:
            written = await stream_from(run.writer, await next_prompt(), reader, WrittenAnswer)
        except _BrokenOff:
            reply.calls += 1
            if reader.has_all_claims:
                return reply.model_copy(update={"warnings": run.warnings})
        except ModelError as error:
            if not reply.claims:
                raise
            reply.calls, cause = MOST_CALLS, error.detail
        else:
            reader.read(written.value.claims)
            reply.calls += written.calls
            reply.related_queries = written.value.related_queries
            return reply.model_copy(update={"warnings": run.warnings})
    run.warn_of_failure("answer_incomplete", f"The answer ends before the model had finished. {cause}")
    return reply.model_copy(update={"warnings": run.warnings})
