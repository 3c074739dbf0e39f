"""The list of jobs, and the page of one."""

import asyncio
import json
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, get_args

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, model_validator

from app.dashboard.pages import page
from app.dashboard.routing import go_to, page_router
from app.dashboard.sign_in import Visitor
from app.dashboard.subjects import subjects_of
from app.dashboard.trying import OFFERS
from app.errors import NotFound
from app.jobs.schemas import Status
from app.jobs.store.queries import JobFilter
from app.reports.render import render, with_outcome

_PAGE_SIZE = 25
# Google's markup brings its own style. It gets no script, no request and no share in our origin.
_SUGGESTIONS_POLICY = (
    "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; style-src 'unsafe-inline'; "
    "form-action 'none'; frame-ancestors 'self'"
)
_SUGGESTIONS_HEAD = '<!doctype html><meta name="color-scheme" content="light dark"><base target="_blank">'

router = page_router()


class _Asked(BaseModel):
    kind: str | None = None
    status: Status | None = None
    since: date | None = None
    until: date | None = None
    metadata: str | None = None
    document: str | None = None
    cursor: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _blank_means_any(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {
            name: value.strip() for name, value in fields.items() if isinstance(value, str) and value.strip()
        }

    def as_filter(self) -> JobFilter:
        return JobFilter(
            kind=self.kind,
            status=self.status,
            document_id=self.document,
            created_after=datetime.combine(self.since, time.min, UTC) if self.since else None,
            created_before=datetime.combine(self.until, time.max, UTC) if self.until else None,
            labels=(self.metadata,) if self.metadata else (),
        )


@router.get("/")
async def list_jobs(request: Request, visitor: Visitor, asked: Annotated[_Asked, Query()]) -> Response:
    jobs = visitor.jobs
    listed = await jobs.page(visitor.tenant, asked.as_filter(), limit=_PAGE_SIZE, cursor=asked.cursor)
    if not listed.items and not asked.model_dump(exclude_none=True):
        return await page(request, "welcome.html", offers=OFFERS)
    return await page(
        request,
        "jobs.html",
        listed=listed,
        subjects=await jobs.db.read(lambda session: subjects_of(session, listed.items)),
        filters=asked.model_dump(mode="json", exclude_none=True, exclude={"cursor"}),
        cursor=asked.cursor,
        kinds=jobs.kinds,
        statuses=get_args(Status),
    )


@router.get("/jobs/{job_id}")
async def show_job(request: Request, visitor: Visitor, job_id: str) -> Response:
    jobs, tenant = visitor.jobs, visitor.tenant
    job = await jobs.get(tenant, job_id)
    subjects = await jobs.db.read(lambda session: subjects_of(session, [job]))
    stage = None if job.ended else await jobs.stage(tenant, job_id)
    calls = await jobs.calls(tenant, job_id)
    return await page(request, "job.html", job=job, subject=subjects[job.id], stage=stage, calls=calls)


@router.post("/jobs/{job_id}/cancel")
async def cancel(request: Request, visitor: Visitor, job_id: str) -> Response:
    job = await visitor.jobs.cancel(visitor.tenant, job_id)
    return go_to(request, f"/jobs/{job.id}")


@router.get("/jobs/{job_id}/job.json")
async def job_as_json(visitor: Visitor, job_id: str) -> Response:
    job = await visitor.jobs.get(visitor.tenant, job_id)
    return Response(job.model_dump_json(indent=2), media_type="application/json")


@router.get("/jobs/{job_id}/request.json")
async def request_as_json(visitor: Visitor, job_id: str) -> Response:
    body = await visitor.jobs.request(visitor.tenant, job_id)
    text = await asyncio.to_thread(json.dumps, body, indent=2, ensure_ascii=False)
    return Response(text, media_type="application/json")


@router.get("/jobs/{job_id}/report.md")
async def job_as_markdown(visitor: Visitor, job_id: str) -> Response:
    job = await visitor.jobs.get(visitor.tenant, job_id)
    error = (job.error.code, job.error.detail) if job.error else None
    report = with_outcome(await asyncio.to_thread(visitor.jobs.report, job), job.warnings, error)
    return Response(await asyncio.to_thread(render, report, "markdown"), media_type="text/plain")


@router.get("/jobs/{job_id}/suggestions")
async def search_suggestions(visitor: Visitor, job_id: str) -> Response:
    job = await visitor.jobs.get(visitor.tenant, job_id, kind="answer")
    if not (job.result and job.result.search_suggestions_html):
        raise NotFound("This answer has no search suggestions.")
    headers = {"Content-Security-Policy": _SUGGESTIONS_POLICY}
    return HTMLResponse(_SUGGESTIONS_HEAD + job.result.search_suggestions_html, headers=headers)
