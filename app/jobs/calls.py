"""Keeps what a job has paid for: each finished call to a model or a tool.

A call is found again by what it asked, not by its position. So calls that run side by side may end in
any order, and a job that resumes under changed prompts is never handed the reply to another question.
"""

import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any, Protocol

from app.jobs.digests import digest
from app.jobs.schemas import Call, JobError
from app.jobs.storable import clean_text
from app.llm.interface import Model, ModelError, Prompt, Reply

Action = Callable[[], Awaitable[Any]]


class Journal(Protocol):
    async def once(self, key: str, action: Action, *, is_model_call: bool) -> Any:
        """The JSON that `action` returns, or returned before under this key."""


class Calls:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._asked: Counter[str] = Counter()

    def wrap(self, model: Model) -> Model:
        return _RecordedModel(model, self)

    async def step(self, name: str, action: Action) -> Any:
        return await self._journal.once(self._key("step", name), action, is_model_call=False)

    async def complete(self, model: Model, prompt: Prompt) -> Reply:
        key = self._key("model", model.name, asdict(prompt))
        call = Call.model_validate(
            await self._journal.once(key, lambda: _ask(model, prompt), is_model_call=True)
        )
        if call.error:
            raise ModelError(call.error.detail, code=call.error.code, retryable=call.error.retryable)
        text = call.reply or ""
        return Reply(text, call.model, call.stop_reason, call.outcome, call.input_tokens, call.output_tokens)

    def _key(self, *question: Any) -> str:
        asked = digest(*question)
        self._asked[asked] += 1
        return f"{asked}-{self._asked[asked]}"


@dataclass(frozen=True)
class _RecordedModel:
    model: Model
    calls: Calls

    @property
    def name(self) -> str:
        return self.model.name

    async def complete(self, prompt: Prompt) -> Reply:
        return await self.calls.complete(self.model, prompt)


async def _ask(model: Model, prompt: Prompt) -> Any:
    started_at, start = datetime.now(UTC), time.monotonic()
    error = None
    try:
        reply = await model.complete(prompt)
    except ModelError as failure:
        reply = Reply("", model.name, None, "failed")
        error = JobError(code=failure.code, detail=clean_text(failure.detail), retryable=failure.retryable)
    return Call(
        purpose=prompt.purpose,
        model=clean_text(reply.model),
        system=clean_text(prompt.system),
        prompt=clean_text(prompt.user),
        reply=None if error else clean_text(reply.text),
        stop_reason=reply.stop_reason and clean_text(reply.stop_reason),
        outcome=reply.outcome,
        error=error,
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        started_at=started_at,
        seconds=round(time.monotonic() - start, 3),
    ).model_dump(mode="json")
