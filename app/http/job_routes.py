"""The two routes that every kind has: one that accepts a job, and one that returns it typed."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Header, Path, Query, Request, Response

from app.http.routing import JobsService, Tenant, api_router, json_body, problems
from app.jobs.intake import read_json
from app.jobs.kind import AnyKind
from app.jobs.schemas import Job

Wait = Annotated[float, Query(ge=0, le=120, description="Seconds to hold the reply for the job to end.")]
JobId = Annotated[str, Path(alias="id", description="The job's id.")]

_IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        description="The same key and body return the same job. The same key with another body is a 409.",
    ),
]
_CacheControl = Annotated[
    str | None, Header(alias="Cache-Control", description="`no-cache` computes the result again.")
]
_LOCATION = {"Location": {"description": "Where to get the job.", "schema": {"type": "string"}}}


def job_response(job: Job, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(job.model_dump_json(by_alias=True), status, headers, "application/json")


def job_router(kind: AnyKind) -> APIRouter:
    router = APIRouter()
    add_job_routes(router, kind, summary=kind.summary)
    return router


def add_job_routes(router: APIRouter, kind: AnyKind, *, summary: str, description: str | None = None) -> None:
    path = f"/v1/{kind.name}s"
    own = api_router(tags=[f"{kind.name}s"])

    async def create(
        request: Request,
        tenant: Tenant,
        jobs: JobsService,
        wait: Wait = 0,
        idempotency_key: _IdempotencyKey = None,
        cache_control: _CacheControl = None,
    ) -> Response:
        sent = await request.body()
        body = await asyncio.to_thread(read_json, sent, jobs.settings, kind.request_type.lenient_fields)
        use_cache = "no-cache" not in (cache_control or "").lower()
        job = await jobs.submit(tenant, kind.name, body, idempotency_key=idempotency_key, use_cache=use_cache)
        job = await jobs.wait(tenant, job, wait)
        location = f"{request.scope.get('root_path', '')}{path}/{job.id}"
        return job_response(job, 200 if job.ended else 202, {"Location": location})

    async def get(job_id: JobId, tenant: Tenant, jobs: JobsService, wait: Wait = 0) -> Response:
        return job_response(await jobs.wait(tenant, await jobs.get(tenant, job_id, kind=kind.name), wait))

    own.add_api_route(
        path,
        create,
        methods=["POST"],
        name=f"create_{kind.name}",
        summary=summary,
        description=description or kind.request_type.__doc__,
        openapi_extra=json_body(kind.request_type),
        response_model=kind.job_type,
        responses={
            200: {"description": "The job has ended, however it ended.", "headers": _LOCATION},
            202: {
                "description": "The job is queued or running.",
                "headers": _LOCATION,
                "model": kind.job_type,
            },
            **problems(404, 409, 413),
        },
    )
    own.add_api_route(
        f"{path}/{{id}}",
        get,
        name=f"get_{kind.name}",
        summary=f"Get the {kind.name}",
        description="The job, with its result once it has one.",
        response_model=kind.job_type,
        response_description="The job, ended or not.",
        responses=problems(404),
    )
    router.include_router(own)
