"""How long a round takes with no language model: `python -m benchmarks.critique_speed DATA_FOLDER`.

The statements are sentences of real peer reviews (Peer Review Analyze, Ghosal et al.; F1000RD, Kuznetsov
et al. 2022). The peer, in the same run, asks the entailment judge about every pair of statements.
"""

import argparse
import asyncio
import random
import time
from itertools import combinations, product
from statistics import median

from app.judges.panel import Judges
from app.revisions.pipeline import revise
from app.revisions.schemas import RevisionRequest
from app.run import Run
from app.settings import Settings
from benchmarks.critique_data import load, tagged_sentences

CRITICS = 3
PEER_SAMPLE = 150  # pairs; the peer's time for all of them is worked out from these


def statements_in(data):
    texts = {row[side] for row in data["review_pairs"] for side in "ab"}
    texts |= {text for paper in data["review_cases"] for _, text, _ in tagged_sentences(paper)}
    texts |= {row[side] for row in data["own_same_point"] for side in "ab"}
    return sorted(texts)


def seconds_for_round(statements, draft, run):
    critiques = [
        {"critic": f"critic {n}", "strengths": own[0::5], "weaknesses": own[1::5] + own[2::5]}
        | {"suggestions": own[3::5] + own[4::5]}
        for n, own in enumerate(statements[n::CRITICS] for n in range(CRITICS))
    ]
    request = RevisionRequest(topic={"title": "Benchmark"}, draft=draft, critiques=critiques)
    start = time.process_time()
    asyncio.run(revise(request, run))
    return time.process_time() - start


def seconds_for_all_pairs(statements, judges):
    by_critic = [statements[n::CRITICS] for n in range(CRITICS)]
    pairs = [pair for ours, theirs in combinations(by_critic, 2) for pair in product(ours, theirs)]
    sample = random.Random(0).sample(pairs, min(PEER_SAMPLE, len(pairs)))
    start = time.process_time()
    judges.entailment(sample)
    return (time.process_time() - start) * len(pairs) / len(sample)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder")
    parser.add_argument("--each", type=int, default=25, help="statements for each critic in the small round")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    settings = Settings(judge_memo_size=0)  # or a repeat would cost nothing
    run, data = Run(settings, Judges(settings)), load(options.data_folder)
    pool, draft = statements_in(data), data["review_cases"][0]["draft"]
    seconds_for_round(["Keine Tests vorhanden, leider auch keine Doku."], draft, run)  # loads what loads once
    print("statements  CPU s    all pairs (estimated)  times faster")
    medians = []
    for size in (CRITICS * options.each, 10 * CRITICS * options.each):
        samples = [random.Random(seed).sample(pool, size) for seed in range(options.repeats)]
        ours = median(seconds_for_round(sample, draft, run) for sample in samples)
        peer = seconds_for_all_pairs(samples[0], run.judges)
        print(f"{size:>10}{ours:>9.2f}{peer:>23.0f}{peer / ours:>14.0f}")
        medians.append(ours)
    print(f"ten times the statements took {medians[1] / medians[0]:.1f} times as long")


if __name__ == "__main__":
    main()
