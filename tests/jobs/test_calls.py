import asyncio
from dataclasses import replace

import httpx
import pytest

from app.errors import JobFailed
from app.jobs.engine.calls import Calls
from app.llm.interface import Prompt, Turn
from harness.scripted import SCRIPTED, Scripted, completion, cut_off, streamed
from tests.jobs.toy import serving_toys

pytestmark = pytest.mark.anyio

PROMPT = Prompt("ask", "Answer.", "word " * 80)  # about the 100 tokens that the server reports
GOOD = {"said": "yes"}


class Journal:
    def __init__(self):
        self.outcomes = {}

    async def once(self, key, action, **options):
        if key not in self.outcomes:
            self.outcomes[key] = await action()
        return self.outcomes[key]


def writer_of(model, journal=None, budget=None, **settings):
    return model.run(None, wrap=Calls(journal or Journal(), budget).wrap, **settings).writer


async def test_a_streamed_call_is_recorded_with_its_history_and_replayed_whole():
    journal, live, replayed = Journal(), [], []
    prompt = replace(PROMPT, history=(Turn("user", "Hello."),))
    await writer_of(Scripted([streamed('{"a": "1", ', '"b": "2"}')]), journal).stream(prompt, live.append)
    await writer_of(Scripted([]), journal).stream(prompt, replayed.append)
    assert (live, replayed) == ([{"a": "1"}, {"a": "1", "b": "2"}], [{"a": "1", "b": "2"}])
    [call] = journal.outcomes.values()
    assert (call["history"], call["output_tokens"]) == ([{"role": "user", "content": "Hello."}], 20)


async def test_another_history_is_another_question():
    journal = Journal()
    for said in ("One.", "Two."):
        prompt = replace(PROMPT, history=(Turn("user", said),))
        assert (await writer_of(Scripted([{"said": said}]), journal).write(prompt)).value == {"said": said}


@pytest.mark.parametrize("reports_usage", [True, False])
async def test_calls_side_by_side_stay_within_the_budget(reports_usage):
    body = completion({"said": "x" * 50}).json() | ({} if reports_usage else {"usage": None})
    model = Scripted(lambda asked: httpx.Response(200, json=body))
    writer = writer_of(model, budget=400, fallback_models=["openai:second", "none"])
    outcomes = await asyncio.gather(*(writer.write(PROMPT) for _ in range(5)), return_exceptions=True)
    assert [getattr(outcome, "code", None) for outcome in outcomes] == [None] * 3 + ["job_budget_spent"] * 2
    assert len(model.prompts) == 3
    assert all(asked.body["max_tokens"] < 300 for asked in model.prompts)


async def test_a_reply_that_the_budget_cut_off_names_the_budget():
    with pytest.raises(JobFailed, match="SYNTHESIS_JOB_MAX_TOKENS"):
        await writer_of(Scripted([cut_off("{")]), budget=1_000).write(PROMPT)


async def test_a_resumed_job_counts_what_it_spent_before():
    journal = Journal()
    await writer_of(Scripted([GOOD]), journal, budget=200).write(PROMPT)
    resumed = writer_of(Scripted([]), journal, budget=200)
    assert (await resumed.write(PROMPT)).value == GOOD
    with pytest.raises(JobFailed, match="It has used 120"):
        await resumed.write(PROMPT)


def test_a_job_over_its_budget_fails(settings, judges):
    settings = settings.model_copy(update=SCRIPTED | {"job_max_tokens": 200})
    with Scripted(lambda asked: GOOD).serving(), serving_toys(settings, judges) as client:
        job = client.post("/v1/toys?wait=60", json={"text": "hey", "ask": ["a", "b", "c"]}).json()
    assert (job["error"]["code"], job["usage"]["model_calls"]) == ("job_budget_spent", 2)
