"""How well critiques are understood: `python -m benchmarks.critiques DATA_FOLDER`.

Every figure comes from the revisions pipeline with no language model, and from weights that were fitted
without the group under test.

Data: ArgKP (Bar-Haim et al. 2020), Peer Review Analyze (Ghosal et al.), Perspectrum (Chen et al. 2019)
and F1000RD (Kuznetsov et al. 2022), each labelled by its own annotators. "own examples" are model-labelled.
"""

import asyncio
import sys
from collections import defaultdict
from itertools import combinations, product
from statistics import fmean
from unittest.mock import patch

from sklearn.metrics import balanced_accuracy_score, classification_report, recall_score

from app.judges.panel import Judges
from app.revisions.pipeline import revise
from app.revisions.schemas import RevisionRequest
from app.run import Run
from app.settings import Settings
from benchmarks.fit_critiques import fit, load, tagged_sentences

FOLDS = 5


def merged(result):
    return any(len(point.supporters) > 1 for point in result.points)


def opposed(result):
    return bool(result.conflicts)


# The question, its rows, the label that means yes, how a result says yes, and how a pair is sent.
QUESTIONS = (
    ("same point", "same_point_pairs", "same", merged, ("weaknesses", "suggestions", "strengths", "text")),
    ("same point", "own_same_point", "same", merged, ("weaknesses", "text")),
    ("contradict", "review_pairs", "contradict", opposed, ("text", "strengths weaknesses", "weaknesses")),
    ("conflict", "own_conflicts", "conflict", opposed, ("text",)),
    ("opposed", "stance_pairs", "oppose", opposed, ("suggestions",)),
)


def fitted_without(groups, judges, data):
    return fit(
        judges, {name: [row for row in rows if row["group"] not in groups] for name, rows in data.items()}
    )


def round_of(judge, critiques, draft="A draft."):
    request = RevisionRequest(topic={"title": "Benchmark"}, draft=draft, critiques=critiques)
    with patch("app.revisions.critiques.understand.ReviewJudge", lambda judges: judge):
        return asyncio.run(revise(request, Run(Settings(), judge.judges)))


def as_critiques(row, fields):
    first, second = fields.split()[0], fields.split()[-1]
    return [{"critic": "ana", first: row["a"]}, {"critic": "bo", second: row["b"]}]


def measure_pairs(judges, data):
    outcomes = defaultdict(list)
    for fold in range(FOLDS):
        held_out = {
            group for rows in data.values() for group in sorted({r["group"] for r in rows})[fold::FOLDS]
        }
        judge = fitted_without(held_out, judges, data)
        for question, name, yes, says_yes, ways in QUESTIONS:
            for fields, row in product(ways, [row for row in data[name] if row["group"] in held_out]):
                outcome = (row["label"] == yes, says_yes(round_of(judge, as_critiques(row, fields))))
                origins = [row["origin"], "argkp, all"] if name == "same_point_pairs" else [row["origin"]]
                for origin in origins:
                    outcomes[question, origin, fields].append(outcome)
    print(
        f"{'question':<12}{'origin':<21}{'sent as':<22}{'pairs':>6}{'balanced':>10}{'found':>7}{'false':>7}"
    )
    for (question, origin, fields), rows in sorted(outcomes.items()):
        truth, said = zip(*rows, strict=True)
        figures = balanced_accuracy_score(truth, said), recall_score(truth, said)
        false = 1 - recall_score(truth, said, pos_label=False)
        print(
            f"{question:<12}{origin:<21}{fields:<22}{len(rows):>6}{figures[0]:>10.3f}{figures[1]:>7.2f}{false:>7.2f}"
        )


def measure_false_alarms(judges, data):
    """Reviews of two different papers share no complaint, and cannot conflict."""
    counts = []
    for first, second in combinations(data["review_cases"], 2):
        judge = fitted_without({first["group"], second["group"]}, judges, data)
        for ours, theirs in product(first["reviews"], second["reviews"]):
            critiques = [{"critic": "ana", "text": ours["text"]}, {"critic": "bo", "text": theirs["text"]}]
            result = round_of(judge, critiques)
            shared = [point for point in result.points if point.needs_decision and len(point.supporters) > 1]
            counts.append((len(result.conflicts), len(shared)))
    conflicts, shared = (fmean(column) for column in zip(*counts, strict=True))
    print(
        f"\nfalse alarms in {len(counts)} pairs of reviews of different papers: "
        f"{conflicts + shared:.2f} a pair ({conflicts:.2f} conflicts, "
        f"{shared:.2f} shared complaints); at most {max(map(sum, counts))}"
    )


def measure_papers(judges, data):
    truth, said = [], []
    print("\npaper  statements  points  to decide  shared  conflicts")
    for number, paper in enumerate(data["review_cases"], 1):
        result = round_of(fitted_without({paper["group"]}, judges, data), paper["reviews"], paper["draft"])
        kinds = [(" ".join(s.text.split()), s.critic, p.kind) for p in result.points for s in p.statements]
        for critic, text, kind in tagged_sentences(paper):
            found = [
                ours for words, who, ours in kinds if who == critic and (words in text or text[:30] in words)
            ]
            truth.append(kind)
            said.append(found[0] if found else "note")
        asks = [point for point in result.points if point.needs_decision]
        shared = sum(len(point.supporters) > 1 for point in asks)
        print(
            f"{number:>5}{len(kinds):>12}{len(result.points):>8}{len(asks):>11}{shared:>8}{len(result.conflicts):>11}"
        )
        for conflict in result.conflicts:
            print(f"       {conflict.about}:", " AGAINST ".join(side.text for side in conflict.positions))
    # A complaint with its request is one point of one kind, so the two kinds are counted together.
    truth, said = (
        [kind if kind in ("strength", "note") else "to decide" for kind in kinds] for kinds in (truth, said)
    )
    print("\nthe kind of point that each sentence ends in, against people's tags")
    print(classification_report(truth, said))


def main(folder, judges):
    data = load(folder)
    for measure in (measure_pairs, measure_false_alarms, measure_papers):
        measure(judges, data)


if __name__ == "__main__":
    main(sys.argv[1], Judges(Settings()))
