"""The three questions that are asked of critics' statements, each with its fitted weights."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from app.judges.allowance import Allowance
from app.judges.conflict import conflict
from app.judges.fitted import Fitted
from app.judges.opinions import Opinion, Pair, read_opinions
from app.judges.panel import Judges
from app.judges.roles import Role
from app.judges.same_point import same_point


@dataclass(frozen=True)
class ReviewJudge:
    judges: Judges
    role_model: Fitted = field(default_factory=lambda: Fitted.named("roles"))
    likeness_model: Fitted = field(default_factory=lambda: Fitted.named("likeness"))
    same_point_model: Fitted = field(default_factory=lambda: Fitted.named("same_point"))
    conflict_model: Fitted = field(default_factory=lambda: Fitted.named("conflict"))

    def read(self, statements: Sequence[tuple[str, Role | None]]) -> list[Opinion]:
        return read_opinions(self.judges, statements, self.role_model)

    def same_point(self, pairs: Sequence[Pair], allowance: Allowance) -> list[float]:
        return same_point(self.judges, pairs, self.likeness_model, self.same_point_model, allowance)

    def conflict(self, pairs: Sequence[Pair], allowance: Allowance) -> list[float]:
        return conflict(self.judges, pairs, self.conflict_model, allowance)
