"""Finishes what others have left: the jobs of dead workers, and the jobs that DBOS has given up."""

import threading
from datetime import timedelta
from functools import partial

import sqlalchemy as sa
from dbos import DBOS
from sqlalchemy.orm import Session

from app.db import now
from app.jobs.engine.heartbeat import Heartbeat
from app.jobs.schemas import UNDER_WAY, JobError
from app.jobs.service import Jobs
from app.jobs.store import queue
from app.jobs.store.state_machine import Ending
from app.jobs.store.tables import JobRow
from app.logs import log

SWEEP_SECONDS = 5
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_STRANDED = JobError(code="worker_lost", detail="The queue gave this job up before it ended.", retryable=True)


def recover(jobs: Jobs, heartbeat: Heartbeat, stopped: threading.Event) -> None:
    """Puts the jobs of dead workers back in the queue."""
    # The jobs first: a worker that starts between the two reads must not look dead.
    pending = jobs.queue.client.list_workflows(status="PENDING", load_input=False, load_output=False)
    dead = {workflow.executor_id for workflow in pending if workflow.executor_id} - heartbeat.living_workers()
    if dead and not stopped.is_set():
        recovered = DBOS.recover_workflows(sorted(dead))
        log.warning("work_recovered", workers=sorted(dead), count=len(recovered))


def sweep(jobs: Jobs, stopped: threading.Event) -> None:
    """Fails the jobs that DBOS has given up, and removes its record of what has ended."""
    jobs.db.write_blocking(jobs.cache.finish_erasing)
    # A worker needs a moment to notice a cancel, and sees it only while the record exists.
    settled = (now() - timedelta(seconds=SWEEP_SECONDS)).isoformat()
    while not stopped.is_set() and (
        ended := jobs.queue.client.list_workflows(
            status=_ENDED, completed_before=settled, limit=500, load_input=False, load_output=False
        )
    ):
        job_ids = [workflow.workflow_id for workflow in ended if workflow.name == queue.JOBS]
        jobs.db.write_blocking(partial(_fail_stranded, jobs, job_ids))
        jobs.queue.client.delete_workflows([workflow.workflow_id for workflow in ended])


def _fail_stranded(jobs: Jobs, job_ids: list[str], session: Session) -> None:
    stranded = sa.select(JobRow.id).where(JobRow.id.in_(job_ids), JobRow.status.in_(UNDER_WAY))
    for job_id in session.scalars(stranded).all():
        if (row := jobs.states.lock(session, job_id)) and row.under_way:
            jobs.states.end(session, row, Ending("failed", error=_STRANDED))
