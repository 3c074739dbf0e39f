import asyncio

import pytest

from app.jobs.gate import Gate, Place

pytestmark = pytest.mark.anyio


async def test_tenants_take_turns():
    gate, order = Gate(1), []

    async def job(tenant):
        await gate.enter(tenant, returning=False)
        order.append(tenant)
        await asyncio.sleep(0)
        gate.leave()

    await asyncio.gather(*map(job, "aaaaabb"))
    assert "".join(order) == "aababaa"


async def test_jobs_that_have_begun_go_first_in_the_order_of_their_coming():
    gate, order = Gate(0), []

    async def job(name):
        await gate.enter("a", returning=name.isupper())
        order.append(name)
        gate.leave()

    asyncio.get_running_loop().call_later(0.01, gate.leave)
    await asyncio.gather(*map(job, "aBcD"))
    assert "".join(order) == "BDac"


@pytest.mark.parametrize("steps_before_the_cancel", range(6))
async def test_a_job_that_is_cancelled_at_any_moment_loses_no_place(steps_before_the_cancel):
    gate = Gate(1)

    async def job():
        place = Place(gate, "a")
        try:
            await place.take()
            await asyncio.sleep(0)
            async with place.away():
                await asyncio.sleep(0)
        finally:
            place.close()

    jobs = [asyncio.create_task(job()) for _ in range(3)]
    for _ in range(steps_before_the_cancel):
        await asyncio.sleep(0)
    jobs[1].cancel()
    await asyncio.wait_for(asyncio.gather(*jobs, return_exceptions=True), 10)
    first, second = (asyncio.create_task(gate.enter("a", returning=False)) for _ in range(2))
    await asyncio.sleep(0)
    assert (first.done(), second.done()) == (True, False)
    second.cancel()
