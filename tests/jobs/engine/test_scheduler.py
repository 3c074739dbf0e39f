import asyncio
import time
from contextlib import ExitStack

import pytest

from app.errors import JobFailed
from app.jobs.engine.scheduler import Scheduler
from app.jobs.priority import BATCH, priority_of

pytestmark = pytest.mark.anyio

SMALL, LONG = priority_of("interactive", 0), priority_of("interactive", 1000)


class Worker:
    """A scheduler whose clock the test moves."""

    def __init__(self, stack, monkeypatch, cores):
        self.now = 0
        monkeypatch.setattr("app.jobs.engine.scheduler.monotonic", lambda: self.now)
        self.scheduler = Scheduler(cores)
        self.hold = lambda tenant, priority: stack.enter_context(self.scheduler.slot(tenant, priority))

    def running(self):
        return [slot for slot in self.scheduler.slots if slot.token._resumed.is_set()]

    def slices(self, count):
        """The job that came first in each of the next slices."""
        firsts = []
        for _ in range(count):
            firsts.append(self.running()[0])
            self.now += 0.25
            self.scheduler._reschedule()
        return firsts


@pytest.fixture
def new_worker(monkeypatch):
    return lambda stack, cores=1: Worker(stack, monkeypatch, cores)


@pytest.mark.parametrize("tenant", ["busy", "other"])
async def test_a_small_job_has_the_cores_to_itself_at_once(new_worker, tenant):
    with ExitStack() as stack:
        worker = new_worker(stack, cores=2)
        long = [worker.hold("busy", LONG) for _ in range(8)]
        worker.slices(10)
        assert worker.running() == long[:3]
        with worker.scheduler.slot(tenant, SMALL) as small:
            assert (worker.slices(3), worker.running()) == (3 * [small], [small])
        assert worker.running() == long[:3]


async def test_tenants_share_equally_however_many_jobs_they_have(new_worker):
    with ExitStack() as stack:
        worker = new_worker(stack, cores=0)
        for tenant in "aaaaab":
            worker.hold(tenant, LONG)
        assert [slot.tenant for slot in worker.slices(40)].count("b") == 20


async def test_batch_jobs_yield_but_do_not_starve(new_worker):
    with ExitStack() as stack:
        worker = new_worker(stack)
        batch, _ = worker.hold("a", BATCH), worker.hold("a", LONG)
        assert 0 < worker.slices(200).count(batch) <= 20


async def test_a_job_that_only_looked_small_makes_way(new_worker):
    with ExitStack() as stack:
        worker = new_worker(stack)
        worker.hold("a", SMALL), worker.hold("a", SMALL)
        worker.slices(20)
        small = worker.hold("a", SMALL)
        assert worker.running() == [small]


async def test_a_time_limit_counts_waiting_for_a_model_and_not_the_turns_of_others():
    scheduler = Scheduler(1)
    with scheduler.slot("a", LONG) as slot:
        began = time.monotonic()

        async def job():
            async with slot.time_limit(0.1):
                with scheduler.slot("b", SMALL):
                    await asyncio.sleep(0.3)
                async with slot.waiting():
                    await asyncio.sleep(60)

        with pytest.raises(JobFailed, match=r"0\.1 seconds"):
            await job()
        assert time.monotonic() - began > 0.3


@pytest.mark.parametrize("steps_before_the_cancel", range(6))
async def test_a_job_that_is_cancelled_at_any_moment_holds_up_no_other(steps_before_the_cancel):
    scheduler = Scheduler(0)

    async def job():
        with scheduler.slot("a", SMALL) as slot:
            await slot.wait_for_turn()
            await asyncio.sleep(0)
            async with slot.waiting():
                await asyncio.sleep(0)

    jobs = [asyncio.create_task(job()) for _ in range(3)]
    for _ in range(steps_before_the_cancel):
        await asyncio.sleep(0)
    jobs[1].cancel()
    outcomes = await asyncio.wait_for(asyncio.gather(*jobs, return_exceptions=True), 10)
    assert (outcomes[0], outcomes[2], scheduler.slots) == (None, None, ())
