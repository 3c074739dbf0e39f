"""Lets long computations in threads be paused and cancelled, without their knowing by whom."""

import asyncio
import threading
from contextvars import ContextVar


class PreemptionToken:
    """Whether some work may go on. It begins paused."""

    def __init__(self) -> None:
        self._resumed = threading.Event()
        self._cancelled = False
        self._owner = threading.get_ident()

    @property
    def preempted(self) -> bool:
        # The event loop is what resumes it, so code that runs there is never paused.
        return self._cancelled or not (self._resumed.is_set() or threading.get_ident() == self._owner)

    def resume(self) -> None:
        self._resumed.set()

    def pause(self) -> None:
        if not self._cancelled:
            self._resumed.clear()

    def cancel(self) -> None:
        self._cancelled = True
        self._resumed.set()

    def wait(self) -> None:
        self._resumed.wait()
        if self._cancelled:
            raise asyncio.CancelledError


# `asyncio.to_thread` carries it into its thread.
current_token: ContextVar[PreemptionToken | None] = ContextVar("current_token", default=None)


def is_preempted() -> bool:
    """Whether `preemption_point` would block or raise."""
    token = current_token.get()
    return token is not None and token.preempted


def preemption_point() -> None:
    """Returns once this work may go on, and raises `CancelledError` if nobody wants it any more.

    It is cheap enough for every round of a loop. It may block, so hold no lock that other work needs.
    """
    token = current_token.get()
    if token is not None and token.preempted:
        token.wait()
