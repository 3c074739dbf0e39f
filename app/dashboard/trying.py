"""Sending a job of any kind, from a plain form or as JSON."""

import asyncio
from typing import Any, Literal
from urllib.parse import urlencode

from fastapi import Request, Response

from app.dashboard.forms import FilledForm, indented_json
from app.dashboard.json_lines import errors_by_line
from app.dashboard.pages import page
from app.dashboard.routing import Form, go_to, page_router
from app.dashboard.sign_in import Visitor
from app.errors import InvalidRequest, NotFound, SynthesisError
from app.jobs.kind import AnyKind
from app.samples import sample_request

Tab = Literal["form", "json"]

router = page_router()


@router.get("/try/{name}")
async def show_form(
    request: Request, visitor: Visitor, name: str, tab: Tab = "form", job: str = "", example: bool = False
) -> Response:
    kind, body = _kind(visitor, name), {}
    if job:
        await visitor.jobs.get(visitor.tenant, job, kind=name)
        body = await visitor.jobs.request(visitor.tenant, job)
        body.pop("base_round", None)  # the job itself has outdated it
    elif example:
        body = _example(visitor, kind)
    tab = tab if kind.page.form else "json"
    return await _form_page(request, visitor, kind, tab, await asyncio.to_thread(_filled, kind, tab, body))


@router.post("/try/{name}")
async def run_request(request: Request, visitor: Visitor, name: str, form: Form) -> Response:
    """Runs what was typed or, if a tab was pressed, shows it in that tab."""
    kind = _kind(visitor, name)
    tab: Tab = "json" if "body" in form else "form"
    filled = FilledForm(kind.page.form, form, posted=True)
    try:
        if tab == "json":
            body = await visitor.read(name, form["body"])
        else:
            body = await asyncio.to_thread(filled.request, visitor.jobs.settings)
        if "show" not in form:
            return go_to(request, f"/jobs/{(await visitor.submit(name, body)).id}")
    except SynthesisError as error:
        if tab == "json":
            filled.errors = await asyncio.to_thread(errors_by_line, form["body"], error)
        else:
            filled.refuse(error)
        return await _form_page(request, visitor, kind, tab, filled, error.status)
    tab = "json" if form["show"] == "json" else "form"
    filled = await asyncio.to_thread(_filled, kind, tab, body)
    filled.posted = True
    return await _form_page(request, visitor, kind, tab, filled)


@router.post("/try/{name}/example")
async def run_example(request: Request, visitor: Visitor, name: str) -> Response:
    job = await visitor.submit(name, _example(visitor, _kind(visitor, name)))
    return go_to(request, f"/jobs/{job.id}")


def _kind(visitor: Visitor, name: str) -> AnyKind:
    if name not in visitor.jobs.kinds:
        raise InvalidRequest(f"The kinds of job are: {', '.join(visitor.jobs.kinds)}.")
    return visitor.jobs.kinds[name]


def _example(visitor: Visitor, kind: AnyKind) -> dict[str, Any]:
    if not kind.examples:
        raise NotFound("This kind of job has no example.")
    return sample_request(kind.examples[0 if visitor.jobs.settings.model else -1][0])


def _filled(kind: AnyKind, tab: Tab, body: dict[str, Any]) -> FilledForm:
    if tab == "json":
        return FilledForm((), {"body": indented_json(body)})
    return FilledForm.of(kind.page.form, body)


async def _form_page(
    request: Request, visitor: Visitor, kind: AnyKind, tab: Tab, form: FilledForm, status: int = 200
) -> Response:
    query = {name: value for name, value in request.query_params.items() if name in ("job", "example")}
    query |= {"tab": tab} if tab == "json" else {}
    return await page(
        request,
        "try.html",
        status,
        address=f"/try/{kind.name}?{urlencode(query)}".removesuffix("?"),
        kinds=visitor.jobs.kinds,
        kind=kind,
        tab=tab,
        form=form,
        model=visitor.jobs.settings.model,
    )
