"""A worker holds hundreds of jobs that wait for a model, but lets only a few compute at a time."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Gate:
    """Tenants take turns. Within a tenant, a job that has begun goes before one that has not."""

    def __init__(self, places: int) -> None:
        self._free = places
        self._lines: dict[str, list[tuple[bool, int, asyncio.Future[None]]]] = {}
        self._arrivals = itertools.count()

    async def enter(self, tenant: str, *, returning: bool) -> None:
        admitted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._lines.setdefault(tenant, []), (not returning, next(self._arrivals), admitted))
        self._admit()
        try:
            await admitted
        except asyncio.CancelledError:
            if not admitted.cancelled():
                self.leave()
            raise

    def leave(self) -> None:
        self._free += 1
        self._admit()

    def _admit(self) -> None:
        while self._free and self._lines:
            tenant = next(iter(self._lines))
            line = self._lines.pop(tenant)
            _, _, admitted = heapq.heappop(line)
            if line:
                self._lines[tenant] = line
            if not admitted.cancelled():
                self._free -= 1
                admitted.set_result(None)


class Place:
    """One job's place behind the gate."""

    def __init__(self, gate: Gate, tenant: str) -> None:
        self._gate = gate
        self._tenant = tenant
        self._held = False
        self._closed = False
        self._calls_away = 0

    async def take(self, *, returning: bool = False) -> None:
        await self._gate.enter(self._tenant, returning=returning)
        if self._held or self._closed or self._calls_away:
            self._gate.leave()
        else:
            self._held = True

    @asynccontextmanager
    async def away(self) -> AsyncIterator[None]:
        """Lends the place to another job for as long as any call of this one is under way."""
        self._calls_away += 1
        self._give_back()
        try:
            yield
        finally:
            self._calls_away -= 1
        if not self._calls_away:
            await self.take(returning=True)

    def close(self) -> None:
        self._closed = True
        self._give_back()

    def _give_back(self) -> None:
        if self._held:
            self._held = False
            self._gate.leave()
