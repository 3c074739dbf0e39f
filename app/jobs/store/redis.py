"""Redis holds only what may be lost, so its failure is never a caller's problem."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import redis
from redis.backoff import NoBackoff
from redis.exceptions import MovedError, RedisClusterException
from redis.retry import Retry

from app.errors import StartupError
from app.logs import log
from app.settings import Settings

T = TypeVar("T")
Client = redis.Redis | redis.RedisCluster

_TIMEOUT_SECONDS = 0.5
_REST_SECONDS = 2
_OPTIONS: dict[str, Any] = {
    "socket_timeout": _TIMEOUT_SECONDS,
    "socket_connect_timeout": _TIMEOUT_SECONDS,
    "retry": Retry(NoBackoff(), 1),
}


class OptionalRedis:
    def __init__(self, settings: Settings) -> None:
        self._url = settings.redis_url.get_secret_value() if settings.redis_url else ""
        self.client: Client | None = _connect(self._url) if self._url else None
        self._failed_at: float | None = None

    def attempt(self, action: Callable[[Client], T]) -> T | None:
        """None when there is no Redis, or it fails. After a failure it is left alone for a moment."""
        failed_at = self._failed_at
        if self.client is None or (failed_at and time.monotonic() - failed_at < _REST_SECONDS):
            return None
        try:
            try:
                outcome = action(self.client)
            except MovedError:  # the URL names one node of a cluster
                self.client = redis.RedisCluster.from_url(self._url, **_OPTIONS)
                outcome = action(self.client)
        except (redis.RedisError, RedisClusterException) as error:
            if not failed_at:
                log.warning("redis_lost", error=type(error).__name__)
            self._failed_at = time.monotonic()
            return None
        if failed_at:
            log.info("redis_back")
            self._failed_at = None
        return outcome

    def close(self) -> None:
        if self.client:
            self.client.close()


def _connect(url: str) -> redis.Redis:
    try:
        return redis.Redis.from_url(url, **_OPTIONS)
    except ValueError:
        raise StartupError("SYNTHESIS_REDIS_URL must be a redis://, rediss:// or unix:// URL.") from None
