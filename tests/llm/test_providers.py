import json

import httpx
import pytest

from app.llm.interface import CutOffReply, FilteredReply, ModelError, Prompt, RefusedReply
from app.llm.setup import open_writers
from app.settings import Settings
from app.wire import JobRequest
from tests.scripted import run_with

pytestmark = pytest.mark.anyio

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
CLOSED = SCHEMA | {"additionalProperties": False}
PROMPT = Prompt("write", "Be brief.", "Where?", SCHEMA)
TEXT = '{"city": "Tromsø"}'
KEYS = {
    "openai_api_key": "key-of-openai",
    "anthropic_api_key": "key-of-claude",
    "gemini_api_key": "key-of-gemini",
}
URLS = {
    "openai": "https://api.openai.com/v1/chat/completions",
    "anthropic": "https://api.anthropic.com/v1/messages",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent",
    "ollama": "http://127.0.0.1:11434/api/chat",
}


def openai(reason="stop", **message):
    choice = {"message": {"content": TEXT, **message}, "finish_reason": reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 5}}


def anthropic(reason="end_turn"):
    content = [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": TEXT}]
    usage = {"input_tokens": 4, "cache_read_input_tokens": 3, "output_tokens": 5}
    return {"content": content, "stop_reason": reason, "usage": usage}


def gemini(reason="STOP"):
    parts = [{"text": '{"city": "a first thought"}', "thought": True}, {"text": TEXT[:5]}, {"text": TEXT[5:]}]
    usage = {"promptTokenCount": 7, "candidatesTokenCount": 2, "thoughtsTokenCount": 3}
    return {"candidates": [{"content": {"parts": parts}, "finishReason": reason}], "usageMetadata": usage}


def ollama(reason="stop"):
    return {"message": {"content": TEXT}, "done_reason": reason, "prompt_eval_count": 7, "eval_count": 5}


BODIES = {"openai": openai, "anthropic": anthropic, "gemini": gemini, "ollama": ollama}


@pytest.fixture
def ask(respx_mock):
    async def ask(provider, body=None, request=None, url=None, **settings):
        route = respx_mock.post(url or URLS[provider]).respond(json=body or BODIES[provider]())
        async with httpx.AsyncClient() as client:
            run = run_with(client, None, request, model=f"{provider}:m", **KEYS | settings)
            assert (await run.writer.write(PROMPT)).value == {"city": "Tromsø"}
        return route.calls.last.request.headers, json.loads(route.calls.last.request.content)

    return ask


async def test_openai_request(ask):
    headers, body = await ask("openai")
    assert headers["authorization"] == "Bearer key-of-openai"
    assert body == {
        "model": "m",
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Where?"}],
        "max_completion_tokens": 4096,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": CLOSED},
        },
    }


async def test_a_compatible_server_needs_no_key_and_is_shown_the_schema(ask):
    base = "http://models.test/v1/"
    headers, body = await ask(
        "openai", url=f"{base}chat/completions", openai_base_url=base, openai_api_key=None
    )
    assert "authorization" not in headers
    assert body["max_tokens"] == 4096
    assert '"city"' in body["messages"][0]["content"]


async def test_anthropic_request(ask):
    headers, body = await ask("anthropic")
    assert (headers["x-api-key"], headers["anthropic-version"]) == ("key-of-claude", "2023-06-01")
    assert body == {
        "model": "m",
        "system": "Be brief.",
        "messages": [{"role": "user", "content": "Where?"}],
        "max_tokens": 4096,
        "output_config": {"format": {"type": "json_schema", "schema": CLOSED}},
    }


async def test_gemini_request(ask):
    headers, body = await ask("gemini")
    assert headers["x-goog-api-key"] == "key-of-gemini"
    assert body == {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": [{"role": "user", "parts": [{"text": "Where?"}]}],
        "generationConfig": {
            "maxOutputTokens": 4096,
            "responseMimeType": "application/json",
            "responseJsonSchema": CLOSED,
        },
    }


async def test_ollama_is_given_a_window_and_may_not_cut_the_prompt(ask):
    _, body = await ask("ollama", request=JobRequest(max_output_tokens=9000))
    assert body["options"] == {"num_ctx": 16384, "num_predict": 9000}
    assert (body["format"], body["truncate"], body["shift"], body["stream"]) == (CLOSED, False, False, False)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("gpu.test", "http://gpu.test:11434"),
        ("gpu.test:80", "http://gpu.test"),
        (":9000", "http://127.0.0.1:9000"),
        ("[::1]", "http://[::1]:11434"),
        ("https://gpu.test/ollama/", "https://gpu.test/ollama"),
    ],
)
async def test_ollama_host_is_read_as_ollama_reads_it(ask, respx_mock, host, url):
    await ask("ollama", url=f"{url}/api/chat", ollama_host=host)
    assert respx_mock.calls.last.request.url == f"{url}/api/chat"


@pytest.mark.parametrize("provider", BODIES)
async def test_a_temperature_of_zero_is_sent(ask, provider):
    _, body = await ask(provider, request=JobRequest(temperature=0))
    assert '"temperature": 0.0' in json.dumps(body)


async def reply_to(respx_mock, provider, body):
    respx_mock.post(URLS[provider]).respond(json=body)
    models = []
    async with httpx.AsyncClient() as client:
        settings = Settings(model=f"{provider}:m", **KEYS)
        open_writers(settings, JobRequest(), client, print, print, wrap=models.append)
        return await models[0].complete(PROMPT)


async def test_content_may_be_a_list_of_parts(ask):
    await ask(
        "openai", openai(content=[{"type": "thinking", "thinking": []}, {"type": "text", "text": TEXT}])
    )


async def test_a_stop_reason_is_always_text(respx_mock):
    reply = await reply_to(respx_mock, "openai", openai(7))
    assert (reply.stop_reason, reply.outcome) == ("7", "unknown")


@pytest.mark.parametrize(
    ("provider", "counts"),
    [
        ("openai", {"usage": {"prompt_tokens": 10**30, "completion_tokens": -1}}),
        ("gemini", {"usageMetadata": {"promptTokenCount": None, "thoughtsTokenCount": None}}),
        ("ollama", {"prompt_eval_count": None, "eval_count": None}),
    ],
)
async def test_an_odd_count_does_not_cost_the_reply(respx_mock, provider, counts):
    reply = await reply_to(respx_mock, provider, BODIES[provider]() | counts)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == (TEXT, 0, 0)


@pytest.mark.parametrize("provider", BODIES)
async def test_tokens_are_counted(respx_mock, provider):
    reply = await reply_to(respx_mock, provider, BODIES[provider]())
    assert (reply.model, reply.text, reply.input_tokens, reply.output_tokens) == (f"{provider}:m", TEXT, 7, 5)


@pytest.mark.parametrize(
    ("provider", "body", "error"),
    [
        ("openai", openai("length"), CutOffReply),
        ("openai", openai("content_filter"), FilteredReply),
        ("openai", openai(refusal="No."), RefusedReply),
        ("openai", openai(None), ModelError),
        ("anthropic", anthropic("max_tokens"), CutOffReply),
        ("anthropic", anthropic("model_context_window_exceeded"), CutOffReply),
        ("anthropic", anthropic("refusal"), RefusedReply),
        ("anthropic", anthropic("pause_turn"), ModelError),
        ("gemini", {"candidates": [{"content": {}, "finishReason": "MAX_TOKENS"}]}, CutOffReply),
        ("gemini", gemini("RECITATION"), FilteredReply),
        ("gemini", {"promptFeedback": {"blockReason": "OTHER"}}, FilteredReply),
        ("gemini", gemini("OTHER"), ModelError),
        ("ollama", ollama("length"), CutOffReply),
        ("ollama", ollama(None), ModelError),
    ],
)
async def test_only_a_known_good_stop_reason_gives_a_result(ask, provider, body, error):
    with pytest.raises(ModelError) as raised:
        await ask(provider, body)
    assert raised.value.code == error.code
