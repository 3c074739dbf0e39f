"""What a pipeline is handed. A pipeline is `async (request, run) -> result`, with no HTTP, SQL or queue."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from app.judges.panel import Judges
from app.llm.interface import Writer
from app.settings import Settings
from app.wire import Notice

Step = Callable[[str, Callable[[], Awaitable[Any]]], Awaitable[Any]]


async def _report_nowhere(stage: str) -> None:
    return None


async def _just_do(name: str, action: Callable[[], Awaitable[Any]]) -> Any:
    return await action()


@dataclass
class Run:
    settings: Settings
    judges: Judges
    writer: Writer | None = None
    repairer: Writer | None = None
    warnings: list[Notice] = field(default_factory=list)
    cacheable: bool = True
    # Announces the stage that begins now.
    progress: Callable[[str], Awaitable[None]] = _report_nowhere
    # Runs an outside call that returns JSON. In the queue, a finished step is not repeated after a crash.
    step: Step = _just_do

    def warn(self, code: str, detail: str, pointer: str | None = None) -> None:
        notice = Notice(code=code, detail=detail, pointer=pointer)
        if notice not in self.warnings:
            self.warnings.append(notice)
