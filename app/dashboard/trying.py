"""Trying each kind of job on an example."""

import asyncio
import json
from typing import Literal

from fastapi import Request, Response

from app.dashboard.pages import page
from app.dashboard.routing import Form, go_to, page_router
from app.dashboard.sign_in import Visitor
from app.errors import SynthesisError
from app.jobs.intake import read_json
from app.samples import sample_request
from app.settings import Settings

Kind = Literal["answer", "check", "revision", "proposal"]
OFFERS = {
    "answer": ("Answer", "Search results in, a cited answer out, with every quote found in its source."),
    "check": ("Check", "Anyone's text against sources: a verdict for each claim, and its markers corrected."),
    "revision": (
        "Revise",
        "A draft and its critiques in; ranked points, conflicts and a true change log out.",
    ),
    "proposal": (
        "Propose",
        "Findings in, JSON out that is valid against your schema, or each error in its place.",
    ),
}

router = page_router()


@router.get("/try/{kind}")
async def show_example(request: Request, visitor: Visitor, kind: Kind) -> Response:
    return await _form_page(request, visitor, kind, _example(kind, visitor.jobs.settings))


@router.post("/try/{kind}")
async def run_request(request: Request, visitor: Visitor, kind: Kind, form: Form) -> Response:
    return await _run(request, visitor, kind, form.get("body", ""))


@router.post("/try/{kind}/example")
async def run_example(request: Request, visitor: Visitor, kind: Kind) -> Response:
    return await _run(request, visitor, kind, _example(kind, visitor.jobs.settings))


def _example(kind: Kind, settings: Settings) -> str:
    # With no model to write the next draft, only the audit of a given rewrite has changes to show.
    name = "revision_audit" if kind == "revision" and not settings.model else kind
    return json.dumps(sample_request(name), indent=2, ensure_ascii=False)


async def _run(request: Request, visitor: Visitor, kind: Kind, body: str) -> Response:
    try:
        lenient = visitor.jobs.kinds[kind].request_type.lenient_fields
        sent = await asyncio.to_thread(read_json, body.encode(), visitor.jobs.settings, lenient)
        job = await visitor.submit(kind, sent)
    except SynthesisError as error:
        return await _form_page(request, visitor, kind, body, error)
    return go_to(request, f"/jobs/{job.id}")


async def _form_page(
    request: Request, visitor: Visitor, kind: Kind, body: str, error: SynthesisError | None = None
) -> Response:
    status, model = error.status if error else 200, visitor.jobs.settings.model
    return await page(
        request, "try.html", status, offers=OFFERS, kind=kind, body=body, error=error, model=model
    )
