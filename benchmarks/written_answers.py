"""A real model, plainly and through the service: python -m benchmarks.written_answers DATA [COUNT]"""

import asyncio
import re
import sys
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import httpx

from app.answers.pipeline import answer
from app.judges.panel import Judges
from app.llm.interface import ModelError, Prompt
from app.llm.setup import open_writers
from app.run import Run
from app.settings import Settings
from benchmarks.questions import CREDIT, holds, read_questions, request_of
from harness.contract import broken_promises
from harness.ollama import ollama

PLAIN_PROMPT = (
    "Answer the question in a few sentences, using only the numbered sources."
    " Cite your sources: end each sentence with the number of its source in square brackets."
)
MARKER = re.compile(r"(?<!\\)\[(\d+(?:, ?\d+)*)\]")
FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
CAPITAL_IN_MID_SENTENCE = re.compile(r"(?<=[\w,;] )[A-Z][^\W\d_]+")


@dataclass
class Counted:
    model: object
    tally: Counter

    @property
    def name(self):
        return self.model.name

    async def complete(self, prompt):
        self.tally["model calls"] += 1
        return await self.model.complete(prompt)


def folded(text):
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def unmentioned(text, sources):
    """By plain matching of digits and words, which shares no code with the service's own check."""
    known = folded(" ".join(sources))
    figures = {figure.replace(",", "") for figure in [*FIGURE.findall(known), *re.findall(r"\d+", known)]}
    return [
        *(figure for figure in FIGURE.findall(text) if figure.replace(",", "") not in figures),
        *(name for name in CAPITAL_IN_MID_SENTENCE.findall(text) if folded(name) not in known),
    ]


def score(row, text, targets):
    """`targets` holds, by marker, the text that it points to."""
    markers = [int(number) for group in MARKER.findall(text) for number in group.split(",")]
    prose = MARKER.sub("", text)
    uncited = unmentioned(prose, [targets[marker] for marker in markers if marker in targets])
    print(f"  {' '.join(text.split())[:400]}\n    in no cited source: {uncited}", file=sys.stderr)
    return {
        "markers": len(markers),
        "markers that point nowhere": sum(marker not in targets for marker in markers),
        "figures and names in no cited source": len(uncited),
        "figures and names in no source at all": len(unmentioned(prose, map(as_shown, row["sources"]))),
        "answers with a marker": bool(markers),
        "answers that hold the right answer": holds(prose, row["answers"]),
    }


def as_shown(source):
    return f"{source.get('site') or ''} {source['text']}".strip()


async def ask_plainly(row, settings, client):
    targets = {number: as_shown(source) for number, source in enumerate(row["sources"], start=1)}
    listing = "\n".join(f"[{number}] {text}" for number, text in targets.items())
    models = []
    open_writers(settings, request_of(row), client, print, print, wrap=models.append)
    user = f"Sources:\n{listing}\n\nQuestion: {row['question']}"
    reply = await models[0].complete(
        Prompt("plain", PLAIN_PROMPT, user, max_output_tokens=200, temperature=0)
    )
    return score(row, reply.text, targets) | {"model calls": 1}


async def ask_the_service(row, settings, client, judges):
    tally = Counter()
    request = request_of(row).model_copy(update={"temperature": 0})
    run = Run(settings, judges)
    run.writer, _ = open_writers(
        settings, request, client, run.warn, lambda: None, lambda model: Counted(model, tally)
    )
    try:
        result = await answer(request, run)
    except ModelError as error:
        print(f"  {error.detail}", file=sys.stderr)
        return {**tally, "jobs that failed": 1}
    shown = {source.id: f"{source.site or ''} {source.text}" for source in result.sources}
    targets = {each.index: " ".join(map(shown.get, each.source_ids)) for each in result.citations}
    warned = [warning.code for warning in run.warnings]
    print(f"  {warned}", file=sys.stderr)
    return score(row, result.formatted_text, targets) | {
        **tally,
        "answers quoted because the model's did not hold": "written_answer_failed" in warned,
        "abstentions": not result.answered,
        "claims dropped": len(result.dropped_claims),
        "broken promises of the contract": len(broken_promises(result.model_dump())),
    }


async def compare(rows, settings):
    judges = Judges(settings)
    plain, service = Counter(), Counter({"jobs that failed": 0})
    async with httpx.AsyncClient() as client:
        for row in rows:
            print(row["question"], row["answers"], file=sys.stderr)
            plain.update(await ask_plainly(row, settings, client))
            service.update(await ask_the_service(row, settings, client, judges))
    return plain, service


def cell(tally, figure):
    return int(tally[figure]) if figure in tally else ""


def main(data, count=30):
    # Real snippets only: whole pages cost a model on a CPU several times as much.
    answerable = [row for row in read_questions(Path(data)) if row["answers"] and row["origin"] == "qacc"]
    rows = [answerable[place * len(answerable) // int(count)] for place in range(int(count))]
    with ollama() as server:
        plain, service = asyncio.run(compare(rows, Settings(**server.settings())))
    print(f"{len(rows)} questions from {CREDIT}: {dict(Counter(row['origin'] for row in rows))}\n")
    print("| | Plain prompt | The service |\n|---|---|---|")
    for figure in dict.fromkeys([*plain, *service]):
        print(f"| {figure.capitalize()} | {cell(plain, figure)} | {cell(service, figure)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
