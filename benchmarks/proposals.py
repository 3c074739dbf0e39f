"""The share of valid proposals from a real, small model: with a bare prompt, at first, and after repairs.

python -m benchmarks.proposals DATA_FOLDER [CASES_PER_SET]

Every verdict is the `jsonschema` package's. A LEAN proposal must also pass the profile's rules and
lean-research-schema.jsonc (sadmoseby/ai-research-agent, MIT). The other schemas are the small ones of
schemas.jsonl, from SchemaStore and its contributors (Apache-2.0).
"""

import asyncio
import json
import sys
from collections import Counter
from pathlib import Path

import httpx

from app.errors import JobFailed
from app.judges.panel import Judges
from app.llm.interface import Prompt
from app.proposals.lean.profile import lean_profile
from app.proposals.pipeline import propose
from app.proposals.schemas import ProposalRequest
from app.proposals.validation.reading import read_schema
from app.proposals.validator import Profile
from app.settings import Settings
from benchmarks.schemas import schema_rows, second_opinion
from harness.ollama import ollama
from harness.scripted import run_with

_LEAN_IDEAS = [
    ("Buy the SPY fund after three falling days, and sell it on the first rising day.", True),
    ("Hold the GLD gold fund while its price is above its 200-day average.", True),
    ("Buy the TLT bond fund in the last three days of each month.", True),
    ("Each month, buy the large US stocks that rose most over the past year.", False),
]
_COLUMNS = ("Cases", "Bare prompt", "First attempt", "After repairs", "Cut off", "Succeeded but invalid")


def cases(folder):
    """For each set: a request, its profile, and any further schema that a proposal must pass."""
    small = [row for row in schema_rows(folder) if row["size"] == "small"]
    yield "Small schemas", [_schema_case(row) for row in small]
    upstream = read_schema((Path(folder) / "lean-research-schema.jsonc").read_text("utf-8"), Settings())
    yield "LEAN", [_lean_case(idea, alpha_only, upstream) for idea, alpha_only in _LEAN_IDEAS]


def _schema_case(row):
    idea = f"A short, realistic {row['id'].removeprefix('schemastore-')} file for a small project."
    request = ProposalRequest(idea=idea, schema=row["schema"], temperature=0, max_output_tokens=500)
    return request, Profile(row["schema"], row["schema"]), True


def _lean_case(idea, alpha_only, upstream):
    room = 450 if alpha_only else 1_000
    request = ProposalRequest(idea=idea, alpha_only=alpha_only, temperature=0, max_output_tokens=room)
    return request, lean_profile(alpha_only), upstream


async def measure(request, profile, upstream, run):
    def is_valid(proposal):
        passes = second_opinion(profile.schema, proposal) and second_opinion(upstream, proposal)
        return passes and not any(list(rule(proposal)) for rule in profile.rules)

    asked = f"{request.idea}\n\nReply with JSON that follows this schema:\n{json.dumps(profile.reply_schema)}"
    try:
        bare = is_valid((await run.writer.write(Prompt("bare", "You are a helpful assistant.", asked))).value)
    except JobFailed as error:
        bare = False
        print("The bare prompt:", error.code, file=sys.stderr)
    try:
        result, ending = await propose(request, run), "succeeded"
    except JobFailed as error:
        result, ending = error.result, error.code
    first = bool(result) and result.attempts[0].model is not None and is_valid(result.attempts[0].proposal)
    final = ending == "succeeded" and is_valid(result.final_proposal)
    print(request.idea, f"bare={bare}", ending, result and repr(result.validation_report), file=sys.stderr)
    counts = (1, bare, first, final, ending == "model_cut_off", ending == "succeeded" and not final)
    return Counter(dict(zip(_COLUMNS, counts, strict=True)))


async def main(folder, most=None):
    judges = Judges(Settings())
    print(f"| Set | {' | '.join(_COLUMNS)} |\n|---{'|---' * len(_COLUMNS)}|")
    with ollama() as server:
        async with httpx.AsyncClient() as client:
            for name, members in cases(folder):
                tally = Counter()
                for request, profile, upstream in members[: most and int(most)]:
                    run = run_with(client, judges, request, **server.settings())
                    tally += await measure(request, profile, upstream, run)
                print(f"| {name} | {' | '.join(str(tally[column]) for column in _COLUMNS)} |", flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
