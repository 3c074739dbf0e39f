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

# tool: (its kind of job, what a calling model is told)
_JOB_TOOLS = {
    "answer": (
        "answer",
        "Answer a question from search results that you already have; nothing is searched or fetched. "
        "Returns a short text with [N] markers, the quote behind each claim, disagreements between the "
        "sources and a confidence. `answered` is false when the sources do not hold the answer.",
    ),
    "check": (
        "check",
        "Check a text, or a list of claims, against sources. Give either `text` or `claims`. Returns a "
        "verdict and quotes for each claim, and the text with its wrong [N] markers corrected.",
    ),
    "revise": (
        "revision",
        "Merge the critiques of a draft into ranked points and conflicts, and revise it with a log of the "
        "changes. Start a document with `topic` and `draft`, or continue one with `document_id`. Send your "
        "own rewrite as `revised_draft` to learn which points it answers. Where the service has no language "
        "model, the draft comes back unchanged and `brief` says what to do.",
    ),
    "propose": (
        "proposal",
        "Turn an idea and research findings into JSON that is valid against your `schema`, or against the "
        "built-in one for LEAN trading strategies. With `original_proposal`, that is validated and repaired. "
        "Where the service has no language model, it can only validate an `original_proposal`.",
    ),
    "refine": (
        "refinement",
        "Have a `panel` of language models review a draft, each in its own role, and revise it round after "
        "round until it converges. Start with `topic` and `draft`, or continue with `document_id`. Returns "
        "the best draft and why it `stopped`. It takes minutes, and needs the service to have a model.",
    ),
}
NAMES = (*_JOB_TOOLS, "get_job")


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
    lenient = jobs.kinds[_JOB_TOOLS[name][0]].request_type.lenient_fields if name in _JOB_TOOLS else ()
    await asyncio.to_thread(check_json, arguments, jobs.settings, lenient)
    if name == "get_job":
        wanted = parse(_Getting, arguments)
        return await jobs.wait(tenant, await jobs.get(tenant, wanted.id), wanted.wait)
    body = dict(arguments)
    options = parse(_Submitting, {key: body.pop(key) for key in _Submitting.model_fields if key in body})
    job = await jobs.submit(tenant, _JOB_TOOLS[name][0], body, idempotency_key=options.idempotency_key)
    return await jobs.wait(tenant, job, options.wait)


@cache
def describe(*kinds: AnyKind) -> dict[str, Tool]:
    by_name = {kind.name: kind for kind in kinds}
    tools = [
        _job_tool(name, description, by_name[kind])
        for name, (kind, description) in _JOB_TOOLS.items()
        if kind in by_name
    ]
    get_job = Tool(
        name="get_job",
        description="Fetch a job that another tool has started, and wait for it to end.",
        input_schema=_Getting.model_json_schema(),
        output_schema=Job.model_json_schema(mode="serialization"),
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )
    return {tool.name: tool for tool in (*tools, get_job)}


def _job_tool(name: str, description: str, kind: AnyKind) -> Tool:
    arguments = kind.request_type.model_json_schema()
    arguments["properties"] |= _Submitting.model_json_schema()["properties"]
    return Tool(
        name=name,
        description=description,
        input_schema=arguments,
        output_schema=kind.job_type.model_json_schema(mode="serialization"),
        annotations=ToolAnnotations(destructive_hint=False),
    )
