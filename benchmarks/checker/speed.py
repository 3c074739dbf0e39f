"""The speed of checks: python -m benchmarks.checker.speed DATA_FOLDER --peer PYTHON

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
from statistics import fmean

from app.checks.pipeline import check
from app.checks.schemas import CheckRequest
from app.judges.panel import Entailment, Judges
from app.run import Run
from app.settings import Settings
from benchmarks.checker import data
from benchmarks.checker.quality import whole_reply

THREADS = min(8, len(os.sched_getaffinity(0)))
CHUNK_WORDS = 400


def timed(action):
    start = time.perf_counter()
    outcome = action()
    return time.perf_counter() - start, outcome


def peer(python, pairs, run):
    """Its seconds, and its three probabilities for each pair."""
    job = json.dumps({"model": run.settings.entailment_judge, "threads": THREADS, "pairs": pairs})
    command = [python, "-I", Path(__file__).with_name("speed_peer.py")]
    printed = json.loads(
        subprocess.run(command, input=job, stdout=subprocess.PIPE, text=True, check=True).stdout
    )
    return printed["seconds"], [Entailment(**each) for each in printed["chances"]]


def engine(rows, run, python):
    pairs = [(" ".join(case.sources[0]["text"].split()[:70]), case.texts[0][0].text) for case in rows[:100]]
    theirs, expected = peer(python, pairs, run)
    ours, found = timed(lambda: run.judges.entailment(pairs))
    same = fmean(a.index(max(a)) == b.index(max(b)) for a, b in zip(found, expected, strict=True))
    print(
        f"The engine: {len(pairs) / ours:.1f} pairs a second, "
        f"{theirs / ours:.2f} times PyTorch; same label on {same:.0%}"
    )


def whole_replies(folder, run, python, count):
    """Against the same model over every chunk of the sources, on replies that have an error."""
    replies = [
        (case, next(text for text in case.texts if any(each.wrong for each in text)))
        for name in ("ragtruth-qa", "ragtruth-summary", "ragtruth-data")
        for case in [case for case in data.grounding(folder, name) if case.aside][: count // 3]
    ]
    ours, rows = timed(lambda: [row for case, reply in replies for row in whole_reply(case, reply, run)])
    by_sentence = [
        [(chunk, each.text) for chunk in chunks(case)] for case, reply in replies for each in reply
    ]
    theirs, chances = peer(python, [pair for pairs in by_sentence for pair in pairs], run)
    in_order = iter(chances)
    passes = {
        "ours": [not claim or claim.verdict == "supported" for _, claim, _ in rows],
        "the peer": [
            max(each.entailment for each in islice(in_order, len(pairs))) >= 0.5 for pairs in by_sentence
        ],
    }
    print(
        f"{len(replies)} replies, {len(rows)} sentences: {len(rows) / ours:.1f} a second, "
        f"{theirs / ours:.1f} times the peer"
    )
    for name, passed in passes.items():
        true, false = (
            [one for one, row in zip(passed, rows, strict=True) if (row[0].label == "true") == side]
            for side in (True, False)
        )
        print(
            f"  {name}: balanced accuracy {(fmean(true) + 1 - fmean(false)) / 2:.2f}, with {len(false)} false"
        )


def chunks(case):
    for source in case.sources:
        words = source["text"].split()
        yield from (
            " ".join(words[first : first + CHUNK_WORDS]) for first in range(0, len(words), CHUNK_WORDS)
        )


def scaling(rows, run, size=10):
    texts = [case.sources[0]["text"] for case in rows]

    def seconds(claims=size, sources=size, characters=2_000):
        pages = ["\n\n".join(islice(cycle(texts), page, page + 40))[:characters] for page in range(sources)]
        chosen = [case.texts[0][0].text for case in rows[:claims]]
        return timed(
            lambda: asyncio.run(
                check(CheckRequest(claims=chosen, sources=[{"text": page} for page in pages]), run)
            )
        )[0]

    small = seconds()
    for name, larger in {"claims": 10 * size, "sources": 10 * size, "characters": 20_000}.items():
        print(f"Ten times the {name}: {seconds(**{name: larger}) / small:.1f} times the time")


def memory(name):
    print(
        f"Peak memory, {name}: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--peer", required=True)
    parser.add_argument("--replies", type=int, default=15)
    arguments = parser.parse_args()
    rows = data.claim_support(arguments.folder, "wice")
    # Nothing is remembered from one measurement to the next.
    settings = Settings(judge_threads=THREADS, judge_memo_size=0)
    run = Run(settings, Judges(settings))
    engine(rows, run, arguments.peer)
    whole_replies(arguments.folder, run, arguments.peer, arguments.replies)
    scaling(rows, run)
    memory("in English")
    german = next(case for case in data.grounding(arguments.folder, "memerag") if case.language == "de")
    list(whole_reply(german, german.texts[0], run))
    memory("with all languages")


if __name__ == "__main__":
    main()
