"""Ollama's own chat route, the only one on which its context window can be set."""

from typing import Any

import httpx

from app.llm.interface import Prompt, Reply
from app.llm.lowering import Dialect
from app.llm.prompting import estimate_tokens
from app.llm.providers.provider import Call, read_url, without_nulls
from app.settings import Settings

_OUTCOMES = {"stop": "complete", "length": "cut_off"}
_SMALLEST_WINDOW = 8_192


class Ollama:
    def __init__(self, settings: Settings) -> None:
        self.base_url = _address((settings.ollama_host or "127.0.0.1").strip())
        self.key: str | None = None
        self.dialect = Dialect(
            bounds=frozenset({"minItems", "maxItems", "minLength"}), open_values=True, shown_to_model=False
        )

    def call(self, model: str, prompt: Prompt) -> Call:
        needed = estimate_tokens(prompt.system + prompt.user) + (prompt.max_output_tokens or 0)
        options = {
            # A new size reloads the model, so there are few sizes.
            "num_ctx": max(_SMALLEST_WINDOW, 2 ** needed.bit_length()),
            "num_predict": prompt.max_output_tokens,
            "temperature": prompt.temperature,
        }
        body = {
            "model": model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.user},
            ],
            "format": prompt.schema,
            "stream": False,
            # Otherwise it drops what does not fit, and still answers 200.
            "truncate": False,
            "shift": False,
            "options": without_nulls(options),
        }
        return Call("/api/chat", {}, without_nulls(body))

    def reply(self, name: str, body: Any) -> Reply:
        return Reply(
            text=body["message"]["content"],
            model=name,
            stop_reason=body.get("done_reason"),
            outcome=_OUTCOMES.get(body.get("done_reason"), "unknown"),
            input_tokens=body.get("prompt_eval_count", 0),
            output_tokens=body.get("eval_count", 0),
        )


def _address(host: str) -> str:
    """As Ollama reads OLLAMA_HOST: without a scheme it means http, and then port 11434 by default."""
    if "://" in host:
        return read_url(host, "OLLAMA_HOST")
    url = read_url(f"http://127.0.0.1{host}" if host.startswith(":") else f"http://{host}", "OLLAMA_HOST")
    has_port = ":" in host.partition("/")[0].rpartition("]")[2]
    return url if has_port else str(httpx.URL(url).copy_with(port=11434))
