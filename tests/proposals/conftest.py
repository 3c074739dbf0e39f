import pytest

from app.errors import JobFailed
from app.proposals.pipeline import propose
from app.proposals.schemas import ProposalRequest
from app.run import Run
from app.settings import Settings
from harness.scripted import Scripted


class Outcome:
    def __init__(self, result, failure, run, prompts):
        self.result, self.failure, self.run, self.prompts = result, failure, run, prompts

    @property
    def errors(self):
        return [(error.pointer, error.detail) for error in self.result.validation_errors]

    def warnings(self, code):
        return [warning.detail for warning in self.run.warnings if warning.code == code]


@pytest.fixture
def proposing(judges):
    """Runs the pipeline, with a scripted model if there are `replies`, and returns how it ended."""

    async def go(replies=None, settings=None, **fields):
        request = ProposalRequest.model_validate({"idea": "Open a bakery by the station."} | fields)
        model, settings = Scripted(replies), settings or {}
        run = Run(Settings(**settings), judges) if replies is None else model.run(judges, request, **settings)
        try:
            return Outcome(await propose(request, run), None, run, model.prompts)
        except JobFailed as failure:
            return Outcome(failure.result, failure, run, model.prompts)

    return go
