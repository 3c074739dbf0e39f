"""How the API and a second tenant fare while one tenant's backlog keeps the judges busy.

python -m benchmarks.backlog [JOBS]

One process serves and works on SQLite. Each figure stands beside that of the same process when it is idle.
"""

import itertools
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx

from tests.servers import free_port
from tests.service.processes import answers, start
from tests.serving import eventually

BUSY, QUIET = ({"Authorization": f"Bearer {key}"} for key in ("busy-key", "quiet-key"))
_numbers = itertools.count(1000)


def new_check():
    """Its words are new each time, so neither the cache nor the judges' memory knows them."""
    numbers = list(itertools.islice(_numbers, 8))
    return {
        "sources": [{"text": " ".join(f"Depot {n} was shut for repairs after the flood." for n in numbers)}],
        "claims": [f"Flooding closed depot {n} for a while." for n in numbers],
    }


def timed(action, times):
    seconds = []
    for _ in range(times):
        began = time.perf_counter()
        action().raise_for_status()
        seconds.append(time.perf_counter() - began)
    return seconds


def measure(client):
    reads = timed(lambda: client.get("/v1/jobs?limit=5", headers=QUIET), 100)
    checks = timed(lambda: client.post("/v1/checks?wait=120", json=new_check(), headers=QUIET), 5)
    return {
        "Listing jobs, median": statistics.median(reads),
        "Listing jobs, 95th percentile": statistics.quantiles(reads, n=20)[-1],
        "The other tenant's check, median": statistics.median(checks),
    }


def main(jobs):
    port, keys = free_port(), {"busy": ["busy-key"], "quiet": ["quiet-key"]}
    with (
        tempfile.TemporaryDirectory() as folder,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=130) as client,
    ):
        service = start("serve", "--port", port, log=Path(folder) / "log", data_dir=folder, api_keys=keys)
        try:
            eventually(lambda: answers(f"{client.base_url}/readyz"), 300)
            measure(client)
            idle = measure(client)
            timed(lambda: client.post("/v1/checks", json=new_check(), headers=BUSY), jobs)
            loaded = measure(client)
            waiting = client.get("/v1/stats", headers=BUSY).json()["kinds"]["check"]["statuses"]["queued"]
        finally:
            service.kill()
            service.wait()
    print(f"{'':35}{'idle':>10}{'backlog':>10}{'ratio':>7}")
    for name, seconds in idle.items():
        print(f"{name:35}{seconds * 1000:7.0f} ms{loaded[name] * 1000:7.0f} ms{loaded[name] / seconds:7.1f}")
    print(f"{waiting} of the busy tenant's {jobs} jobs were still queued at the end.")
    return 0 if waiting else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 500))
