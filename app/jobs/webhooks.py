"""Posts an ended job to the caller's address, signed as Standard Webhooks."""

import asyncio
import base64

import httpx
from standardwebhooks import Webhook

from app.db import now
from app.errors import InvalidRequest, StartupError
from app.jobs.schemas import Job
from app.settings import Settings

RETRY_SECONDS = (1, 5, 30, 300, 1_800, 7_200, 18_000, 36_000)
_TIMEOUT_SECONDS = 15


def check_webhook_settings(settings: Settings) -> None:
    if any("/" in host or "*" in host for host in settings.webhook_hosts):
        raise StartupError("SYNTHESIS_WEBHOOK_HOSTS lists hosts, as `hooks.example.com` or with `:port`.")
    if settings.webhook_hosts:
        _signer(settings)


def check_webhook_url(address: str | None, settings: Settings) -> None:
    if address is not None and (fault := _fault(address, settings)):
        raise InvalidRequest(fault, code="webhook_not_allowed", pointer="/webhook_url")


async def deliver(client: httpx.AsyncClient, address: str, job: Job, settings: Settings) -> bool:
    if _fault(address, settings):  # the operator's list may have changed since the job was accepted
        return False
    body = job.model_dump_json(by_alias=True)
    moment = now()
    headers = {
        "content-type": "application/json",
        "webhook-id": job.id,
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": _signer(settings).sign(job.id, moment, body),
    }
    try:
        async with (
            asyncio.timeout(_TIMEOUT_SECONDS),
            client.stream("POST", address, content=body, headers=headers, timeout=None) as response,
        ):
            return response.is_success
    except (httpx.HTTPError, TimeoutError):
        return False


def _fault(address: str, settings: Settings) -> str | None:
    if not settings.webhook_hosts:
        return "This service sends no webhooks: SYNTHESIS_WEBHOOK_HOSTS is not set."
    try:
        url = httpx.URL(address)  # the parser that will send it
        host = url.host
    except (httpx.InvalidURL, UnicodeError):
        return "`webhook_url` is not a URL."
    port = url.port or {"http": 80, "https": 443}.get(url.scheme)
    if url.scheme not in ("http", "https") or not port or not 0 < port < 65_536:
        return "`webhook_url` must be an http or https URL."
    bracketed = f"[{host}]" if ":" in host else host
    if not {host, bracketed, f"{bracketed}:{port}"} & {listed.lower() for listed in settings.webhook_hosts}:
        return "The host of `webhook_url` is not among SYNTHESIS_WEBHOOK_HOSTS."
    return None


def _signer(settings: Settings) -> Webhook:
    secret = settings.webhook_secret.get_secret_value() if settings.webhook_secret else ""
    encoded = secret.removeprefix("whsec_").rstrip("=")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if not key:
        raise StartupError(
            "Webhooks need SYNTHESIS_WEBHOOK_SECRET in base64. Try: echo whsec_$(openssl rand -base64 32)"
        )
    return Webhook(key)
