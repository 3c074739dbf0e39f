"""Follows an answer's job, and writes it as a chat completion or as its chunks."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import aclosing, suppress
from typing import Any

from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from app.answers.schemas import AnswerResult
from app.chat.errors import error_body
from app.chat.request import ChatRequest
from app.errors import NotFound, Unavailable
from app.jobs.schemas import Job, JobError
from app.jobs.service import Jobs

Json = dict[str, Any]

_KEEP_ALIVE_SECONDS = 15


class Completion(Response):
    """Sent while the job runs. If the client hangs up first, the job is cancelled."""

    def __init__(self, jobs: Jobs, tenant: str, job: Job, chat: ChatRequest) -> None:
        super().__init__()
        self._jobs, self._tenant, self._job, self._chat = jobs, tenant, job, chat

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        writing = asyncio.create_task(
            self._stream(send) if self._chat.stream else self._whole(scope, receive, send)
        )
        hanging_up = asyncio.create_task(_disconnect(receive))
        try:
            await asyncio.wait([writing, hanging_up], return_when=asyncio.FIRST_COMPLETED)
            if writing.done():
                writing.result()
        finally:
            writing.cancel()
            hanging_up.cancel()
            if not self._job.ended:
                with suppress(NotFound, Unavailable):
                    await asyncio.shield(self._jobs.cancel(self._tenant, self._job.id))

    async def _whole(self, scope: Scope, receive: Receive, send: Send) -> None:
        async for event in self._jobs.events(self._tenant, self._job.id):
            if isinstance(event.data, Job):
                self._job = event.data
        if self._job.status == "succeeded":
            result: AnswerResult = self._job.result
            message = {"role": "assistant", "content": result.formatted_text, "refusal": None}
            choice = self._choice("message", message | {"annotations": list(_annotations(result))}, last=True)
            body = self._object("chat.completion", [choice], usage=self._usage(), synthesis=self._extra())
            response = JSONResponse(body)
        else:
            status, error = self._failure()
            headers = {"X-Should-Retry": str(error.retryable).lower()}  # OpenAI's clients obey it
            response = JSONResponse(error_body(status, error.code, error.detail), status, headers)
        await response(scope, receive, send)

    async def _stream(self, send: Send) -> None:
        async def write(line: str) -> None:
            await send({"type": "http.response.body", "body": f"{line}\n\n".encode(), "more_body": True})

        async def keep_alive() -> None:
            while True:
                await asyncio.sleep(_KEEP_ALIVE_SECONDS)
                await write(": waiting")

        headers = {
            "content-type": "text/event-stream",
            "cache-control": "no-cache",
            "x-accel-buffering": "no",
        }
        raw = [(name.encode(), value.encode()) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": 200, "headers": raw})
        await write(_data(self._chunk({"role": "assistant", "content": ""})))
        length, pings = 0, asyncio.create_task(keep_alive())
        try:
            async with aclosing(self._jobs.events(self._tenant, self._job.id)) as events:
                async for event in events:
                    if isinstance(event.data, Job):
                        self._job = event.data
                    elif event.name == "claim":
                        length += len(event.data["delta"])
                        await write(_data(self._chunk({"content": event.data["delta"]})))
        finally:
            pings.cancel()
        for chunk in self._last_chunks(length):
            await write(_data(chunk))
        await send({"type": "http.response.body", "body": b"data: [DONE]\n\n"})

    def _last_chunks(self, length: int) -> Iterator[Json]:
        if self._job.status != "succeeded":
            status, error = self._failure()
            yield error_body(status, error.code, error.detail)
            return
        result: AnswerResult = self._job.result
        if rest := result.formatted_text[length:]:  # with no claims, the words that say so
            yield self._chunk({"content": rest})
        # In one piece, since clients cannot join lists that come in several.
        delta = {"annotations": list(_annotations(result))}
        yield self._chunk(delta, last=True) | {"synthesis": self._extra()}
        if self._chat.stream_options.include_usage:
            yield self._object("chat.completion.chunk", [], usage=self._usage())

    def _chunk(self, delta: Json, *, last: bool = False) -> Json:
        return self._object("chat.completion.chunk", [self._choice("delta", delta, last=last)])

    def _choice(self, name: str, content: Json, *, last: bool) -> Json:
        cut_short = any(warning.code == "answer_incomplete" for warning in self._job.warnings)
        reason = ("length" if cut_short else "stop") if last else None
        return {"index": 0, name: content, "logprobs": None, "finish_reason": reason}

    def _object(self, kind: str, choices: list[Json], **fields: Json) -> Json:
        head = {"id": f"chatcmpl-{self._job.id}", "object": kind, "model": self._chat.model}
        return head | {"created": int(self._job.created_at.timestamp()), "choices": choices, **fields}

    def _usage(self) -> Json:
        read, written = self._job.usage.input_tokens, self._job.usage.output_tokens
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}

    def _extra(self) -> Json:
        fields = self._job.model_dump(mode="json", by_alias=True, include={"result", "warnings"})
        return {"job_id": self._job.id, **fields}

    def _failure(self) -> tuple[int, JobError]:
        job = self._job
        if job.error:
            code = job.error.code
            return 502 if code.startswith("model_") else 500 if code == "internal_error" else 400, job.error
        if job.ended:
            return 409, JobError(code="job_cancelled", detail=f"The job {job.id} was cancelled.")
        detail = f"The service is stopping, or the job {job.id} was erased."
        return 503, JobError(code="unavailable", detail=detail, retryable=self._jobs.stopping)


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _data(value: Json) -> str:
    return f"data: {json.dumps(value)}"


def _annotations(result: AnswerResult) -> Iterator[Json]:
    """One for each marker whose source has an address. Its offsets are those of the marker."""
    for claim in result.claims:
        end = claim.end
        for number in claim.citations:
            start, end = end, end + len(f"[{number}]")
            page = result.citations[number - 1]
            if page.url:
                cited = {"url": page.url, "title": page.title or page.site or page.url}
                yield {
                    "type": "url_citation",
                    "url_citation": cited | {"start_index": start, "end_index": end},
                }
