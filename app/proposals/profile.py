"""What a proposal must be. The loop knows this much, and nothing of the subject."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from app.proposals.validation.compiling import Schema
from app.proposals.validation.faults import Fault

Rule = Callable[[Any], Iterable[Fault]]


@dataclass(frozen=True)
class Profile:
    schema: Schema  # what a proposal is validated against
    reply_schema: Schema  # what a model is asked for, which may be narrower
    instructions: str = ""
    rules: Sequence[Rule] = ()  # each must cope with a proposal of any shape
    settled: Mapping[str, Any] = field(default_factory=dict)  # top-level values that the request gives
    built_in: bool = False
