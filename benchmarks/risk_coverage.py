"""How well `risk_ignored` tells a risk that a proposal takes up from one that it leaves out.

python -m benchmarks.uptake

Each risk of uptake.json is tried twice: with all the answers in the proposal, and with its own taken out.
The examples are model-written and model-labelled, and the thresholds were set on them.
"""

import asyncio
import json
from pathlib import Path

from app.judges.panel import Judges
from app.proposals.pipeline import propose
from app.proposals.schemas import ProposalRequest
from app.run import Run
from app.settings import Settings


async def warns(idea, risk, proposal, judges):
    run = Run(Settings(), judges)
    await propose(ProposalRequest(idea=idea, criticism=[risk], schema={}, original_proposal=proposal), run)
    return any(warning.code == "risk_ignored" for warning in run.warnings)


async def main():
    judges = Judges(Settings())
    risks = caught = false_alarms = 0
    for case in json.loads(Path(__file__).with_suffix(".json").read_bytes()):
        whole = case["neutral"] + [answer for _, answer in case["risks"]]
        for risk, answer in case["risks"]:
            risks += 1
            caught += await warns(case["idea"], risk, [text for text in whole if text != answer], judges)
            false_alarms += await warns(case["idea"], risk, whole, judges)
    print(
        f"Warned of {caught} of {risks} ignored risks, and of {false_alarms} of {risks} that were taken up."
    )


if __name__ == "__main__":
    asyncio.run(main())
