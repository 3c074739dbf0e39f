"""How a small check fares beside eight long ones, and how soon cancelled jobs stop computing.

python -m benchmarks.busy_worker

One process serves and works on SQLite. The exit status is 1 if the small check's median is more than
five times its time alone, or if the process still computes two seconds after the cancels.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from benchmarks.new_checks import new_check
from harness.processes import answers, start
from harness.servers import free_port
from harness.serving import eventually

BUSY, QUIET = ({"Authorization": f"Bearer {key}"} for key in ("busy-key", "quiet-key"))
LONG_CLAIMS = 400


def small_checks(client, headers, times=9):
    seconds = []
    for _ in range(times):
        time.sleep(0.3)  # so that the long jobs are in full swing again
        began = time.perf_counter()
        job = client.post("/v1/checks?wait=120", json=new_check(1), headers=headers).json()
        assert job["status"] == "succeeded", job
        seconds.append(time.perf_counter() - began)
    return seconds


def long_checks(client, tier):
    requests = [new_check(LONG_CLAIMS) | {"service_tier": tier} for _ in range(8)]
    return [client.post("/v1/checks", json=request, headers=BUSY).json()["id"] for request in requests]


def seconds_to_stop(client, process, job_ids):
    """From the last cancel until the process has been all but idle for a quarter of a second."""
    statuses = [
        client.post(f"/v1/jobs/{each}/cancel", headers=BUSY).json()["status"] for each in job_ids[::-1]
    ]
    assert "cancelled" in statuses, "The long jobs ended too soon to show anything."
    began = time.perf_counter()
    while process.cpu_percent(0.25) > 15:
        pass
    return time.perf_counter() - began - 0.25


def main():
    port, keys = free_port(), {"busy": ["busy-key"], "quiet": ["quiet-key"]}
    with (
        tempfile.TemporaryDirectory() as folder,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=130) as client,
    ):
        service = start("serve", "--port", port, log=Path(folder) / "log", data_dir=folder, api_keys=keys)
        try:
            eventually(lambda: answers(f"{client.base_url}/readyz"), 300)
            small_checks(client, QUIET, 2)
            times, stops = {"alone": small_checks(client, QUIET)}, []
            for name, tier, headers in [
                ("beside another tenant's long checks", "interactive", QUIET),
                ("beside its own tenant's long checks", "interactive", BUSY),
                ("beside long batch checks", "batch", BUSY),
            ]:
                job_ids = long_checks(client, tier)
                times[name] = small_checks(client, headers)
                stops.append(seconds_to_stop(client, psutil.Process(service.pid), job_ids))
        finally:
            service.kill()
            service.wait()
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    print(f"{'A small check':38}{'median':>9}{'slowest':>9}{'ratio':>7}")
    for name, median in medians.items():
        print(f"{name:38}{median:7.2f} s{max(times[name]):7.2f} s{median / medians['alone']:7.1f}")
    print(f"Idle after the cancels: {', '.join(f'{seconds:.1f}' for seconds in stops)} s")
    return 0 if max(medians.values()) <= 5 * medians["alone"] and max(stops) <= 2 else 1


if __name__ == "__main__":
    sys.exit(main())
