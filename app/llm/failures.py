"""What an HTTP error from a provider means: its cause, and whether and when to try again."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx

from app.llm.interface import ModelError

SCHEMA_REFUSED = "model_schema_refused"

_ABOUT_THE_SCHEMA = re.compile(
    r"schema|response_format|output_config|\bformat\b|grammar|structured output", re.I
)
# OpenAI's code for an empty account, and the id of Gemini's daily quotas.
_SPENT_QUOTA = re.compile(r'"insufficient_quota"|"quotaId":\s*"\w*PerDay')
_GEMINI_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')


class ProviderFailure(ModelError):
    wait: float | None = None  # the seconds that the provider asked for


def failure_of(response: httpx.Response, *, sent_schema: bool) -> ProviderFailure:
    status, message = response.status_code, _message(response)
    if sent_schema and status in (400, 422, 500, 501) and _ABOUT_THE_SCHEMA.search(message):
        code, retryable = SCHEMA_REFUSED, False
    elif status in (401, 403) or "API_KEY_INVALID" in response.text:
        code, retryable = "model_unauthorized", False
    elif status == 402 or _SPENT_QUOTA.search(response.text):
        code, retryable = "model_quota_spent", False
    elif status == 429:
        code, retryable = "model_rate_limited", True
    elif status in (408, 409) or status >= 500:
        code, retryable = "model_failed", True
    else:
        code, retryable = "model_rejected", False
    failure = ProviderFailure(f"answered {status}: {message}", code=code, retryable=retryable)
    failure.wait = _wait(response)
    return failure


def _message(response: httpx.Response) -> str:
    with suppress(ValueError, LookupError, TypeError):
        error = response.json()["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    return response.text or response.reason_phrase


def _wait(response: httpx.Response) -> float | None:
    in_body = _GEMINI_DELAY.search(response.text)
    asked = response.headers.get("retry-after") or (in_body[1] if in_body else "")
    with suppress(ValueError):
        return max(0.0, float(asked))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(asked).timestamp() - time.time())
    return None
