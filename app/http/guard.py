"""What every request passes first, whichever route or mounted app it is for."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.auth import is_loopback
from app.errors import Forbidden, InvalidRequest, SynthesisError
from app.http.problems import problem_response
from app.jobs.intake import enforce_body_limit
from app.settings import Settings


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            self._check(scope, Headers(scope=scope))
        except SynthesisError as error:
            return await problem_response(error)(scope, receive, send)
        size = 0

        async def receive_within_limit() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            enforce_body_limit(size, self._settings)
            return message

        return await self._app(scope, receive_within_limit, send)

    def _check(self, scope: Scope, headers: Headers) -> None:
        # A web page can point its own name at 127.0.0.1, but it cannot change the Host that it sends.
        if not self._settings.api_keys and not _names_loopback(headers.get("host", "")):
            detail = "Without SYNTHESIS_API_KEYS, the service answers only to localhost."
            raise Forbidden(detail, code="foreign_host")
        # A browser never adds a bearer key by itself, so a request that has one was not forged.
        has_key = self._settings.api_keys and headers.get("authorization", "").lower().startswith("bearer ")
        if scope["method"] not in ("GET", "HEAD", "OPTIONS") and not has_key and _is_cross_site(headers):
            raise Forbidden("Another site's page may not send this request.", code="cross_site")
        if "\x00" in scope["path"] or b"%00" in scope["query_string"]:
            raise InvalidRequest("The URL holds a NUL character.")
        if (length := headers.get("content-length", "")).isdecimal():
            enforce_body_limit(int(length), self._settings)


def _names_loopback(host: str) -> bool:
    try:
        return "@" not in host and is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _is_cross_site(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower()
