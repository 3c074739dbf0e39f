"""A tenant's figures over a period."""

from collections.abc import Callable, Collection
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from fastapi import Request, Response

from app.dashboard.pages import page
from app.dashboard.plots import Plot, Series, short_number
from app.dashboard.routing import page_router
from app.dashboard.sign_in import Visitor
from app.db import now
from app.feedback.calibration import DEFAULT_MAX_FALSE_PASS
from app.feedback.service import calibration
from app.jobs.store.stats import Bucket, KindStats, Period, Stats


class _Range(NamedTuple):
    name: str
    bucket: Bucket
    step: timedelta
    steps: int
    label: str

    def starts(self, end: datetime) -> list[datetime]:
        """Returns when each bucket begins, up to the one that holds `end`."""
        latest = end - (end - _EPOCH) % self.step
        return [latest - back * self.step for back in reversed(range(self.steps))]


PeriodName = Literal["hour", "day", "week", "month"]
PERIODS = {
    "hour": _Range("Hour", "minute", timedelta(minutes=1), 60, "%H:%M"),
    "day": _Range("24 hours", "hour", timedelta(hours=1), 24, "%H:%M"),
    "week": _Range("7 days", "day", timedelta(days=1), 7, "%d %b"),
    "month": _Range("30 days", "day", timedelta(days=1), 30, "%d %b"),
}
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)

router = page_router()


@router.get("/overview")
async def show_overview(request: Request, visitor: Visitor, period: PeriodName = "day") -> Response:
    jobs, tenant, chosen, end = visitor.jobs, visitor.tenant, PERIODS[period], now()
    starts = chosen.starts(end)
    stats = await jobs.stats(tenant, Period(starts[0], end, chosen.bucket))
    return await page(
        request,
        "overview.html",
        stats=stats,
        plots=_plots(stats, starts, chosen.label),
        totals=_totals(stats.kinds.values()),
        calibration=await jobs.db.read(
            lambda session: calibration(session, tenant, jobs.checker_version, DEFAULT_MAX_FALSE_PASS)
        ),
        period=period,
        periods=PERIODS,
    )


def _totals(kinds: Collection[KindStats]) -> dict[str, str]:
    def total(figure: Callable[[KindStats], int]) -> int:
        return sum(map(figure, kinds))

    def share(part: int, whole: int) -> str:
        return f"{part / whole:.0%}" if whole else "–"

    jobs, valid_at_first = total(lambda kind: kind.total), total(lambda kind: kind.valid_at_first)
    proposals = valid_at_first + total(lambda kind: kind.valid_after_repair + kind.invalid)
    answers = total(lambda kind: sum(kind.confidence.values()))
    return {
        "Jobs": f"{jobs:,}",
        "Failed": share(total(lambda kind: kind.statuses["failed"]), jobs),
        "From the cache": share(total(lambda kind: kind.cache_hits), jobs),
        "Tokens": short_number(total(lambda kind: kind.input_tokens + kind.output_tokens)),
        "High confidence": share(total(lambda kind: kind.confidence.get("high", 0)), answers),
        "Valid at first": share(valid_at_first, proposals),
    }


def _plots(stats: Stats, starts: list[datetime], label: str) -> list[Plot]:
    labels = [start.strftime(label) for start in starts]
    filled = {bucket.start: bucket.kinds for bucket in stats.buckets}
    buckets = [filled.get(start, {}) for start in starts]

    def by_kind(figure: Callable[[KindStats], float | None]) -> list[Series]:
        return [
            Series(kind, kind, [figure(bucket[kind]) if bucket else None for bucket in buckets])
            for kind in stats.kinds
        ]

    def summed(name: str, colour: str, figure: Callable[[KindStats], int]) -> Series:
        return Series(name, colour, [sum(map(figure, bucket.values())) for bucket in buckets])

    def level(name: str, colour: str) -> Series:
        return summed(name, colour, lambda kind: kind.confidence.get(name, 0))

    cache = [
        summed("from the cache", "check", lambda kind: kind.cache_hits),
        summed("computed", "faint", lambda kind: kind.total - kind.cache_hits),
    ]
    tokens = [
        summed("in", "answer", lambda kind: kind.input_tokens),
        summed("out", "proposal", lambda kind: kind.output_tokens),
    ]
    levels = [
        level("high", "good"),
        level("medium", "warn"),
        level("low", "bad"),
        level("uncertain", "faint"),
    ]
    validity = [
        summed("valid at first", "good", lambda kind: kind.valid_at_first),
        summed("valid after repair", "warn", lambda kind: kind.valid_after_repair),
        summed("invalid", "bad", lambda kind: kind.invalid),
    ]
    return [
        Plot("Jobs", "bars", labels, by_kind(lambda kind: kind.total)),
        Plot("Median time", "lines", labels, by_kind(lambda kind: kind.p50_seconds), unit=" s"),
        Plot("Cache hits", "bars", labels, cache),
        Plot("Tokens", "bars", labels, tokens),
        Plot("Confidence of answers", "bars", labels, levels),
        Plot("Proposals", "bars", labels, validity),
    ]
