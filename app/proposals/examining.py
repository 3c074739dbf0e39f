"""From a proposal to an attempt: local repairs, then the schema, the profile's rules and the tool."""

import asyncio
from dataclasses import dataclass
from typing import Any

from app.llm.tools import Tools
from app.proposals.documents import changes_between
from app.proposals.profile import Profile
from app.proposals.schemas import ProposalAttempt, ProposalError
from app.proposals.tooling import validate_with_tool
from app.proposals.validation.bounded import inspect_bounded
from app.proposals.validation.faults import Fault, Path
from app.run import Run
from app.wire import json_pointer

_MOST_ERRORS = 200
_LONGEST_DETAIL = 3_000


@dataclass(frozen=True)
class Examiner:
    profile: Profile
    tools: Tools | None
    run: Run

    async def examine(self, proposal: Any, model: str | None, *, mend: bool) -> ProposalAttempt:
        await self.run.progress("validating")
        attempt = await asyncio.to_thread(self._examine_locally, proposal, model, mend)
        if self.tools:
            attempt.errors += await validate_with_tool(attempt.proposal, self.profile, self.tools, self.run)
        if len(attempt.errors) > _MOST_ERRORS:
            detail = (
                f"An attempt has more than {_MOST_ERRORS} errors. Only the first {_MOST_ERRORS} are listed."
            )
            self.run.warn("errors_left_out", detail)
            del attempt.errors[_MOST_ERRORS:]
        return attempt

    def _examine_locally(self, proposal: Any, model: str | None, mend: bool) -> ProposalAttempt:
        completed = proposal
        if mend and isinstance(proposal, dict):
            settled = self.profile.settled.items()
            completed = proposal | {name: value for name, value in settled if proposal.get(name) is None}
        found = inspect_bounded(self.profile.schema, completed, mend=mend, trusted=self.profile.built_in)
        faults = found.faults + [fault for rule in self.profile.rules for fault in rule(found.document)]
        return ProposalAttempt(
            proposal=found.document,
            errors=[_in_words(fault) for fault in faults],
            model=model,
            local_repairs=changes_between(proposal, found.document) if mend else [],
        )


def _in_words(fault: Fault) -> ProposalError:
    detail = f"{_name_of(fault.path)} {fault.demand}{fault.reason}"[:_LONGEST_DETAIL] + "."
    return ProposalError(pointer=json_pointer(*fault.path), rule=fault.rule, detail=detail)


def _name_of(path: Path) -> str:
    if not path:
        return "The proposal"
    return "This item" if isinstance(path[-1], int) else f'"{path[-1][:80]}"'
