"""Time and peak memory of one job at every limit at once: python -m benchmarks.limits DATA_FOLDER [KIND ...]

Each kind gets a new process, which both serves and works.
"""

import json
import sys
from itertools import cycle, islice

from app.settings import Settings
from benchmarks.checker.data import claim_support
from benchmarks.critique_speed import statements_in
from benchmarks.fit_critiques import load
from benchmarks.service import peak_megabytes, seconds_over_http, service

LIMITS = Settings()


def size(body):
    return len(json.dumps(body, ensure_ascii=False).encode())


def public_rows(folder):
    return claim_support(folder, "wice") + claim_support(folder, "expertqa")


def pages(rows, count, characters):
    """Pages that differ from each other, each opening with the source of one row."""
    texts = [row.sources[0]["text"] for row in rows]
    steps = range(characters // 100 + 1)
    return [
        "\n\n".join(texts[(page + step * (page + 1)) % len(texts)] for step in steps)[:characters]
        for page in range(count)
    ]


def filled(body, field, rows):
    """With as many sources, as long, as the body has room for."""
    characters = (LIMITS.max_body_bytes - size(body)) * 96 // 100 // LIMITS.max_sources
    return body | {field: [{"text": text} for text in pages(rows, LIMITS.max_sources, characters)]}


def answer(folder):
    return filled(
        {"query": "When was the film released, and who directed it?"}, "sources", public_rows(folder)
    )


def check(folder):
    rows = public_rows(folder)
    sentences = cycle(row.texts[0][0].text for row in rows)
    room = LIMITS.max_draft_characters // LIMITS.max_claims
    claims = [" ".join(islice(sentences, 11))[:room] for _ in range(LIMITS.max_claims)]
    return filled({"claims": claims}, "sources", rows)


def revision(folder):
    """An audit, with a change in every other paragraph."""
    data = load(folder)
    texts = [paper["draft"] for paper in data["review_cases"]]
    texts += [row.sources[0]["text"] for row in public_rows(folder)]
    draft = "\n\n".join(texts)[: LIMITS.max_draft_characters]
    edited = (
        text.replace(" the ", " a ") if place % 2 else text for place, text in enumerate(draft.split("\n\n"))
    )
    statements = list(islice(cycle(statements_in(data)), LIMITS.max_statements))
    critiques = [
        {"critic": f"critic {n}", "weaknesses": statements[n :: LIMITS.max_critiques]}
        for n in range(LIMITS.max_critiques)
    ]
    return {
        "topic": {"title": "Limits"},
        "draft": draft,
        "revised_draft": "\n\n".join(edited),
        "critiques": critiques,
    }


def proposal(folder):
    rows = public_rows(folder)
    text = {"type": "string", "minLength": 1}
    count = LIMITS.max_schema_bytes // size({"field_00000": text})
    fields = [f"field_{n:05}" for n in range(count - 1)]
    body = {
        "idea": "An encyclopedia of films and their directors.",
        "schema": {"type": "object", "properties": dict.fromkeys(fields, text)},
        "original_proposal": {name: row.texts[0][0].text for name, row in zip(fields, cycle(rows))},
    }
    return filled(body, "web_search_results", rows)


KINDS = {build.__name__: build for build in (answer, check, revision, proposal)}


def main(folder, *kinds):
    for kind in kinds or KINDS:
        body = KINDS[kind](folder)
        with service() as (client, process):
            seconds = seconds_over_http(client, body, path=f"/v1/{kind}s")
            peak = peak_megabytes(process)
        print(
            f"At the limits, {kind} ({size(body) / 1e6:.1f} MB): {seconds:.0f} s, peak {peak:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
