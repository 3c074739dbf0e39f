import httpx
import pytest

from app.llm.interface import Prompt, Turn
from app.llm.setup import open_model
from app.settings import Settings
from harness.ollama import ollama_server  # noqa: F401

pytestmark = [pytest.mark.anyio, pytest.mark.ollama]


@pytest.mark.parametrize("provider", ["ollama", "openai", "anthropic"])
async def test_a_real_model_streams_and_reads_its_history(ollama_server, provider):  # noqa: F811
    history = (Turn("user", "My dog is called Biscuit."), Turn("assistant", "That is a nice name."))
    prompt = Prompt("write", "Be brief.", "What is my dog called?", None, 24, 0, history)
    settings, texts = Settings(**ollama_server.settings(provider)), []
    async with httpx.AsyncClient() as client:
        reply = await open_model(settings, settings.model, client).stream(prompt, texts.append)
    assert "Biscuit" in reply.text
    assert len(set(texts)) > 3
    assert all(reply.text.startswith(text) for text in texts)
    assert min(reply.input_tokens, reply.output_tokens) > 0
