"""The routes for whatever watches the service. They need no key, and show nothing of any tenant."""

import asyncio

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from app.errors import Unavailable
from app.http.routing import JobsService, problems
from app.wire import Output

router = APIRouter(tags=["operations"], responses=problems(403))

_READY_WITHIN_SECONDS = 3


class Health(Output):
    """A good sign."""

    status: str = "ok"
    """Always `ok`."""


@router.get("/healthz", summary="Is it alive?")
async def get_health() -> Health:
    """Answers for as long as the process does."""
    return Health()


@router.get("/readyz", summary="Can it take work?", responses=problems(503))
async def get_readiness(jobs: JobsService) -> Health:
    """Fails without the database or when its disk is full, and not without Redis."""
    try:
        async with asyncio.timeout(_READY_WITHIN_SECONDS):
            await jobs.db.check()
    except TimeoutError:
        raise Unavailable("The database does not answer.") from None
    return Health()


@router.get("/metrics", summary="Get Prometheus metrics", response_class=PlainTextResponse)
def get_metrics(jobs: JobsService) -> Response:
    """The depth and age of the queue, and what this process has counted."""
    return Response(generate_latest(jobs.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
