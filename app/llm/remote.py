"""One model over HTTP, with its time-out and retries."""

import asyncio
from dataclasses import replace

import httpx
import stamina
from stamina.instrumentation import RetryDetails, set_on_retry_hooks

from app.llm import failures
from app.llm.failures import ProviderFailure
from app.llm.interface import OnText, Prompt, Reply
from app.llm.providers import CallOptions, Provider, token_count
from app.logs import log
from app.settings import Settings
from app.text.unstorable import replace_unstorable

_DETAIL_CHARACTERS = 500
_LONGEST_BACKOFF_SECONDS = 8
_FEWEST_OUTPUT_TOKENS = 1_024  # where even these do not fit, the prompt is at fault


def _log_retry(details: RetryDetails) -> None:
    code = getattr(details.caused_by, "code", None)
    log.warning("model_retry", code=code, attempt=details.retry_num, wait_seconds=round(details.wait_for, 2))


# Stamina's own hook prints the provider's message, which may quote the caller, and on standard output.
set_on_retry_hooks([_log_retry])


class RemoteModel:
    """A refused option is settled here. A refused part of the prompt is raised, for the writer to change."""

    def __init__(self, name: str, provider: Provider, client: httpx.AsyncClient, settings: Settings) -> None:
        self.name = name
        self._provider = provider
        self._client = client
        self._settings = settings
        self._options = CallOptions(settings.model_thinking_effort)

    async def complete(self, prompt: Prompt) -> Reply:
        return await self._with_retries(prompt, None)

    async def stream(self, prompt: Prompt, on_text: OnText) -> Reply:
        return await self._with_retries(prompt, on_text)

    async def _with_retries(self, prompt: Prompt, on_text: OnText | None) -> Reply:
        # Not the decorator, which would log its argument: the caller's text.
        attempts = stamina.retry_context(
            on=self._retry_after,
            attempts=self._settings.model_attempts,
            timeout=None,
            wait_initial=0.5,
            wait_max=min(_LONGEST_BACKOFF_SECONDS, self._settings.model_max_wait_seconds),
            name="model_call",
        )
        async for attempt in attempts:
            if on_text:
                on_text("")
            with attempt:
                reply = await self._attempt(prompt, self._options, on_text)
        return reply

    def _retry_after(self, error: BaseException) -> bool | float:
        if not isinstance(error, ProviderFailure) or not error.retryable:
            return False
        if not error.wait:
            return True
        return error.wait if error.wait <= self._settings.model_max_wait_seconds else False

    async def _attempt(self, prompt: Prompt, options: CallOptions, on_text: OnText | None) -> Reply:
        on_text = on_text if options.stream else None
        try:
            return await self._exchange(prompt, options, on_text)
        except ProviderFailure as error:
            failure = error
        sent = {
            failures.SCHEMA_REFUSED: prompt.schema is not None,
            failures.TEMPERATURE_REFUSED: prompt.temperature is not None,
            failures.LIMIT_REFUSED: (prompt.max_output_tokens or 0) > _FEWEST_OUTPUT_TOKENS,
            failures.EFFORT_REFUSED: options.effort is not None,
            failures.LIMIT_FIELD_REFUSED: not options.other_limit_field,
            failures.STREAM_REFUSED: on_text is not None,
        }
        refusal = next((suspect for suspect in failure.suspects if sent[suspect]), None)
        if fewer := _without_option(options, refusal):
            log.warning("model_option_refused", model=self.name, code=refusal)
            self._options = fewer
            return await self._attempt(prompt, fewer, on_text)
        detail = self._provider.endpoint.redacted(failure.detail)[:_DETAIL_CHARACTERS]
        cleaned = ProviderFailure(
            f"{self.name} {''.join(filter(str.isprintable, detail))}",
            code=refusal or failure.code,
            retryable=failure.retryable and not refusal,
        )
        cleaned.wait = failure.wait
        # Raised out here, so that the error that may hold the key is not even its context.
        raise cleaned

    async def _exchange(self, prompt: Prompt, options: CallOptions, on_text: OnText | None) -> Reply:
        seconds = self._provider.timeout_seconds
        try:
            # httpx's time-out starts again with each byte, so it would wait for a trickle for ever.
            async with asyncio.timeout(seconds):
                reply = await self._provider.ask(self._client, self.name, prompt, options, on_text)
        except (TimeoutError, httpx.TimeoutException) as error:
            detail = f"did not answer within {seconds:g} seconds (SYNTHESIS_MODEL_TIMEOUT_SECONDS)."
            raise ProviderFailure(detail, code="model_timeout", retryable=True) from error
        except httpx.HTTPError as error:
            detail = f"could not be reached: {str(error) or type(error).__name__}"
            raise ProviderFailure(detail, code="model_unreachable", retryable=True) from error
        return replace(
            reply,
            text=replace_unstorable(reply.text),
            stop_reason=None if reply.stop_reason is None else str(reply.stop_reason),
            input_tokens=token_count(reply.input_tokens),
            output_tokens=token_count(reply.output_tokens),
        )


def _without_option(options: CallOptions, refusal: str | None) -> CallOptions | None:
    """The options without the one that was refused; None if the refusal is of none of them."""
    match refusal:
        case failures.EFFORT_REFUSED:
            return replace(options, effort=None)
        case failures.LIMIT_FIELD_REFUSED:
            return replace(options, other_limit_field=True)
        case failures.STREAM_REFUSED:
            return replace(options, stream=False)
    return None
