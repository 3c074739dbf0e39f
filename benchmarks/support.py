"""How often a check's verdict agrees with people's labels: python -m benchmarks.support DATA_FOLDER

Each row goes through the check pipeline with weights that were fitted without its group.
"""

import asyncio
import sys
from collections import Counter
from statistics import fmean
from unittest.mock import patch

from app.answers.check import check
from app.answers.schemas import CheckRequest
from app.judges.panel import Judges
from app.judges.support.signals import Weights
from app.run import Run
from app.settings import Settings
from benchmarks.contract import broken_promises
from benchmarks.fit_support import examples, fit
from benchmarks.support_data import FOLDS, negated, plain_rows, public_rows, renumbered

CREDITS = {
    "wice": "WiCE (Kamoi et al. 2023 and their annotators), with the authors' oracle chunks as sources",
    "expertqa": "ExpertQA (Malaviya et al. 2023, labelled by domain experts)",
}


def verdict(row, folds, run):
    request = CheckRequest(claims=[row.claim], sources=[{"text": row.source}])
    with patch.object(Weights, "fitted", return_value=folds[row.fold]):
        result = asyncio.run(check(request, run))
    if broken := broken_promises(result.model_dump()):
        raise SystemExit(f"{row.claim!r} breaks the contract: {broken}")
    return result.claims[0].verdict


def share(name, outcomes):
    print(f"  {name}: {fmean(outcomes):.3f} ({sum(outcomes)} of {len(outcomes)})")


def report(rows, judged):
    verdicts = {row: judged(row) for row in rows}
    true, false = ([verdicts[row] for row in rows if row.supported == side] for side in (True, False))
    accuracy = (
        fmean(each == "supported" for each in true) + fmean(each != "supported" for each in false)
    ) / 2
    print(f"  balanced accuracy, supported against the rest: {accuracy:.3f}")
    print(f"  labelled supported: {dict(Counter(true).most_common())}")
    print(f"  labelled not supported: {dict(Counter(false).most_common())}")
    share("supported claims that fail", [each in ("unsupported", "contradicted") for each in true])
    for name, spoil in (('a "not"', negated), ("another number", renumbered)):
        spoiled = [row for row in rows if row.supported and spoil(row.claim)]
        caught = {row: judged(row._replace(claim=spoil(row.claim))) != "supported" for row in spoiled}
        share(f"spoiled by {name}, not supported", list(caught.values()))
        share(
            "  of those that were supported before",
            [caught[row] for row in spoiled if verdicts[row] == "supported"],
        )


def main(folder):
    settings = Settings()
    run = Run(settings, Judges(settings))
    public, plain = public_rows(folder), plain_rows()
    measured = examples(public + plain, run)
    folds = [fit([each for each in measured if each.row.fold != fold]) for fold in range(FOLDS)]
    for origin, credit in CREDITS.items():
        print(credit)
        report([row for row in public if row.origin == origin], lambda row: verdict(row, folds, run))
    print("Plain cases (model-written and model-labelled; the exact checks were developed on them)")
    for label in ("supported", "contradicted", "unsupported", "not supported"):
        verdicts = [verdict(row, folds, run) for row in plain if row.label == label]
        share(
            label, [each != "supported" if label == "not supported" else each == label for each in verdicts]
        )


if __name__ == "__main__":
    main(sys.argv[1])
