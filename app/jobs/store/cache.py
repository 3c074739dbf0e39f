"""Results that can be served again. The entry is the row of the job that produced one; Redis holds a copy."""

import json
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from app.db import after_commit, now
from app.jobs.store.queries import stored_result
from app.jobs.store.redis import Client, OptionalRedis
from app.jobs.store.tables import ErasedResultRow, JobRow

# A copy that was on its way to Redis while its job was erased has arrived by then.
_SETTLED = timedelta(seconds=5)


class Cache:
    def __init__(self, redis: OptionalRedis, seconds: int) -> None:
        self._redis = redis
        self._seconds = seconds

    def producer(self, session: Session, key: str) -> JobRow | None:
        fresh = JobRow.finished_at > now() - timedelta(seconds=self._seconds)
        query = sa.select(JobRow).where(JobRow.cache_key == key, ~JobRow.cached, JobRow.reusable, fresh)
        return session.scalar(query.order_by(JobRow.finished_at.desc()).limit(1))

    def result(self, session: Session, producer: JobRow) -> Any:
        copy: Any = self._redis.attempt(lambda redis: redis.get(_name(producer.id)))
        return json.loads(copy) if copy else stored_result(session, producer.id)

    def keep(self, session: Session, job_id: str, result: Any) -> None:
        def copy() -> None:
            self._redis.attempt(lambda redis: redis.set(_name(job_id), json.dumps(result), ex=self._seconds))

        after_commit(session, copy)

    def erase(self, session: Session, job_ids: Sequence[str]) -> None:
        if job_ids and self._redis.client:
            session.add_all(ErasedResultRow(job_id=job_id, erased_at=now()) for job_id in job_ids)
            after_commit(session, lambda: self._drop(job_ids))

    def finish_erasing(self, session: Session) -> None:
        query = sa.select(ErasedResultRow.job_id).where(ErasedResultRow.erased_at < now() - _SETTLED)
        job_ids = session.scalars(query.limit(1000)).all()
        if job_ids and self._drop(job_ids):
            session.execute(sa.delete(ErasedResultRow).where(ErasedResultRow.job_id.in_(job_ids)))

    def _drop(self, job_ids: Sequence[str]) -> bool:
        def drop(redis: Client) -> bool:
            with redis.pipeline(transaction=False) as pipeline:
                for job_id in job_ids:  # one by one, since in a cluster they lie in different slots
                    pipeline.delete(_name(job_id))
                pipeline.execute()
            return True

        return bool(self._redis.attempt(drop))


def _name(job_id: str) -> str:
    return f"synthesis:result:{job_id}"
