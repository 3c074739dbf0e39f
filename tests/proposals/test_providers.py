import json

import httpx
import pytest

from app.proposals.pipeline import propose
from app.proposals.schemas import ProposalRequest
from harness.ollama import ollama_server  # noqa: F401
from harness.scripted import completion, run_with
from tests.proposals.samples import alpha_only

pytestmark = pytest.mark.anyio

BODIES = {
    "openai": lambda text: completion(text).json(),
    "anthropic": lambda text: {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"},
    "gemini": lambda text: {"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": "STOP"}]},
    "ollama": lambda text: {"message": {"content": text}, "done_reason": "stop"},
}
AWKWARD = """{
  "$schema": "http://json-schema.org/draft-07/schema#", // see https://example.org/why
  "type": "object",
  "propertyNames": {"maxLength": 5},
  "properties": {"tags": {"type": "array", "uniqueItems": true}, "child": {"$ref": "#"}, "old": false},
  "if": {"required": ["child"]}, "then": {"required": ["tags"]}
}"""
DRAFT_4 = {
    "$schema": "http://json-schema.org/draft-04/schema#",
    "properties": {"minimum": {"type": "number", "minimum": 0, "exclusiveMinimum": True}},
}


@pytest.mark.parametrize("provider", BODIES)
@pytest.mark.parametrize(
    ("fields", "bad", "good"),
    [
        ({"schema": AWKWARD}, {"child": {"old": 1, "tags": [1, 1]}}, {"child": {}, "tags": [1]}),
        ({"schema": DRAFT_4}, {"minimum": 0}, {"minimum": 1}),
        ({"alpha_only": True}, alpha_only(text="Buy."), alpha_only()),
    ],
    ids=["awkward", "draft 4", "LEAN"],
)
async def test_any_schema_works_with_every_provider(judges, provider, fields, bad, good):
    replies = iter([bad, good])
    transport = httpx.MockTransport(
        lambda request: httpx.Response(200, json=BODIES[provider](json.dumps(next(replies))))
    )
    request = ProposalRequest(idea="Anything.", **fields)
    keys = {f"{name}_api_key": "test" for name in ("openai", "anthropic", "gemini")}
    async with httpx.AsyncClient(transport=transport) as client:
        result = await propose(request, run_with(client, judges, request, model=f"{provider}:any", **keys))
    assert (result.final_proposal, result.repair_attempts) == (good, 1)


@pytest.mark.ollama
async def test_a_real_model_fills_in_a_schema(judges, ollama_server):  # noqa: F811
    schema = {"type": "object", "required": ["day"], "properties": {"day": {"enum": ["Monday", "Friday"]}}}
    request = ProposalRequest(idea="Meet on Friday.", schema=schema, temperature=0, max_output_tokens=40)
    async with httpx.AsyncClient() as client:
        result = await propose(request, run_with(client, judges, request, **ollama_server.settings()))
    assert result.final_proposal == {"day": "Friday"}


@pytest.mark.ollama
async def test_a_real_model_repairs_a_proposal(judges, ollama_server):  # noqa: F811
    properties = {"room": {"type": "string"}, "day": {"enum": ["Monday", "Friday"]}}
    request = ProposalRequest(
        idea="Meet on Friday in the library.",
        schema={"type": "object", "required": ["room", "day"], "properties": properties},
        original_proposal={"room": "library"},
        temperature=0,
        max_output_tokens=40,
    )
    async with httpx.AsyncClient() as client:
        result = await propose(request, run_with(client, judges, request, **ollama_server.settings()))
    assert (result.final_proposal, result.repair_attempts) == ({"room": "library", "day": "Friday"}, 1)
