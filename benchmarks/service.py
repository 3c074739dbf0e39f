"""The service as a caller meets it: a process of its own, reached over HTTP."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from harness.processes import answers
from harness.servers import free_port


@contextmanager
def service(**more):
    """A real process that remembers no verdict, so that every answer is computed."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        settings = {"DATA_DIR": folder, "JUDGE_MEMO_SIZE": "0", "LOG_LEVEL": "warning"} | more
        environment = os.environ | {f"SYNTHESIS_{name}": value for name, value in settings.items()}
        command = [Path(sys.executable).with_name("synthesis"), "serve", "--port", str(port)]
        with (
            subprocess.Popen(command, env=environment) as process,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=180, trust_env=False) as client,
        ):
            try:
                while not answers(f"http://127.0.0.1:{port}/readyz"):
                    assert process.poll() is None, "The service did not start."
                    time.sleep(0.05)
                yield client, process
            finally:
                process.terminate()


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
