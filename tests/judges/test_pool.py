import asyncio
import threading

import pytest

from app.judges.pool import Pool
from app.preemption import PreemptionToken, current_token

pytestmark = pytest.mark.anyio


async def test_paused_work_lets_other_work_by_and_cancelled_work_stops():
    pool, turn, done, first_began, go_on = (
        Pool(1),
        PreemptionToken(),
        [],
        threading.Event(),
        threading.Event(),
    )

    def batch(name):
        first_began.set()
        go_on.wait()
        done.append(name)

    def long():
        current_token.set(turn)
        with pytest.raises(asyncio.CancelledError):
            pool.map(batch, ["long 1", "long 2", "long 3"])

    turn.resume()
    running = asyncio.create_task(asyncio.to_thread(long))
    await asyncio.to_thread(first_began.wait)
    turn.pause()
    go_on.set()
    await asyncio.to_thread(lambda: list(pool.map(batch, ["short 1", "short 2"])))
    turn.cancel()
    await running
    pool.shutdown()
    assert done == ["long 1", "short 1", "short 2"]


async def test_the_judges_stop_for_cancelled_work(judges):
    def judge():
        current_token.set(turn)
        with pytest.raises(asyncio.CancelledError):
            judges.embed(["Nobody waits for this any more."])

    turn = PreemptionToken()
    turn.cancel()
    await asyncio.to_thread(judge)
