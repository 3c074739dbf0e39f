"""Time and memory of answers, over HTTP against the bare pipeline: python -m benchmarks.answer_speed DATA"""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import httpx
import psutil

from app.answers.pipeline import answer
from app.judges.panel import Judges
from app.run import Run
from app.settings import Settings
from benchmarks.questions import read_questions, request_of


@contextmanager
def service():
    """A real process that remembers no verdict, so that every answer is computed."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"DATA_DIR": folder, "JUDGE_MEMO_SIZE": "0", "LOG_LEVEL": "warning"}
        environment = os.environ | {f"SYNTHESIS_{name}": value for name, value in settings.items()}
        command = [Path(sys.executable).with_name("synthesis"), "serve", "--port", str(port)]
        with (
            subprocess.Popen(command, env=environment) as process,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=130, trust_env=False) as client,
        ):
            try:
                while not _is_ready(client):
                    assert process.poll() is None, "The service did not start."
                    time.sleep(0.05)
                yield client, psutil.Process(process.pid)
            finally:
                process.terminate()


def _is_ready(client):
    with suppress(httpx.TransportError):
        return client.get("/readyz").is_success
    return False


def seconds_over_http(client, body, *, cached=False, path="/v1/answers"):
    began = time.perf_counter()
    job = client.post(path, params={"wait": 120}, json=body).raise_for_status().json()
    while job["status"] in ("queued", "running"):
        job = client.get(f"{path}/{job['id']}", params={"wait": 120}).json()
    assert (job["status"], job["cached"]) == ("succeeded", cached), job["error"]
    return time.perf_counter() - began


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def ten_snippets(client, rows, judges):
    bare, served, hits = [], [], []
    for row in rows:
        began = time.perf_counter()
        asyncio.run(answer(request_of(row), Run(Settings(), judges)))
        bare.append(time.perf_counter() - began)
        body = {"query": row["question"], "sources": row["sources"]}
        served.append(seconds_over_http(client, body))
        hits.append(seconds_over_http(client, body, cached=True))
    overhead = median(whole - part for whole, part in zip(served, bare, strict=True))
    print(f"Ten snippets, median of {len(rows)}: {median(served):.2f} s over HTTP, {median(bare):.2f} s bare")
    print(f"  the service's own overhead: {overhead / median(served):.0%} of the time over HTTP")
    print(f"  a cache hit: {median(served) / median(hits):.0f} times faster")


def growth(client, rows):
    snippets = [source["text"] for row in rows for source in row["sources"]]

    def seconds(count, characters):
        # Each page is its own mix of snippets, so that none is taken for a copy of another.
        pages = [" ".join(snippets[place::7] * 4)[place:][:characters] for place in range(count)]
        return seconds_over_http(
            client, {"query": rows[0]["question"], "sources": [{"text": page} for page in pages]}
        )

    print(f"Ten times the sources (20 to 200): {seconds(200, 2000) / seconds(20, 2000):.1f} times the time")
    small, large = seconds(200, 4_700), seconds(200, 47_000)
    print(f"Ten times the text (0.9 to 9.4 MB): {large / small:.1f} times the time, {large:.0f} s")


def main(data):
    rows = read_questions(data)
    judges = Judges(Settings(judge_memo_size=0))
    began = time.perf_counter()
    with service() as (client, process):
        print(f"Warm start: {time.perf_counter() - began:.1f} s")
        ten_snippets(
            client, [row for row in rows if len(row["sources"]) == 10 and row["origin"] == "qacc"], judges
        )
        print(f"Peak memory so far: {peak_megabytes(process):.0f} MB")
        growth(client, rows)
        print(f"Peak memory at the limits: {peak_megabytes(process):.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
