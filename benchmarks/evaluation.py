"""What `synthesis eval` adds to the checker's own time, and its memory as the file grows.

    python -m benchmarks.evaluation [ROWS]

Each side runs in a new process, with an empty cache, and loads the judges. The rows are short, which makes
the command's share large.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from app.checks.pipeline import check
from app.checks.schemas import CheckRequest
from app.judges.panel import Judges
from app.run import Run
from app.settings import Settings

COMMAND = [sys.executable, "-c", "from app.cli import main; main()", "eval"]
OPTIONS = ["--min-support", "0", "--format", "json", "--junit", "junit.xml"]


def row(number):
    stated = number + 7 * (number % 4 == 0)
    return {"text": f"The ferry has {stated} seats.", "sources": [f"There are {number} seats on the ferry."]}


def write(file, rows):
    with file.open("w") as lines:
        lines.writelines(json.dumps(each) + "\n" for each in rows)
    return file


async def checker_alone(file):
    settings = Settings()
    judges = Judges(settings)
    for line in file:
        await check(CheckRequest.model_validate_json(line), Run(settings, judges))


def measured(command):
    """Returns the wall seconds, the CPU seconds and the peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        own = {"XDG_CACHE_HOME": folder, "SYNTHESIS_JUDGES_DIR": str(Settings().judges_dir)}
        environment = os.environ | own | {"PYTHONPATH": str(Path(__file__).parents[1])}
        began = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def speed(count):
    with tempfile.TemporaryDirectory() as folder:
        file = write(Path(folder, "rows.jsonl"), map(row, range(10, count + 10)))
        alone = measured([sys.executable, "-m", "benchmarks.evaluation", "--alone", file])
        whole = measured([*COMMAND, file, *OPTIONS])
        for name, theirs, ours in zip(("Wall seconds", "CPU seconds", "Peak MB"), alone, whole, strict=True):
            print(
                f"{name}, {count:,} rows: checker {theirs:.1f}, eval {ours:.1f} ({ours / theirs:.3f} times)"
            )


def memory(count):
    """Repeats a few rows, so that the judges' memo, which has a limit of its own, stays as it is."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.jsonl")
        for size in (count, 30 * count):
            write(
                file,
                (row(10 + number % 4) | {"supported": True, "note": "x" * 2000} for number in range(size)),
            )
            peak = measured([*COMMAND, file, *OPTIONS])[2]
            print(f"Peak MB, {size:,} repeated rows ({file.stat().st_size / 1e6:.0f} MB): {peak:.0f}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--alone"]:
        with Path(sys.argv[2]).open() as rows:
            asyncio.run(checker_alone(rows))
    else:
        for measure in (speed, memory):
            measure(int(sys.argv[1]) if sys.argv[1:] else 1000)
