from dataclasses import dataclass, field
from typing import Any

from app.jobs.kind import Figures
from app.jobs.schemas import JobError, Status


@dataclass(frozen=True)
class Ending:
    status: Status
    result: Any = None  # as JSON
    error: JobError | None = None
    warnings: list[Any] = field(default_factory=list)
    figures: Figures = field(default_factory=Figures)
    reusable: bool = False
    checker: str | None = None  # the version that scored its claims
