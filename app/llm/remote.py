"""One model over HTTP, with its time-out and retries."""

import asyncio
import re
from dataclasses import dataclass, replace

import httpx
import stamina
from stamina.instrumentation import RetryDetails, set_on_retry_hooks

from app.llm.failures import ProviderFailure, failure_of
from app.llm.interface import Prompt, Reply
from app.llm.providers.provider import Provider
from app.llm.reply_json import storable
from app.logs import log
from app.settings import Settings

_DETAIL_CHARACTERS = 500
_MOST_TOKENS = 10**9
_LONGEST_BACKOFF_SECONDS = 8
_SHORTEST_REAL_KEY = 8  # local servers are given placeholders such as "x", which also occur inside words


def _log_retry(details: RetryDetails) -> None:
    code = getattr(details.caused_by, "code", None)
    log.warning("model_retry", code=code, attempt=details.retry_num, wait_seconds=round(details.wait_for, 2))


# Stamina's own hook prints the provider's message, which may quote the caller, and on standard output.
set_on_retry_hooks([_log_retry])


@dataclass(frozen=True)
class RemoteModel:
    name: str
    provider: Provider
    client: httpx.AsyncClient
    settings: Settings

    async def complete(self, prompt: Prompt) -> Reply:
        # Not the decorator, which would log its argument: the caller's text.
        attempts = stamina.retry_context(
            on=self._retry_after,
            attempts=self.settings.model_attempts,
            timeout=None,
            wait_initial=0.5,
            wait_max=min(_LONGEST_BACKOFF_SECONDS, self.settings.model_max_wait_seconds),
            name="model_call",
        )
        async for attempt in attempts:
            with attempt:
                reply = await self._attempt(prompt)
        return reply

    def _retry_after(self, error: BaseException) -> bool | float:
        if not isinstance(error, ProviderFailure) or not error.retryable:
            return False
        if not error.wait:
            return True
        return error.wait if error.wait <= self.settings.model_max_wait_seconds else False

    async def _attempt(self, prompt: Prompt) -> Reply:
        try:
            return await self._exchange(prompt)
        except ProviderFailure as failure:
            detail = f"{self.name} {self._printable(failure.detail)}"
            cleaned = ProviderFailure(detail, code=failure.code, retryable=failure.retryable)
            cleaned.wait = failure.wait
        # Raised out here, so that the error that may hold the key is not even its context.
        raise cleaned

    async def _exchange(self, prompt: Prompt) -> Reply:
        call = self.provider.call(self.name.partition(":")[2], prompt)
        seconds = self.settings.model_timeout_seconds
        try:
            # httpx's time-out starts again with each byte, so it would wait for a trickle for ever.
            async with asyncio.timeout(seconds):
                response = await self.client.post(
                    self.provider.base_url + call.path,
                    headers=call.headers,
                    json=call.body,
                    timeout=None,
                    follow_redirects=False,
                )
        except (TimeoutError, httpx.TimeoutException) as error:
            detail = f"did not answer within {seconds:g} seconds (SYNTHESIS_MODEL_TIMEOUT_SECONDS)."
            raise ProviderFailure(detail, code="model_timeout", retryable=True) from error
        except httpx.HTTPError as error:
            detail = f"could not be reached: {str(error) or type(error).__name__}"
            raise ProviderFailure(detail, code="model_unreachable", retryable=True) from error
        if not response.is_success:
            raise failure_of(response, sent_schema=prompt.schema is not None)
        try:
            return _recordable(self.provider.reply(self.name, response.json()))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            detail = f"sent something that is not a reply: {response.text}"
            raise ProviderFailure(detail, retryable=True) from error

    def _printable(self, detail: str) -> str:
        if key := self.provider.key:
            pattern = re.escape(key) if len(key) >= _SHORTEST_REAL_KEY else rf"\b{re.escape(key)}\b"
            detail = re.sub(pattern, "[key]", detail)
        # OpenAI echoes both ends of a wrong key, with stars between them.
        words = ["[key]" if "****" in word else word for word in detail.split()]
        return "".join(filter(str.isprintable, " ".join(words)[:_DETAIL_CHARACTERS]))


def _recordable(reply: Reply) -> Reply:
    return replace(
        reply,
        text=storable(reply.text),
        stop_reason=None if reply.stop_reason is None else str(reply.stop_reason),
        input_tokens=_count(reply.input_tokens),
        output_tokens=_count(reply.output_tokens),
    )


def _count(tokens: int | None) -> int:
    """One that cannot be true is treated like one that is missing: the reply is still good."""
    count = int(tokens or 0)
    return count if 0 <= count <= _MOST_TOKENS else 0
