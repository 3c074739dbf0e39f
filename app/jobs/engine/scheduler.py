"""Decides which of a worker's jobs compute now. The others wait for a model, or are paused.

This is weighted fair queueing. A flow is one tenant's jobs of one priority, and the flow that has used the
least goes next. Within a flow, jobs go in the order of their coming.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from time import monotonic

from app.errors import JobFailed
from app.jobs.priority import Priority, priority_of
from app.preemption import PreemptionToken, current_token

_SLICE_SECONDS = 0.25
# A flow that was idle starts this far ahead of the rest, so a small job runs through without a pause.
_HEAD_START_SECONDS = 1.0


class Slot:
    """One job that a worker holds."""

    def __init__(self, tenant: str, priority: Priority, reschedule: Callable[[], None]) -> None:
        self.tenant = tenant
        self.queue = priority.queue
        self.priority = priority
        self.token = PreemptionToken()
        self._reschedule = reschedule
        self._resumed = asyncio.Event()
        self._waits = 0
        self._seconds = 0.0
        self._timeout: asyncio.Timeout | None = None
        self._seconds_left: float | None = None

    @property
    def flow(self) -> tuple[str, Priority]:
        return self.tenant, self.priority

    @property
    def runnable(self) -> bool:
        return not self._waits

    async def wait_for_turn(self) -> None:
        await self._resumed.wait()

    @asynccontextmanager
    async def waiting(self) -> AsyncIterator[None]:
        """Leaves the cores to other jobs. What this one computes meanwhile is not held up."""
        self._waits += 1
        self._reschedule()
        try:
            yield
        finally:
            self._waits -= 1
            self._reschedule()
        await self.wait_for_turn()

    @asynccontextmanager
    async def time_limit(self, seconds: float | None) -> AsyncIterator[None]:
        """Fails the job after `seconds`, not counting the turns of other jobs."""
        await self.wait_for_turn()
        timeout = self._timeout = asyncio.timeout(seconds)
        try:
            async with timeout:
                yield
        except TimeoutError:
            if not timeout.expired():
                raise
            self.token.cancel()
            limit = f"{seconds:g} seconds (SYNTHESIS_JOB_TIMEOUT_SECONDS)"
            raise JobFailed(f"The job ran longer than the limit of {limit}.", code="job_timeout") from None
        finally:
            self._timeout = None

    def charge(self, seconds: float) -> None:
        """A job that takes longer than was expected sinks to the priority that it turns out to have."""
        self._seconds += seconds
        if self._seconds > self.priority.max_seconds:
            self.priority = priority_of("interactive", self._seconds)

    def resume(self) -> None:
        if self._timeout and self._seconds_left is not None and not self._timeout.expired():
            self._timeout.reschedule(asyncio.get_running_loop().time() + self._seconds_left)
        self._seconds_left = None
        self.token.resume()
        self._resumed.set()

    def pause(self) -> None:
        if self._timeout and not self._timeout.expired() and (deadline := self._timeout.when()) is not None:
            self._seconds_left = deadline - asyncio.get_running_loop().time()
            self._timeout.reschedule(None)
        self.token.pause()
        self._resumed.clear()


class Scheduler:
    """Lives on one event loop. Other threads may only read `slots`."""

    def __init__(self, cores: int) -> None:
        # One more than the cores, so that they have work while a job reads or writes the database.
        self.width = cores + 1
        self.slots: tuple[Slot, ...] = ()
        self.on_change: Callable[[], None] = lambda: None
        self._running: list[Slot] = []
        self._used: dict[tuple[str, Priority], float] = {}
        self._virtual_time = 0.0
        self._charged_at = monotonic()
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def slot(self, tenant: str, priority: Priority) -> Iterator[Slot]:
        """However the block ends, the threads that it started stop at their next preemption point."""
        slot = Slot(tenant, priority, self._changed)
        previous = current_token.set(slot.token)
        self.slots += (slot,)
        self._changed()
        try:
            yield slot
        finally:
            slot.token.cancel()
            current_token.reset(previous)
            self.slots = tuple(other for other in self.slots if other is not slot)
            self._changed()

    def _changed(self) -> None:
        self._reschedule()
        self.on_change()

    def _reschedule(self) -> None:
        self._charge()
        runnable = [slot for slot in self.slots if slot.runnable]
        self._running = self._choose(runnable) if runnable else []
        for slot in self.slots:
            if slot.runnable and slot not in self._running:
                slot.pause()
            else:
                slot.resume()
        if self._timer:
            self._timer.cancel()
        if runnable:
            self._timer = asyncio.get_running_loop().call_later(_SLICE_SECONDS, self._reschedule)

    def _charge(self) -> None:
        since, self._charged_at = self._charged_at, monotonic()
        for slot in self._running:
            share = (self._charged_at - since) / len(self._running)
            self._used[slot.flow] += share * slot.priority.cost
            slot.charge(share)

    def _choose(self, runnable: list[Slot]) -> list[Slot]:
        earliest = self._virtual_time - _HEAD_START_SECONDS
        self._used = {flow: used for flow, used in self._used.items() if used > earliest}
        ranked = sorted(
            runnable, key=lambda slot: (self._used.setdefault(slot.flow, earliest), slot.priority.cost)
        )
        first = ranked[0]
        self._virtual_time = max(self._virtual_time, self._used[first.flow])
        # Jobs of another priority would slow the first one down, so they get only cores that it hardly needs.
        return [
            slot
            for rank, slot in enumerate(ranked[: self.width])
            if slot.priority == first.priority or rank < self.width // 2
        ]
