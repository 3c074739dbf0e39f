"""What every worker does besides jobs: it shows that it lives, and tidies up after those that do not."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

import sqlalchemy as sa
from dbos import DBOS
from sqlalchemy.orm import Session

from app.db import now, outage_as_unavailable
from app.errors import Unavailable
from app.jobs import queue
from app.jobs.ending import Ending
from app.jobs.retention import erase_expired
from app.jobs.schemas import UNDER_WAY, JobError
from app.jobs.service import Jobs
from app.jobs.tables import JobRow, WorkerRow
from app.logs import log

_BEATS_PER_TIMEOUT = 10
_SWEEP_SECONDS = 5
_RETENTION_SECONDS = 60
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_STRANDED = JobError(code="worker_lost", detail="The queue gave this job up before it ended.", retryable=True)


class Upkeep:
    def __init__(self, jobs: Jobs, worker_id: str) -> None:
        self._jobs = jobs
        self._client = jobs.ledger.queue.client
        self._id = worker_id
        self._timeout = jobs.settings.worker_timeout_seconds
        self._beat_seconds = self._timeout / _BEATS_PER_TIMEOUT
        self._last_beat = self._steady_since = time.monotonic()
        self._signed_off, self._chores_stopped = threading.Event(), threading.Event()
        self._heart = repeating(self.beat, self._beat_seconds, self._signed_off)
        self._chores = [
            repeating(self._recover, self._beat_seconds, self._chores_stopped),
            repeating(self._sweep, _SWEEP_SECONDS, self._chores_stopped),
        ]
        if days := jobs.settings.retention_days:
            seconds = max(1, min(_RETENTION_SECONDS, days * 86_400))
            erase = partial(erase_expired, jobs, timedelta(days=days), self._chores_stopped)
            self._chores.append(repeating(erase, seconds, self._chores_stopped))

    def start(self) -> None:
        for thread in (self._heart, *self._chores):
            thread.start()

    def stop_chores(self) -> None:
        self._chores_stopped.set()
        for thread in self._chores:
            thread.join(5)

    def sign_off(self) -> None:
        """Other workers take over at once, and an attempt that was cut short does not count as a try."""

        def leave(session: Session) -> None:
            mine = (JobRow.status == "running", JobRow.worker_id == self._id)
            session.execute(sa.update(JobRow).where(*mine).values(tries=JobRow.tries - 1, worker_id=None))
            session.execute(sa.delete(WorkerRow).where(WorkerRow.id == self._id))

        self._signed_off.set()
        self._heart.join()
        with suppress(Unavailable):
            self._jobs.db.write_blocking(leave)

    def beat(self) -> None:
        self._jobs.db.write_blocking(
            lambda session: session.merge(WorkerRow(id=self._id, seen_at=self._clock(session)))
        )
        if time.monotonic() - self._last_beat > self._timeout / 2:
            self._steady_since = time.monotonic()
        self._last_beat = time.monotonic()

    def _recover(self) -> None:
        # After an outage every heartbeat is stale, so the others get a moment to show themselves.
        if self._last_beat - self._steady_since >= 2 * self._beat_seconds and self._is_beating():
            self._jobs.db.write_blocking(self._forget_silent_workers)
        pending = self._client.list_workflows(status="PENDING", load_input=False, load_output=False)
        living = self._jobs.db.read_blocking(lambda session: session.scalars(sa.select(WorkerRow.id)).all())
        dead = {workflow.executor_id or self._id for workflow in pending} - {self._id, *living}
        if dead and not self._chores_stopped.is_set():
            recovered = DBOS.recover_workflows(sorted(dead))
            log.warning("work_recovered", workers=sorted(dead), count=len(recovered))

    def _is_beating(self) -> bool:
        return time.monotonic() - self._last_beat < self._timeout / 2

    def _forget_silent_workers(self, session: Session) -> None:
        silent = WorkerRow.seen_at < self._clock(session) - timedelta(seconds=self._timeout)
        session.execute(sa.delete(WorkerRow).where(silent))

    def _clock(self, session: Session) -> datetime:
        """Machines disagree about the time, so heartbeats go by the database's."""
        return now() if self._jobs.db.is_sqlite else session.execute(sa.select(sa.func.now())).scalar_one()

    def _sweep(self) -> None:
        """Fails the jobs that DBOS has given up, and removes its record of what has ended."""
        self._jobs.db.write_blocking(self._jobs.ledger.cache.finish_erasing)
        # A worker needs a moment to notice a cancel, and sees it only while the record exists.
        settled = (now() - timedelta(seconds=_SWEEP_SECONDS)).isoformat()
        while not self._chores_stopped.is_set() and (
            ended := self._client.list_workflows(
                status=_ENDED, completed_before=settled, limit=500, load_input=False, load_output=False
            )
        ):
            job_ids = [workflow.workflow_id for workflow in ended if workflow.name == queue.JOBS]
            self._jobs.db.write_blocking(partial(self._fail_stranded, job_ids))
            self._client.delete_workflows([workflow.workflow_id for workflow in ended])

    def _fail_stranded(self, job_ids: list[str], session: Session) -> None:
        stranded = sa.select(JobRow.id).where(JobRow.id.in_(job_ids), JobRow.status.in_(UNDER_WAY))
        for job_id in session.scalars(stranded).all():
            if (row := self._jobs.ledger.hold(session, job_id)) and row.under_way:
                self._jobs.ledger.end(session, row, Ending("failed", error=_STRANDED))


def repeating(chore: Callable[[], None], seconds: float, stopped: threading.Event) -> threading.Thread:
    def repeat() -> None:
        while not stopped.is_set():
            pause = seconds
            try:
                with outage_as_unavailable():
                    chore()
            except Unavailable as error:
                log.warning("database_unavailable", detail=error.detail)
                pause = max(seconds, 1)
            except Exception as error:
                log.error("upkeep_failed", exc_info=error)
            stopped.wait(pause)

    return threading.Thread(target=repeat, name="upkeep", daemon=True)
