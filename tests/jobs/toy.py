"""A small kind of job that does what its request says, and a model that answers when it is let."""

import asyncio
import json
import os
import signal
import threading
import time
from collections import defaultdict
from contextlib import contextmanager

from fastapi import APIRouter

from app.errors import Conflict, InvalidRequest, JobFailed
from app.http.job_routes import add_job_routes
from app.jobs.kind import Figures, JobKind, NoState
from app.llm.interface import Prompt
from app.preemption import preemption_point
from app.reports.blocks import Paragraph, Report
from app.wire import JobRequest, NonBlank, Output
from harness.scripted import completion
from harness.servers import Peer
from harness.serving import eventually, serving


class ToyRequest(JobRequest):
    """A text to shout."""

    text: NonBlank
    ask: list[str] = []  # noqa: RUF012
    side_by_side: bool = False
    then: str | None = None
    times: int = 1


class ToyResult(Output):
    text: str
    replies: list[str]


class ToyKind(JobKind):
    name = "toy"
    request_type = ToyRequest
    state_type = NoState
    result_type = ToyResult

    def __init__(self):
        self.committed, self.released = [], []
        self.tool_calls = 0
        self.computing = set()

    def validate(self, request, settings, model):
        if request.ask and model is None:
            raise InvalidRequest("This needs a model.", code="model_required")

    async def run(self, request, state, run):
        async def ask(question):
            return (await run.writer.write(Prompt("ask", "Answer.", question))).value["said"]

        async def tool():
            self.tool_calls += 1
            return request.text

        await run.progress("asking")
        if request.then == "use a tool":
            run.cacheable = False
            await run.step("tool", tool)
        if request.side_by_side:
            replies = await asyncio.gather(*map(ask, request.ask))
        else:
            replies = [await ask(question) for question in request.ask]
        await run.progress("shouting")
        result = ToyResult(text=request.text.upper() * request.times, replies=replies)
        match request.then:
            case "warn":
                run.warn("hoarse", "It could be louder.")
            case "give up":
                raise JobFailed("It will not do.", code="toy_invalid", result=result)
            case "compute":
                await asyncio.to_thread(self._compute_for_ever)
            case "crash":
                raise ValueError(request.text)
            case "kill the worker":
                os.kill(os.getpid(), signal.SIGKILL)
        return result

    def _compute_for_ever(self):
        self.computing.add(threading.get_ident())
        try:
            while True:
                preemption_point()
                time.sleep(0.01)
        finally:
            self.computing.remove(threading.get_ident())

    def commit(self, session, job, request, state, result):
        if request.then == "conflict at the end":
            raise Conflict("Too late.")
        self.committed.append(job.id)

    def release(self, session, job):
        self.released.append(job.id)

    def report(self, result):
        return Report("Shouted", [Paragraph(result.text)])

    def figures(self, result):
        return Figures(confidence="high", validity="valid_at_first")


@contextmanager
def serving_toys(settings, judges, **options):
    kind, router = ToyKind(), APIRouter()
    add_job_routes(router, kind, summary="Shout")
    with serving(settings, judges, kinds=[kind], routers=[router], **options) as client:
        client.kind = kind
        yield client


class EchoModel(Peer):
    """Says the question back. One that begins with `hold` waits for `let`; `refuse` gets a 400."""

    def __init__(self):
        super().__init__(self._echo)
        self._let = defaultdict(threading.Event)
        self.settings = {"model": "openai:echo", "openai_base_url": self.url}

    def reset(self):
        for event in list(self._let.values()):
            event.set()
        self._let.clear()
        self.received.clear()

    def asked(self, question):
        return sum(_question(received) == question for received in self.received)

    def wait_for(self, question, times=1):
        eventually(lambda: self.asked(question) >= times)

    def let(self, question):
        self._let[question].set()

    def _echo(self, received):
        question = _question(received)
        if question.startswith("hold"):
            self._let[question].wait()
        if question.startswith("refuse") and json.loads(received.body)["model"] == "echo":
            return 400, {"error": {"message": "No."}}
        return 200, completion({"said": question.replace("NUL", "\x00\ud83d")}).json()


def _question(received):
    return json.loads(received.body)["messages"][-1]["content"]


def post(client, wait=60, headers=None, **request):
    response = client.post("/v1/toys", params={"wait": wait}, json={"text": "hey"} | request, headers=headers)
    assert response.status_code in (200, 202), response.text
    return response.json()


def ended(client, job):
    job = client.get(f"/v1/jobs/{job['id']}?wait=100").json()
    assert job["finished_at"], job
    return job
