"""The threads that all judges share."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Semaphore
from typing import ParamSpec, TypeVar

from app.preemption import is_preempted, preemption_point

P = ParamSpec("P")
T = TypeVar("T")


class Pool(ThreadPoolExecutor):
    """`submit` waits for an idle thread. So callers take turns, and one that is paused or cancelled has
    nothing queued in front of the others."""

    def __init__(self, threads: int) -> None:
        super().__init__(threads, thread_name_prefix="judge")
        self._idle_threads = Semaphore(threads)

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        self._idle_threads.acquire()
        while is_preempted():
            self._idle_threads.release()
            preemption_point()
            self._idle_threads.acquire()
        future = super().submit(fn, *args, **kwargs)
        future.add_done_callback(lambda _: self._idle_threads.release())
        return future
