"""Lets a caller in as any route does, then hands the request to the protocol."""

import asyncio
from importlib import import_module

import structlog
from fastapi import FastAPI, Request
from fastapi.security import HTTPBearer
from starlette.types import Message, Receive, Scope, Send

from app.http.access import Access

_bearer = HTTPBearer(auto_error=False)


def mount_mcp(app: FastAPI) -> None:
    # No session outlives a request, so there is no stream to GET and nothing to DELETE.
    app.router.add_route("/mcp", _Endpoint(), methods=["POST"], include_in_schema=False)  # type: ignore[arg-type]


class _Endpoint:
    """A class, because Starlette takes any function for a handler that returns its response."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        access: Access = request.app.state.access
        credentials = await _bearer(request)
        tenant = await access.admit(credentials.credentials if credentials else None)
        structlog.contextvars.bind_contextvars(tenant=tenant)
        # Read here, where a body past the limit is the same 413 as on any route.
        unread: list[Message] = [{"type": "http.request", "body": await request.body()}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        # `mcp` takes a second to import, so that happens neither at the start nor on the loop.
        server = await asyncio.to_thread(import_module, "app.mcp_endpoint.server")
        await server.serve_request(request.app.state.jobs, tenant, scope, receive_again, send)
