"""What an exact check can hold against a claim, whatever its score."""

from typing import Literal, NamedTuple

from app.judges.support.premise import Candidate

# Shares of the claim's terms that an excerpt must have to be about the same thing.
CLOSE = 0.7
RELATED = 0.5
NOT_SAID = "The sources do not say this."

Ceiling = Literal["contradicted", "unsupported", "uncertain"]


class Objection(NamedTuple):
    verdict: Ceiling  # the best that the claim can still get
    reason: str
    against: Candidate | None = None  # the excerpt that says otherwise
