"""The speed of checks: python -m benchmarks.check_speed DATA_FOLDER [--peer PYTHON] [--small]

PYTHON is the interpreter of a separate environment that has sentence-transformers.
"""

import argparse
import asyncio
import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median

from app.answers.check import check
from app.answers.schemas import CheckRequest
from app.judges.panel import Entailment, Judges
from app.run import Run
from app.settings import Settings
from benchmarks.support_data import public_rows

THREADS = min(8, os.cpu_count())
ROUNDS = 3


class RecordingJudges(Judges):
    def __init__(self, settings):
        super().__init__(settings)
        self.pairs = []

    def entailment(self, pairs):
        self.pairs += pairs
        return super().entailment(pairs)


def timed_check(claims, texts, run):
    request = CheckRequest(claims=claims, sources=[{"text": text} for text in texts])
    return timed(asyncio.run, check(request, run))


def timed(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def pairs_of_a_check(rows, run):
    run.judges.pairs.clear()
    seconds = timed_check([row.claim for row in rows], [row.source for row in rows], run)
    print(f"A check of {len(rows)} claims and sources: {len(rows) / seconds:.1f} claims a second")
    return list(dict.fromkeys(run.judges.pairs))


def against_peer(pairs, run, python):
    """The two take turns, because a shared machine's speed drifts by a third within minutes."""
    job = json.dumps({"model": run.settings.entailment_judge, "threads": THREADS, "pairs": pairs})
    command = [python, "-I", Path(__file__).with_name("check_speed_peer.py")]
    ours, theirs = [], []
    for _ in range(ROUNDS):
        printed = subprocess.run(command, input=job, stdout=subprocess.PIPE, text=True, check=True).stdout
        peer = json.loads(printed)
        theirs.append(peer["seconds"])
        ours.append(timed(run.judges.entailment, pairs))
    labels = [Entailment._fields[each.index(max(each))] for each in run.judges.entailment(pairs)]
    same = fmean(a == b for a, b in zip(labels, peer["labels"], strict=True))
    speeds = [len(pairs) / median(seconds) for seconds in (ours, theirs)]
    ratios = ", ".join(f"{b / a:.2f}" for a, b in zip(ours, theirs, strict=True))
    print(
        f"Its {len(pairs)} entailment pairs: {speeds[0]:.1f} a second; sentence-transformers {speeds[1]:.1f}"
    )
    print(f"  {speeds[0] / speeds[1]:.2f} times as many (by round: {ratios}); same label on {same:.1%}")


def across_jobs(pairs, judges):
    """What merging the batches of small jobs could gain at most."""
    with ThreadPoolExecutor(16) as jobs:
        apart = timed(lambda: list(jobs.map(judges.entailment, ([pair] for pair in pairs))))
    ratio = apart / timed(judges.entailment, pairs)
    print(f"  sent singly by 16 jobs at once, they take {ratio:.2f} times as long as in one call")


def pages(rows, count, characters):
    """Pages that differ from each other, each opening with the source of one row."""
    made = []
    for page in range(count):
        others = (
            rows[(page + step * (page + 1)) % len(rows)].source for step in range(characters // 100 + 1)
        )
        made.append("\n\n".join(others)[:characters])
    return made


def claims(rows, count):
    return [row.claim for row in islice(cycle(rows), count)]


def scaling(rows, run, size):
    """Only the first `size` claims have their source."""

    def seconds(chosen, sources=size, characters=2_000):
        return timed_check(chosen, pages(rows, sources, characters), run)

    few, many = claims(rows, size), claims(rows, 10 * size)
    print(f"From {size} claims against {size} sources of 2,000 characters:")
    for name, smaller, larger in (
        ("claims, of the same mix", many[::10], (many,)),
        ("claims, the added ones with no source", few, (many,)),
        ("sources", few, (few, 10 * size)),
        ("text", few, (few, size, 20_000)),
    ):
        ratio = median(seconds(*larger) / seconds(smaller) for _ in range(ROUNDS))
        print(f"  ten times the {name}: {ratio:.1f} times the time")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--peer")
    parser.add_argument("--small", action="store_true", help="only show that it runs")
    arguments = parser.parse_args()
    rows = public_rows(arguments.folder)
    # Nothing is remembered from one measurement to the next.
    settings = Settings(judge_memo_size=0, judge_threads=THREADS)
    run = Run(settings, RecordingJudges(settings))
    timed_check(["Ibuprofen inhibits cyclooxygenase."], [rows[0].source], run)
    pairs = pairs_of_a_check(rows[:: 40 if arguments.small else 2], run)
    if arguments.peer:
        against_peer(pairs, run, arguments.peer)
    else:
        print("No --peer was named, so nothing is compared with sentence-transformers.")
    across_jobs(pairs, run.judges)
    scaling(rows, run, 2 if arguments.small else 20)


if __name__ == "__main__":
    main()
