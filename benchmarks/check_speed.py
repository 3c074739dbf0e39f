"""The speed and memory of checks: python -m benchmarks.check_speed DATA_FOLDER [--peer PYTHON] [--small]

PYTHON is the interpreter of a separate environment that has sentence-transformers.
"""

import argparse
import asyncio
import json
import os
import resource
import subprocess
import time
from itertools import cycle, islice
from pathlib import Path

from app.answers.check import check
from app.answers.schemas import CheckRequest
from app.judges.panel import Entailment, Judges
from app.run import Run
from app.settings import Settings
from benchmarks.support_data import public_rows

THREADS = min(8, os.cpu_count())


class RecordingJudges(Judges):
    def __init__(self, settings):
        super().__init__(settings)
        self.pairs = []

    def entailment(self, pairs):
        self.pairs += pairs
        return super().entailment(pairs)


def timed_check(claims, texts, run):
    request = CheckRequest(claims=claims, sources=[{"text": text} for text in texts])
    start = time.perf_counter()
    asyncio.run(check(request, run))
    return time.perf_counter() - start


def against_peer(rows, run, python):
    run.judges.pairs.clear()
    whole = timed_check([row.claim for row in rows], [row.source for row in rows], run)
    pairs = list(dict.fromkeys(run.judges.pairs))
    start = time.perf_counter()
    inferences = run.judges.entailment(pairs)
    ours = time.perf_counter() - start
    print(
        f"A check of {len(rows)} claims and sources: {whole:.1f} s, {len(rows) / whole:.1f} claims a second"
    )
    print(f"Its {len(pairs)} entailment pairs alone: {len(pairs) / ours:.1f} a second")
    if python is None:
        print("No --peer was named, so nothing is compared with sentence-transformers.")
        return
    job = json.dumps({"model": run.settings.entailment_judge, "threads": THREADS, "pairs": pairs})
    command = [python, "-I", Path(__file__).with_name("check_speed_peer.py")]
    peer = json.loads(
        subprocess.run(command, input=job, stdout=subprocess.PIPE, text=True, check=True).stdout
    )
    labels = [Entailment._fields[each.index(max(each))] for each in inferences]
    same = sum(a == b for a, b in zip(labels, peer["labels"], strict=True)) / len(pairs)
    print(f"sentence-transformers: {len(pairs) / peer['seconds']:.1f} a second; same label on {same:.1%}")
    print(f"Ratio: {peer['seconds'] / ours:.2f} for the pairs, {peer['seconds'] / whole:.2f} for the check")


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
    base = timed_check(claims(rows, size), pages(rows, size, 2_000), run)
    print(f"{size} claims against {size} sources of 2,000 characters: {base:.1f} s")
    for name, count, sources, characters in (
        ("claims", 10 * size, size, 2_000),
        ("sources", size, 10 * size, 2_000),
        ("text", size, size, 20_000),
    ):
        seconds = timed_check(claims(rows, count), pages(rows, sources, characters), run)
        print(f"  ten times the {name}: {seconds / base:.1f} times the time")


def at_the_limits(rows, run):
    limits = run.settings
    texts = pages(rows, limits.max_sources, limits.max_body_bytes * 95 // 100 // limits.max_sources)
    seconds = timed_check(claims(rows, limits.max_claims), texts, run)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    size = f"{limits.max_claims} claims, {len(texts)} sources, {sum(map(len, texts)) / 1e6:.1f} MB"
    print(f"At the limits ({size}): {seconds:.0f} s; the process peaked at {peak:.2f} GB")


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
    against_peer(rows[:: 40 if arguments.small else 3], run, arguments.peer)
    scaling(rows, run, 2 if arguments.small else 20)
    if not arguments.small:
        at_the_limits(rows, run)


if __name__ == "__main__":
    main()
