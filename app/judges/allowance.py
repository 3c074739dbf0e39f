"""How many pairs one round may put to the entailment judge for one question."""

from dataclasses import dataclass


@dataclass
class Allowance:
    left: int
    refused: int = 0

    def take(self, wanted: int) -> int:
        granted = min(wanted, self.left)
        self.left -= granted
        self.refused += wanted - granted
        return granted
