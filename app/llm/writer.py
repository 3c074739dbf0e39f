"""Turns models into JSON: the schema, the stop reason, one more try after a cut-off, then the fallbacks.

Everything here depends only on what the models returned, so a replayed job makes the same calls.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel, ValidationError

from app.llm.failures import SCHEMA_REFUSED
from app.llm.interface import (
    CutOffReply,
    FilteredReply,
    Model,
    ModelError,
    Prompt,
    RefusedReply,
    Reply,
    UnreadableReply,
    WriteWithoutModel,
    Written,
)
from app.llm.lowering import Dialect, Lowered, lower
from app.llm.prompting import system_with_schema
from app.llm.reply_json import json_in
from app.settings import Settings
from app.wire import JobRequest, json_pointer


@dataclass
class Candidate:
    model: Model
    dialect: Dialect
    refused_schemas: list[object] = field(default_factory=list)


@dataclass
class FallbackWriter:
    candidates: list[Candidate]
    may_go_without: bool  # the last fallback is `none`
    settings: Settings
    request: JobRequest
    warn: Callable[[str, str], None]
    on_fallback: Callable[[], None]

    @property
    def context_tokens(self) -> int:
        return self.request.max_context_tokens or self.settings.max_context_tokens

    async def write(
        self, prompt: Prompt, shape: type[BaseModel] | None = None, *, more_room: bool = True
    ) -> Written:
        failures: list[ModelError] = []
        for candidate in self.candidates:
            try:
                written = await self._write_with(candidate, prompt, shape, more_room)
            except ModelError as error:
                failures.append(error)
                continue
            if failures:
                self._fall_back(failures, f"{written.model} wrote instead.")
                # The job's later calls do not wait for a broken model again.
                self.candidates = [candidate, *(other for other in self.candidates if other is not candidate)]
            return written
        retryable = any(failure.retryable for failure in failures)
        if self.may_go_without:
            self._fall_back(failures, "The job went on without a model.")
            raise WriteWithoutModel(_joined(failures), retryable=retryable)
        raise type(failures[0])(_joined(failures), code=failures[0].code, retryable=retryable)

    def _fall_back(self, failures: list[ModelError], outcome: str) -> None:
        self.warn("model_fallback", f"{_joined(failures)} {outcome}")
        self.on_fallback()

    async def _write_with(
        self, candidate: Candidate, prompt: Prompt, shape: type[BaseModel] | None, more_room: bool
    ) -> Written:
        ceiling = self.request.max_output_tokens
        room = prompt.max_output_tokens or ceiling or self.settings.max_output_tokens
        room = min(room, ceiling or room)
        temperature = prompt.temperature if self.request.temperature is None else self.request.temperature
        prompt = replace(prompt, max_output_tokens=room, temperature=temperature)
        reply, lowered = await _ask(candidate, prompt)
        again = more_room and reply.outcome == "cut_off" and room != ceiling
        if again:
            prompt = replace(prompt, max_output_tokens=min(2 * room, ceiling or 2 * room))
            reply, lowered = await _ask(candidate, prompt)
        _require_complete(reply, prompt)
        try:
            value = json_in(reply.text, prompt.schema)
        except ValueError as error:
            raise UnreadableReply(f"{reply.model} wrote no readable JSON: {error}.", retryable=True) from None
        value = lowered.restore(value) if lowered else value
        return Written(_shaped(value, shape, reply.model) if shape else value, reply.model, calls=1 + again)


async def _ask(candidate: Candidate, prompt: Prompt) -> tuple[Reply, Lowered | None]:
    lowered = None
    if prompt.schema is not None and prompt.schema not in candidate.refused_schemas:
        lowered = lower(prompt.schema, candidate.dialect)
    if lowered:
        speaks_for_itself = lowered.exact and candidate.dialect.shown_to_model
        system = prompt.system if speaks_for_itself else system_with_schema(prompt)
        try:
            return await candidate.model.complete(
                replace(prompt, system=system, schema=lowered.schema)
            ), lowered
        except ModelError as error:
            if error.code != SCHEMA_REFUSED:
                raise
            candidate.refused_schemas.append(prompt.schema)
    return await candidate.model.complete(
        replace(prompt, system=system_with_schema(prompt), schema=None)
    ), None


def _require_complete(reply: Reply, prompt: Prompt) -> None:
    match reply.outcome:
        case "complete":
            return
        case "cut_off":
            limit = f"{prompt.max_output_tokens:,} tokens"
            raise CutOffReply(f"{reply.model} was cut off with room for {limit}. Raise `max_output_tokens`.")
        case "refused":
            raise RefusedReply(f"{reply.model} refused to answer.")
        case "filtered":
            raise FilteredReply(f"{reply.model} was stopped by its provider's filter ({reply.stop_reason}).")
    raise ModelError(f"{reply.model} stopped for an unknown reason ({reply.stop_reason}).", retryable=True)


def _shaped(value: Any, shape: type[BaseModel], model: str) -> BaseModel:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        detail = (
            f"{model} wrote JSON of the wrong shape (at '{json_pointer(*fault['loc'])}': {fault['msg']})."
        )
        raise UnreadableReply(detail, retryable=True) from None


def _joined(failures: list[ModelError]) -> str:
    return " ".join(failure.detail.removesuffix(".") + "." for failure in failures)
