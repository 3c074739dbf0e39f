"""Background tasks that outlive any failure."""

import threading
from collections.abc import Callable

from app.db import outage_as_unavailable
from app.errors import Unavailable
from app.logs import log


def periodic_thread(task: Callable[[], object], seconds: float, stopped: threading.Event) -> threading.Thread:
    """A thread that, once started, runs `task` with `seconds` between runs until `stopped` is set."""

    def repeat() -> None:
        while not stopped.is_set():
            pause = seconds or 1  # after a failure
            try:
                with outage_as_unavailable():
                    task()
                pause = seconds
            except Unavailable as error:
                log.warning("database_unavailable", detail=error.detail)
            except Exception as error:
                log.error("upkeep_failed", exc_info=error)
            stopped.wait(pause)

    return threading.Thread(target=repeat, name="periodic", daemon=True)
