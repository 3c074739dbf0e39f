"""What is sent while a model writes is final, and the result begins with it."""

import asyncio
import json

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.answers.pipeline import answer
from app.answers.schemas import AnswerRequest
from app.grounding.citations import claim_events
from app.settings import Settings
from harness.contract import broken_promises
from harness.scripted import SCRIPTED, Scripted, streamed
from harness.serving import serving
from tests.answers.test_written import DESIGNED, INVENTED, LENGTH, OPENED, QUERY, SOURCES, WRONG

pytestmark = pytest.mark.anyio

REQUEST = AnswerRequest(query=QUERY, sources=SOURCES)
WHOLE = f"{OPENED}[1] {DESIGNED}[2] {LENGTH}[2]"


def reply(*texts):
    return json.dumps({"claims": [{"text": text} for text in texts], "related_queries": []})


def broken_off(*texts):
    """The last sentence is unfinished."""
    return reply(*texts).rpartition("Varna")[0]


@pytest.fixture
def stream(judges):
    async def stream(replies, *, earlier=(), step=None, **settings):
        stream.model, stream.sent = Scripted(replies), list(earlier)
        run = stream.model.run(judges, REQUEST, **settings)

        async def send(events):
            stream.sent += events

        run.send, run.sent, run.step = send, earlier, step or run.step
        result = await answer(REQUEST, run)
        assert broken_promises(result.model_dump()) == []
        assert stream.sent == claim_events(result)[: len(stream.sent)]
        stream.warnings = [warning.code for warning in run.warnings]
        return result.formatted_text

    return stream


LONG = json.dumps(
    {
        "claims": [
            {"text": OPENED},
            {"text": INVENTED},
            {"text": DESIGNED, "new_paragraph": True},
            {"text": LENGTH},
        ]
    }
)


@settings(max_examples=15)
@given(st.sets(st.integers(1, len(LONG) - 1), max_size=40).map(sorted))
async def test_it_is_the_same_wherever_the_chunks_are_cut(stream, cuts):
    pieces = [LONG[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    text = await stream([streamed(*pieces), {"claims": []}])
    assert (
        text == "".join(event.delta for event in stream.sent) == f"{OPENED}[1]\n\n{DESIGNED}[2] {LENGTH}[2]"
    )


async def test_a_repair_is_appended(stream):
    text = await stream([reply(WRONG, DESIGNED), {"claims": [{"number": 1, "text": OPENED}]}])
    assert text == f"{DESIGNED}[1] {OPENED}[2]"


@pytest.mark.parametrize("ending", [(), (httpx.ReadError("reset"),)], ids=["cut off", "connection lost"])
async def test_the_model_goes_on_from_what_was_sent(stream, ending):
    first = streamed(broken_off(OPENED, DESIGNED), *ending, finish_reason="length")
    assert await stream([first, reply(OPENED, DESIGNED, LENGTH)]) == WHOLE
    assert f">\n{OPENED}\n</beginning" in stream.model.prompts[1].user
    assert stream.warnings == []


async def test_a_fallback_goes_on_from_what_was_sent(stream):
    def respond(asked):
        if asked.model == "spare":
            return reply(DESIGNED, LENGTH)
        return streamed(broken_off(OPENED, DESIGNED), httpx.ReadError("reset"))

    assert await stream(respond, fallback_models=["openai:spare"]) == WHOLE
    assert "</beginning" in stream.model.prompts[-1].user
    assert stream.warnings == ["model_fallback"]


@pytest.mark.parametrize("fallbacks", [[], ["none"]])
async def test_with_no_model_left_the_answer_ends_with_a_warning(stream, fallbacks):
    first = streamed(broken_off(OPENED, DESIGNED), finish_reason="length")
    assert await stream([first, httpx.Response(401)], fallback_models=fallbacks) == f"{OPENED}[1]"
    assert "answer_incomplete" in stream.warnings


async def test_after_a_crash_what_was_sent_stands_whatever_the_model_says_now(stream):
    await stream([reply(OPENED, DESIGNED)])
    assert await stream([reply(DESIGNED, LENGTH)], earlier=stream.sent) == WHOLE
    assert f"{OPENED} {DESIGNED}\n</beginning" in stream.model.prompts[0].user


async def test_after_a_crash_a_finished_reply_is_not_asked_for_again(stream):
    kept = {}

    async def step(name, action):
        return kept.get(name) or kept.setdefault(name, await action())

    await stream([reply(OPENED, DESIGNED, LENGTH)], step=step)
    assert await stream([], earlier=stream.sent[:1], step=step) == WHOLE


def claims_of(lines):
    name = None
    for line in lines:
        name = line.removeprefix("event: ") if line.startswith("event: ") else name
        if name == "claim" and line.startswith("data: "):
            yield json.loads(line.removeprefix("data: "))


def test_the_events_of_a_job_that_changes_its_worker_join_to_its_result(judges, tmp_path):
    settings = Settings(data_dir=tmp_path, drain_seconds=0, **SCRIPTED)
    model = Scripted([streamed(broken_off(OPENED, DESIGNED), asyncio.sleep(60)), reply(DESIGNED, LENGTH)])
    with model.serving():
        with serving(settings, judges) as client:
            job = client.post("/v1/answers", json={"query": QUERY, "sources": SOURCES}).json()
            with client.stream("GET", f"/v1/jobs/{job['id']}/events") as events:
                first = next(claims_of(events.iter_lines()))
        with serving(settings, judges) as client:
            claims = list(claims_of(client.get(f"/v1/jobs/{job['id']}/events").iter_lines()))
            result = client.get(f"/v1/jobs/{job['id']}").json()["result"]
    assert claims[0] == first
    assert "".join(claim["delta"] for claim in claims) == result["formatted_text"] == WHOLE
    assert [each for claim in claims for each in claim["new_citations"]] == result["citations"]
