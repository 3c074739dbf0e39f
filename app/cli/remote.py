"""Runs a job on a server."""

import os
from typing import Any

import httpx

from app.cli.exits import Exit, Stop, refused
from app.jobs.schemas import UNDER_WAY

_WAIT_SECONDS = 25  # less than proxies usually let a connection idle


def run_on_server(kind: str, body: bytes, server: str) -> dict[str, Any]:
    address = _address(server)
    timeout = httpx.Timeout(_WAIT_SECONDS + 30, connect=10)
    parameters = {"wait": _WAIT_SECONDS}
    headers = {"Content-Type": "application/json", **_authorization()}
    job: dict[str, Any] = {}
    with httpx.Client(base_url=address, headers=headers, params=parameters, timeout=timeout) as client:
        try:
            job = _job_in(client.post(f"/v1/{kind}s", content=body))
            while job["status"] in UNDER_WAY:
                job = _job_in(client.get(f"/v1/jobs/{job['id']}"))
        except httpx.HTTPError as error:
            lost = f"No reply from {address.netloc.decode()}: {str(error) or type(error).__name__}"
            raise Stop(Exit.CANNOT_RUN, lost, *_whereabouts(job)) from error
        except Stop as stop:
            raise Stop(stop.status, *stop.lines, *_whereabouts(job)) from stop
    return job


def _whereabouts(job: dict[str, Any]) -> list[str]:
    return [f"The job was accepted; see /v1/jobs/{job['id']} for its result."] if job else []


def _address(server: str) -> httpx.URL:
    advice = Stop(Exit.BAD_INPUT, "--server takes an address such as http://127.0.0.1:8000.")
    try:
        address = httpx.URL(server.strip())
    except httpx.InvalidURL as error:
        raise advice from error
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise advice
    return address


def _authorization() -> dict[str, str]:
    key = os.environ.get("SYNTHESIS_API_KEY", "").strip()
    # httpx would refuse such a header too, but with the key in its message.
    if not (key.isascii() and key.isprintable()):
        raise Stop(Exit.CANNOT_RUN, "SYNTHESIS_API_KEY holds characters that no key has.")
    return {"Authorization": f"Bearer {key}"} if key else {}


def _job_in(response: httpx.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        body = None
    if isinstance(body, dict) and response.is_success and {"id", "kind", "status"} <= body.keys():
        return body
    if not (isinstance(body, dict) and {"code", "detail"} <= body.keys()):
        reply = f"{response.status_code} {response.reason_phrase}"
        raise Stop(Exit.CANNOT_RUN, f"The reply ({reply}) is not that of a synthesis server. Check --server.")
    if response.status_code in (400, 404, 409, 413, 422):
        raise refused(
            body["detail"], [(fault["pointer"], fault["detail"]) for fault in body.get("errors") or []]
        )
    advice = ["Put a key of this server in SYNTHESIS_API_KEY."] if response.status_code == 401 else []
    raise Stop(Exit.CANNOT_RUN, body["detail"], *advice)
