"""Tells those who wait for a job that it has changed. They also look by themselves, so a word may be lost."""

import asyncio
import threading
from collections.abc import AsyncGenerator
from contextlib import suppress

from app.jobs.store.redis import Client, OptionalRedis

_CHANNEL = "synthesis:changed"
_FIRST_LOOK_SECONDS = 0.1
_LONGEST_LOOK_SECONDS = 1.0


class Wakeups:
    def __init__(self, redis: OptionalRedis) -> None:
        self._redis = redis
        self._waiting: dict[str, dict[asyncio.Event, asyncio.AbstractEventLoop]] = {}
        self._closed = threading.Event()
        self._listener = threading.Thread(target=self._listen, name="wakeups", daemon=True)
        if redis.client:
            self._listener.start()

    def announce(self, job_id: str) -> None:
        self._wake(job_id)
        self._redis.attempt(lambda redis: redis.publish(_CHANNEL, job_id))

    async def moments(self, job_id: str) -> AsyncGenerator[None, None]:
        """Yields at once, and then whenever the job is worth another look."""
        changed = asyncio.Event()
        self._waiting.setdefault(job_id, {})[changed] = asyncio.get_running_loop()
        pause = _FIRST_LOOK_SECONDS
        try:
            while True:
                changed.clear()
                yield
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), pause)
                pause = min(pause * 1.3, _LONGEST_LOOK_SECONDS)
        finally:
            del self._waiting[job_id][changed]
            if not self._waiting[job_id]:
                del self._waiting[job_id]

    def close(self) -> None:
        self._closed.set()
        if self._listener.is_alive():
            self._listener.join()

    def _wake(self, job_id: str) -> None:
        for changed, loop in self._waiting.get(job_id, {}).copy().items():
            loop.call_soon_threadsafe(changed.set)

    def _listen(self) -> None:
        while not self._closed.is_set():
            self._redis.attempt(self._relay)
            self._closed.wait(1)

    def _relay(self, redis: Client) -> None:
        with redis.pubsub(ignore_subscribe_messages=True) as subscription:
            subscription.subscribe(_CHANNEL)
            while not self._closed.is_set():
                if message := subscription.get_message(timeout=0.25):
                    self._wake(message["data"].decode(errors="replace"))
