"""Lets a caller in: by its key, and within its tenant's rate limit."""

import asyncio
import math
import time

from limits import RateLimitItem, parse_many
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import MovingWindowRateLimiter
from redis import Redis

from app.auth import Keys
from app.errors import StartupError, TooManyRequests
from app.jobs.redis import OptionalRedis
from app.settings import Settings


class Access:
    def __init__(self, settings: Settings, redis: OptionalRedis) -> None:
        self.keys = Keys(settings)
        self._limits = _read_limits(settings.rate_limit)
        self._redis = redis
        self._in_process = MovingWindowRateLimiter(MemoryStorage())
        self._shared: MovingWindowRateLimiter | None = None

    async def admit(self, key: str | None) -> str:
        """The tenant of `key`. The request is counted against its rate limit."""
        tenant = self.keys.tenant_of(key)
        if self._limits:
            await asyncio.to_thread(self._count, tenant)
        return tenant

    def _count(self, tenant: str) -> None:
        if not self._redis.attempt(lambda redis: self._hit(self._limiter_on(redis), tenant)):
            self._hit(self._in_process, tenant)

    def _limiter_on(self, redis: Redis) -> MovingWindowRateLimiter:
        if self._shared is None:
            storage = RedisStorage("redis://", connection_pool=redis.connection_pool, key_prefix="synthesis")
            self._shared = MovingWindowRateLimiter(storage)
        return self._shared

    def _hit(self, limiter: MovingWindowRateLimiter, tenant: str) -> bool:
        for limit in self._limits:
            if not limiter.hit(limit, tenant):
                seconds = limiter.get_window_stats(limit, tenant).reset_time - time.time()
                detail = f"The rate limit of {limit} is reached (SYNTHESIS_RATE_LIMIT)."
                raise TooManyRequests(detail, retry_after=max(1, math.ceil(seconds)))
        return True


def _read_limits(written: str | None) -> list[RateLimitItem]:
    try:
        # The shortest window first, so that what it refuses does not use up a longer one.
        return sorted(parse_many(written), key=lambda limit: limit.get_expiry()) if written else []
    except ValueError:
        raise StartupError("SYNTHESIS_RATE_LIMIT is written `100/minute` or `10/second;1000/day`.") from None
