"""A small draft, its critiques, and a model's replies to them."""

import re

from app.revisions.pipeline import revise
from app.revisions.schemas import RevisionRequest
from app.revisions.start import as_asked, first_start, next_start
from harness.scripted import Scripted

_STANDING_IN = {"read": "reading_failed", "inspect": "inspection_failed"}

DRAFT = """\
# Upload service

## Auth

Clients send a token with each request. Tokens never expire.

## Storage

Files are kept in one bucket, under the hash of their content. Copies go to a second region every night.

## Monitoring

An alert pages the engineer on call when more than 2% of uploads fail.
"""
EXPIRY = {"text": "Make tokens expire after 24 hours.", "section": "Auth", "priority": 1}
EXPIRING = DRAFT.replace("Tokens never expire.", "Tokens expire after 24 hours.")
OPPOSED = [
    {"critic": "ana", "weight": 2, "suggestions": ["Add retries."]},
    {"critic": "bo", "suggestions": ["Remove the retries."]},
]
APART = [
    {"critic": "ana", "weight": 2, "suggestions": ["Keep the monolith."]},
    {"critic": "bo", "suggestions": ["Split it into services."]},
]


def body(draft=DRAFT, *suggestions, output_type="design", **fields):
    critiques = [{"critic": "ana", "score": 90, "suggestions": list(suggestions or [EXPIRY])}]
    topic = {"title": "Uploads", "output_type": output_type}
    return {"topic": topic, "draft": draft, "critiques": critiques} | fields


def edit(block, action, find="", text="", points=("p1",)):
    return {"points": list(points), "block": block, "action": action, "find": find, "text": text}


def reply(*edits, conflicts=(), **outcomes):
    decisions = [
        {"point": id, "outcome": outcome, "rationale": f"Reason for {id}."}
        for id, outcome in (outcomes or {"p1": "applied"}).items()
    ]
    return {"conflicts": list(conflicts), "decisions": decisions, "edits": list(edits)}


def missed(follow, sides=("p1", "p2")):
    conflict = {"sides": sides, "about": "one service or several", "follow": follow}
    return {"missed_conflicts": [conflict | {"resolution": "One.", "rationale": "The team is small."}]}


EXPIRE = edit("b3", "replace", "never expire", "expire after 24 hours")


def label_of(text, asked):
    """The label of the block in a prompt that holds the text; None if it is not shown."""
    draft = asked.user[asked.user.index("<draft-") : asked.user.index("</draft-")]
    return (
        re.findall(r"^\[(b\d+)\]$", draft[: draft.index(text)], re.MULTILINE)[-1] if text in draft else None
    )


def purpose_of(asked):
    purposes = {"findings": "read", "changes": "inspect", "score": "review"}
    return next((purposes[name] for name in asked.schema["properties"] if name in purposes), "write")


async def written(judges, replies, fields, start=None, **others):
    """The result, the warnings by code, and the writer's prompts.

    `others` are the replies to `read` and `inspect`. Without one, the local judges stand in unremarked.
    """
    prompts = []

    def answer(asked):
        if (purpose := purpose_of(asked)) != "write":
            return others.get(purpose, {})
        prompts.append(asked)
        return replies(asked) if callable(replies) else replies[len(prompts) - 1]

    request = RevisionRequest(**fields)
    run = Scripted(answer).run(judges, request)
    revision = await revise(request, run, start and as_asked(start, request))
    expected = {code for name, code in _STANDING_IN.items() if name not in others}
    return revision, {each.code: each.detail for each in run.warnings if each.code not in expected}, prompts


def after(revision, fields):
    """Where the round after the first starts from."""
    return next_start(first_start(RevisionRequest(**fields)), revision)


def outcomes(revision):
    return {decision.point_id: decision.outcome for decision in revision.decisions}
