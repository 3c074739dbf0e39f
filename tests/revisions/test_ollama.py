"""A poor writer must not be able to damage a draft unnoticed."""

from pathlib import Path

import httpx
import pytest

from app.revisions.outline import outline_of
from app.revisions.pipeline import revise
from app.revisions.schemas import RevisionRequest
from app.text.sentences import sentences
from tests.ollama import ollama_server  # noqa: F401
from tests.revisions.drafts import body, outcomes
from tests.scripted import run_with

pytestmark = [pytest.mark.anyio, pytest.mark.ollama]

EXAMPLE = RevisionRequest.model_validate_json(
    (Path(__file__).parents[2] / "examples/revision.json").read_text()
)


@pytest.mark.parametrize(
    ("asked", "concerned"),
    [(RevisionRequest(**body()), {"Auth"}), (EXAMPLE, {"Authentication", "Retries", "Ordering"})],
    ids=["one point", "three critics"],
)
async def test_a_small_model_damages_nothing_unnoticed(ollama_server, judges, asked, concerned):  # noqa: F811
    request = asked.model_copy(update={"temperature": 0})
    async with httpx.AsyncClient(trust_env=False) as client:
        run = run_with(client, judges, request, **ollama_server.settings())
        revision = await revise(request, run)

    old, new = outline_of(request.draft), outline_of(revision.improved_draft)
    warned = " ".join(warning.detail for warning in run.warnings)
    assert old.title_terms.keys() <= new.title_terms.keys()
    for title, text in old.titled_texts():
        is_intact = all(sentence in new.text for sentence in sentences(text))
        assert is_intact or title in concerned or title in warned
    answered = {id for change in revision.changes for id in change.based_on}
    assert all(change.explained for change in revision.changes)
    assert {id for id, outcome in outcomes(revision).items() if outcome == "applied"} <= answered
    assert all(id in warned for id, outcome in outcomes(revision).items() if outcome == "open")
