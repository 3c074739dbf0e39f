import asyncio
import json

import httpx
import pytest

from app.llm.interface import ModelError, Prompt, Written, stream_from
from harness.scripted import Scripted, events, run_with, streamed

pytestmark = pytest.mark.anyio

PROMPT = Prompt("write", "Be brief.", "Which?")
PIECES = ['{"said": ["On', 'e.", "Tw', 'o\u2028"', "]}"]
FIRST, WHOLE = {"said": ["One."]}, {"said": ["One.", "Two\u2028"]}
KEYS = {f"{name}_api_key": "key" for name in ("openai", "anthropic", "gemini")}


def openai(pause):
    return streamed(*PIECES[:2], pause, *PIECES[2:])


def anthropic(pause):
    message = {"id": "1", "model": "m", "content": [], "usage": {"input_tokens": 100, "output_tokens": 1}}
    deltas = [
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": piece}}
        for piece in PIECES
    ]
    return events(
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *deltas[:2],
        pause,
        *deltas[2:],
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 20}},
        {"type": "message_stop"},
    )


def gemini(pause):
    chunks = [{"candidates": [{"content": {"parts": [{"text": piece}]}}]} for piece in PIECES]
    chunks[-1]["candidates"][0]["finishReason"] = "STOP"
    chunks[-1]["usageMetadata"] = {"promptTokenCount": 100, "candidatesTokenCount": 20}
    return events(*chunks[:2], pause, *chunks[2:])


def ollama(pause):
    async def lines():
        for piece in PIECES:
            yield json.dumps({"message": {"content": piece}}, ensure_ascii=False).encode() + b"\n"
            if piece == PIECES[1]:
                await pause
        end = {"message": {"content": ""}, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 20}
        yield json.dumps(end).encode() + b"\n"

    return httpx.Response(200, content=lines())


@pytest.mark.parametrize("provider", [openai, anthropic, gemini, ollama])
async def test_text_is_told_before_the_reply_has_ended(provider):
    texts, models, heard = [], [], asyncio.Event()

    def on_text(text):
        texts.append(text)
        if "One." in text:
            heard.set()

    transport = httpx.MockTransport(lambda request: provider(asyncio.wait_for(heard.wait(), 30)))
    async with httpx.AsyncClient(transport=transport) as client:
        run_with(client, None, wrap=models.append, model=f"{provider.__name__}:m", model_attempts=1, **KEYS)
        reply = await models[0].stream(PROMPT, on_text)
    assert (reply.text, reply.outcome) == ("".join(PIECES), "complete")
    assert (reply.input_tokens, reply.output_tokens, texts[-1]) == (100, 20, reply.text)


async def told(replies, **settings):
    values = []
    written = await stream_from(Scripted(replies).run(None, **settings).writer, PROMPT, values.append)
    assert written.value == WHOLE
    return values


@pytest.mark.parametrize("preamble", ["", "```json\n", '<think>{"said": ["No."]}</think>'])
async def test_a_writer_tells_each_new_value_and_no_half_string(preamble):
    assert await told([streamed(*preamble, *PIECES)]) == [{"said": []}, FIRST, WHOLE]


@pytest.mark.parametrize(
    "broken",
    [
        lambda piece: streamed(piece, httpx.ReadError("reset")),
        lambda piece: streamed(piece, {"error": {"message": "Overloaded", "code": 503}}),
        lambda piece: streamed(piece, finish_reason="length"),
        lambda piece: streamed(piece, finish_reason="content_filter"),
        lambda piece: streamed(piece, finish_reason=None),
    ],
    ids=["connection lost", "error in the stream", "cut off", "filtered", "no end"],
)
async def test_what_a_failed_reply_told_is_withdrawn(broken):
    values = await told([broken('{"said": ["Wrong.", '), streamed(*PIECES)], fallback_models=["openai:b"])
    assert values == [{"said": ["Wrong."]}, None, {"said": []}, FIRST, WHOLE]


async def test_a_stream_that_breaks_off_is_no_result():
    values = []
    writer = Scripted(lambda asked: streamed(*PIECES, httpx.ReadError("reset"))).run(None).writer
    with pytest.raises(ModelError) as raised:
        await writer.stream(PROMPT, values.append)
    assert (raised.value.code, values[-1]) == ("model_unreachable", None)


async def test_a_server_that_ignores_streaming_is_asked_once():
    assert await told([WHOLE]) == [WHOLE]


async def test_a_server_that_refuses_to_stream_is_asked_without():
    refusal = httpx.Response(400, json={"error": {"message": "You must be verified to stream this model."}})
    assert await told(lambda asked: refusal if asked.body["stream"] else WHOLE) == [WHOLE]


async def test_a_writer_need_not_stream():
    class Plain:
        async def write(self, prompt, shape=None, *, more_room=True):
            return Written(WHOLE, "plain")

    assert (await stream_from(Plain(), PROMPT, pytest.fail)).value == WHOLE
