"""Whether two workers, with a core each, finish a backlog of checks twice as fast as one.

python -m benchmarks.scaling [JOBS [CLAIMS]]

It needs Linux and two idle cores, which Postgres and the API share with the workers. The workers are started
and warmed up first, and held with SIGSTOP while the backlog is sent. The late one is let go when a fifth is
done, and from then on the jobs a second are counted. The exit status is 1 below 1.8 times.
"""

import os
import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

import httpx
import psutil

from benchmarks.new_checks import new_check
from harness.processes import answers, start
from harness.servers import Postgres, free_port
from harness.serving import eventually


class Service:
    def __init__(self, stack):
        self._stack = stack
        self._logs = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self._url = stack.enter_context(Postgres()).new_database()
        port = free_port()
        self.client = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=130))
        self._start("api", "serve", "--no-worker", "--port", port)
        eventually(lambda: answers(f"{self.client.base_url}/readyz"), 300)
        cores = sorted(os.sched_getaffinity(0))
        self.workers = [self._warm_worker(number, cores[number % len(cores)]) for number in range(2)]

    def ended_by(self, number):
        return (self._logs / f"worker-{number}").read_text().count('"job_ended"')

    def cpu_seconds(self):
        return [sum(psutil.Process(worker.pid).cpu_times()[:2]) for worker in self.workers]

    def hold(self):
        for worker in self.workers:
            worker.send_signal(signal.SIGSTOP)

    def _warm_worker(self, number, core):
        worker = self._start(f"worker-{number}", "worker")
        os.sched_setaffinity(worker.pid, {core})
        assert self.client.post("/v1/checks?wait=120", json=new_check(2)).json()["status"] == "succeeded"
        time.sleep(1)  # so that it is held outside any transaction of that job
        worker.send_signal(signal.SIGSTOP)
        return worker

    def _start(self, name, *arguments):
        settings = {"database_url": self._url, "judge_threads": 1, "worker_timeout_seconds": 3600}
        process = start(*arguments, log=self._logs / name, **settings)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process


def drain(service, jobs, claims, second_after):
    """Jobs a second since the last worker was let go, and each worker's jobs and CPU seconds."""
    before = [service.ended_by(number) for number in range(2)]
    cpu_before = service.cpu_seconds()
    job_ids = [service.client.post("/v1/checks", json=new_check(claims)).json()["id"] for _ in range(jobs)]

    def done():
        return [service.ended_by(number) - before[number] for number in range(2)]

    service.workers[0].send_signal(signal.SIGCONT)
    if second_after is not None:
        eventually(lambda: sum(done()) >= second_after, 3600)
        service.workers[1].send_signal(signal.SIGCONT)
    began = time.time()
    while sum(done()) < jobs:
        time.sleep(1)
    time.sleep(1)
    service.hold()
    ended = [service.client.get(f"/v1/jobs/{job_id}").json() for job_id in job_ids]
    assert {job["status"] for job in ended} == {"succeeded"}
    times = [datetime.fromisoformat(job["finished_at"]).timestamp() for job in ended]
    cpu = [round(now - then, 1) for now, then in zip(service.cpu_seconds(), cpu_before, strict=True)]
    return sum(moment > began for moment in times) / (max(times) - began), f"jobs {done()}, CPU seconds {cpu}"


def main(jobs=100, claims=8):
    runs = {"One worker": None, "Two workers": 0, "The second starts late": jobs // 5}
    with ExitStack() as stack:
        service = Service(stack)
        found = {name: drain(service, jobs, claims, second_after) for name, second_after in runs.items()}
    (alone, _), *others = found.values()
    for name, (rate, shares) in found.items():
        print(f"{name:25}{rate:6.2f} jobs a second{rate / alone:6.2f} times   {shares}")
    return 0 if all(rate >= 1.8 * alone for rate, _ in others) else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
