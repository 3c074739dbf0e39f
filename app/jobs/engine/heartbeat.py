"""Shows that this worker lives, and finds out which others do."""

import threading
import time
from contextlib import suppress
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from app.db import Database, now
from app.errors import Unavailable
from app.jobs.engine.periodic import periodic_thread
from app.jobs.store.tables import JobRow, WorkerRow

_BEATS_PER_TIMEOUT = 10


class Heartbeat:
    def __init__(self, db: Database, worker_id: str, timeout_seconds: float) -> None:
        self.worker_id = worker_id
        self.interval_seconds = timeout_seconds / _BEATS_PER_TIMEOUT
        self._db = db
        self._timeout = timeout_seconds
        self._last_beat = self._steady_since = time.monotonic()
        self._stopped = threading.Event()
        self._thread = periodic_thread(self._beat, self.interval_seconds, self._stopped)

    def start(self) -> None:
        """Returns after the first beat, so that no other worker takes this one for dead."""
        self._beat()
        self._thread.start()

    def stop(self) -> None:
        """Other workers take over at once, and an attempt that was cut short does not count as a try."""

        def leave(session: Session) -> None:
            mine = (JobRow.status == "running", JobRow.worker_id == self.worker_id)
            session.execute(sa.update(JobRow).where(*mine).values(tries=JobRow.tries - 1, worker_id=None))
            session.execute(sa.delete(WorkerRow).where(WorkerRow.id == self.worker_id))

        self._stopped.set()
        self._thread.join()
        with suppress(Unavailable):
            self._db.write_blocking(leave)

    def living_workers(self) -> set[str]:
        """The ids of those that have not been silent for too long, this one's included."""
        # After an outage every heartbeat is stale, so the others get a moment to show themselves.
        is_steady = self._last_beat - self._steady_since >= 2 * self.interval_seconds
        if is_steady and not self._has_missed_beats():
            self._db.write_blocking(self._forget_silent_workers)
        others = self._db.read_blocking(lambda session: session.scalars(sa.select(WorkerRow.id)).all())
        return {self.worker_id, *others}

    def _beat(self) -> None:
        self._db.write_blocking(
            lambda session: session.merge(WorkerRow(id=self.worker_id, seen_at=self._clock(session)))
        )
        if self._has_missed_beats():
            self._steady_since = time.monotonic()
        self._last_beat = time.monotonic()

    def _has_missed_beats(self) -> bool:
        return time.monotonic() - self._last_beat > self._timeout / 2

    def _forget_silent_workers(self, session: Session) -> None:
        silent = WorkerRow.seen_at < self._clock(session) - timedelta(seconds=self._timeout)
        session.execute(sa.delete(WorkerRow).where(silent))

    def _clock(self, session: Session) -> datetime:
        """Machines disagree about the time, so heartbeats go by the database's."""
        return now() if self._db.is_sqlite else session.execute(sa.select(sa.func.now())).scalar_one()
