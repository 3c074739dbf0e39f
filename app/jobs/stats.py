"""A tenant's jobs in figures."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, get_args

import sqlalchemy as sa
from pydantic import Field
from sqlalchemy.orm import Session

from app.db import now
from app.errors import InvalidRequest
from app.jobs.schemas import Status
from app.jobs.tables import JobRow
from app.wire import MayGrow, Output

Bucket = Literal["minute", "hour", "day", "week", "month"]
_DEFAULT_SPAN = timedelta(days=30)


@dataclass(frozen=True)
class Period:
    start: datetime | None = None
    end: datetime | None = None
    bucket: Bucket = "day"


class KindStats(Output):
    """The jobs of one kind."""

    total: int
    """How many were accepted."""
    statuses: dict[str, int]
    """How many have each status."""
    p50_seconds: float | None
    """The median time from acceptance to the end, of jobs that were computed and not cancelled."""
    p95_seconds: float | None
    """The 95th percentile of that time."""
    cache_hits: int
    """How many were served from the cache."""
    model_calls: int
    """Calls to language models."""
    input_tokens: int
    """Tokens sent."""
    output_tokens: int
    """Tokens written."""
    confidence: dict[str, int]
    """How many answers have each level of confidence."""
    valid_at_first: int
    """Proposals that were valid with no repair."""
    valid_after_repair: int
    """Proposals that became valid through repair."""
    invalid: int
    """Proposals that stayed invalid."""


class StatsBucket(Output):
    """One stretch of the period."""

    start: datetime
    """When it begins, in UTC. A week begins on Monday."""
    kinds: dict[str, KindStats]
    """Its jobs, by kind."""


class Stats(Output):
    """The jobs that were accepted in a period."""

    start: datetime = Field(serialization_alias="from")
    """When the period begins."""
    end: datetime = Field(serialization_alias="to")
    """When it ends; a job of this very moment is not counted."""
    bucket: Annotated[Bucket, MayGrow]
    """The length of a bucket."""
    kinds: dict[str, KindStats]
    """The whole period, by kind."""
    buckets: list[StatsBucket]
    """The buckets that hold a job, oldest first."""


def gather_stats(session: Session, tenant: str, period: Period, kinds: Collection[str]) -> Stats:
    end = period.end or now()
    start = period.start or end - min(_DEFAULT_SPAN, end.replace(tzinfo=None) - datetime.min)
    if start > end:
        raise InvalidRequest("`from` is later than `to`.", pointer="/from")
    query = sa.select(
        *(JobRow.kind, JobRow.status, JobRow.cached, JobRow.created_at, JobRow.finished_at),
        *(JobRow.model_calls, JobRow.input_tokens, JobRow.output_tokens, JobRow.confidence, JobRow.validity),
    ).where(JobRow.tenant == tenant, JobRow.created_at >= start, JobRow.created_at < end)
    whole: defaultdict[str, _Tally] = defaultdict(_Tally)
    buckets: defaultdict[datetime, defaultdict[str, _Tally]] = defaultdict(lambda: defaultdict(_Tally))
    for row in session.execute(query.execution_options(yield_per=5000)):
        whole[row.kind].add(row)
        buckets[_bucket_start(row.created_at, period.bucket)][row.kind].add(row)
    return Stats(
        start=start,
        end=end,
        bucket=period.bucket,
        kinds={kind: whole[kind].figures() for kind in kinds},
        buckets=[
            StatsBucket(start=moment, kinds={kind: buckets[moment][kind].figures() for kind in kinds})
            for moment in sorted(buckets)
        ],
    )


class _Tally:
    def __init__(self) -> None:
        self._statuses: Counter[str] = Counter()
        self._confidence: Counter[str] = Counter()
        self._sums: Counter[str] = Counter()
        self._seconds: list[float] = []

    def add(self, row: Any) -> None:
        self._statuses[row.status] += 1
        self._sums["cache_hits"] += row.cached
        for name in ("model_calls", "input_tokens", "output_tokens"):
            self._sums[name] += getattr(row, name)
        if row.confidence:
            self._confidence[row.confidence] += 1
        if row.validity:
            self._sums[row.validity] += 1
        if row.status in ("succeeded", "failed") and not row.cached:
            self._seconds.append((row.finished_at - row.created_at).total_seconds())

    def figures(self) -> KindStats:
        seconds = sorted(self._seconds)
        sums = ("cache_hits", "model_calls", "input_tokens", "output_tokens")
        validity = ("valid_at_first", "valid_after_repair", "invalid")
        return KindStats(
            total=self._statuses.total(),
            statuses={status: self._statuses[status] for status in get_args(Status)},
            p50_seconds=_percentile(seconds, 0.5),
            p95_seconds=_percentile(seconds, 0.95),
            confidence=dict(self._confidence),
            **{name: self._sums[name] for name in sums + validity},
        )


def _percentile(ordered: Sequence[float], share: float) -> float | None:
    return round(ordered[math.ceil(share * len(ordered)) - 1], 3) if ordered else None


def _bucket_start(moment: datetime, bucket: Bucket) -> datetime:
    minute = moment.replace(second=0, microsecond=0)
    match bucket:
        case "minute":
            return minute
        case "hour":
            return minute.replace(minute=0)
        case "day":
            return minute.replace(hour=0, minute=0)
        case "week":
            return minute.replace(hour=0, minute=0) - timedelta(days=moment.weekday())
        case "month":
            return minute.replace(day=1, hour=0, minute=0)
