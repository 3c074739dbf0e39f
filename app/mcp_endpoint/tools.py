"""What the tools take and do. A job's tool takes the body of its route, and returns the same job."""

import asyncio
from functools import cache
from typing import Any

from mcp.types import Tool, ToolAnnotations
from pydantic import Field

from app.jobs.intake import check_json, parse
from app.jobs.kind import AnyKind
from app.jobs.schemas import Job
from app.jobs.service import Jobs
from app.wire import Input


class _Waiting(Input):
    # Many clients give up on a call after 60 seconds.
    wait: float = Field(default=50, ge=0, le=120)
    """Seconds to wait for the job to end. A job that takes longer goes on: fetch it with `get_job`."""


class _Submitting(_Waiting):
    idempotency_key: str | None = Field(default=None, min_length=1)
    """The same key and request return the same job, so a call that broke off can be sent again."""


class _Getting(_Waiting):
    id: str
    """The job's id."""


async def call(jobs: Jobs, tenant: str, name: str, arguments: dict[str, Any]) -> Job:
    """`name` is one of those that `describe` returns."""
    kind = next((kind for kind in jobs.kinds.values() if kind.command == name), None)
    await asyncio.to_thread(
        check_json, arguments, jobs.settings, kind.request_type.lenient_fields if kind else ()
    )
    if kind is None:
        wanted = parse(_Getting, arguments)
        return await jobs.wait(tenant, await jobs.get(tenant, wanted.id), wanted.wait)
    body = dict(arguments)
    options = parse(_Submitting, {key: body.pop(key) for key in _Submitting.model_fields if key in body})
    job = await jobs.submit(tenant, kind.name, body, idempotency_key=options.idempotency_key)
    return await jobs.wait(tenant, job, options.wait)


@cache
def describe(*kinds: AnyKind) -> dict[str, Tool]:
    tools = [_job_tool(kind.command, kind) for kind in kinds if kind.command]
    get_job = Tool(
        name="get_job",
        description="Fetch a job that another tool has started, and wait for it to end.",
        input_schema=_Getting.model_json_schema(),
        output_schema=Job.model_json_schema(mode="serialization"),
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )
    return {tool.name: tool for tool in (*tools, get_job)}


def _job_tool(name: str, kind: AnyKind) -> Tool:
    arguments = kind.request_type.model_json_schema()
    arguments["properties"] |= _Submitting.model_json_schema()["properties"]
    return Tool(
        name=name,
        description=kind.tool_description or kind.summary,
        input_schema=arguments,
        output_schema=kind.job_type.model_json_schema(mode="serialization"),
        annotations=ToolAnnotations(destructive_hint=False),
    )
