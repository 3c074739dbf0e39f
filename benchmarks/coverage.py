"""How well proposals find risks and earlier work, and warn of those left out: python -m benchmarks.coverage

Each risk and work of coverage.toml is tried with the whole proposal, and with its own answer taken out.
Every third case is set aside, and only those are measured unless `--tuning` is given.
"""

import asyncio
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

from app.judges.panel import Judges
from app.proposals.pipeline import propose
from app.proposals.schemas import ProposalRequest
from app.run import Run
from app.settings import Settings


async def warns(case, field, note, sentences, judges):
    run = Run(Settings(), judges)
    request = {"idea": case["idea"], field: note, "schema": {}, "original_proposal": sentences}
    await propose(ProposalRequest(**request), run)
    return any(warning.code in ("risk_ignored", "prior_art_ignored") for warning in run.warnings)


def trials(case):
    """Yields what is counted, the request's field, its text, and the proposal."""
    whole = case["neutral"] + [answer for _, answer in case["risks"] + case["works"]]
    for risk in [risk for risk, _ in case["risks"]] + case["unanswered"]:
        yield "risks, of an empty proposal", "criticism", risk, []
    for remark in case["other"]:
        yield "praise and advice, of an empty proposal (wrong)", "criticism", remark, []
    yield "searches that found nothing (wrong)", "prior_art_results", case["no_works"], []
    for name, field in (("risks", "criticism"), ("works", "prior_art_results")):
        for note, answer in case[name]:
            yield f"{name} left out", field, note, [text for text in whole if text != answer]
            yield f"{name} taken up (wrong)", field, note, whole


async def main():
    judges, warned = Judges(Settings()), defaultdict(list)
    cases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())["case"]
    for number, case in enumerate(cases):
        if (number % 3 == 2) != ("--tuning" in sys.argv):
            for name, *trial in trials(case):
                warned[name].append(await warns(case, *trial, judges))
    for name, outcomes in warned.items():
        print(f"Warned of {sum(outcomes)} of {len(outcomes)} {name}")


if __name__ == "__main__":
    asyncio.run(main())
