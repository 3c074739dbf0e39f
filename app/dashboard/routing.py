"""What the routes of pages share: their headers, their errors as pages, and their forms."""

from collections.abc import Callable, Coroutine
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute

from app.dashboard.pages import page
from app.errors import InvalidRequest, SynthesisError, Unauthorized
from app.jobs.intake import explain, invalid
from app.wire import json_pointer

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
}
_MOST_FIELDS = 10_000


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_as_page(request: Request) -> Response:
            try:
                response = await handle(request)
            except Unauthorized:
                response = _to_sign_in(request)
            except SynthesisError as error:
                response = await _error_page(request, error)
            except RequestValidationError as error:
                faults = ((json_pointer(*fault["loc"][1:]), explain(fault)) for fault in error.errors())
                response = await _error_page(request, invalid(faults))
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return handle_as_page


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute, include_in_schema=False)


def go_to(request: Request, path: str) -> Response:
    return RedirectResponse(request.scope.get("root_path", "") + path, status_code=303)


def _to_sign_in(request: Request) -> Response:
    path = request.url.path.removeprefix(request.scope.get("root_path", ""))
    wanted = f"{path}?{request.url.query}".removesuffix("?")
    returning = request.method == "GET" and wanted != "/"
    return go_to(request, "/sign-in?" + urlencode({"next": wanted}) if returning else "/sign-in")


async def _error_page(request: Request, error: SynthesisError) -> Response:
    heading = "That did not work" if error.status == 422 else HTTPStatus(error.status).phrase.capitalize()
    return await page(request, "error.html", error.status, heading=heading, error=error)


async def _form(request: Request) -> dict[str, str]:
    try:
        return dict(parse_qsl((await request.body()).decode(), errors="strict", max_num_fields=_MOST_FIELDS))
    except ValueError:
        raise InvalidRequest("The form is not URL-encoded UTF-8, or has too many fields.") from None


Form = Annotated[dict[str, str], Depends(_form)]
