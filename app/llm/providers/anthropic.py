"""Anthropic's Messages API."""

from typing import Any

import httpx

from app.llm.interface import Prompt, Reply
from app.llm.lowering import Dialect
from app.llm.providers.provider import Call, read_key, read_url, without_nulls
from app.settings import Settings

_OUTCOMES = {
    "end_turn": "complete",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "refused",
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Anthropic:
    def __init__(self, settings: Settings) -> None:
        self.base_url = read_url(
            settings.anthropic_base_url or "https://api.anthropic.com", "ANTHROPIC_BASE_URL"
        )
        hosted = httpx.URL(self.base_url).host.endswith(".anthropic.com")
        self.key = read_key(settings.anthropic_api_key, "ANTHROPIC_API_KEY", needed=hosted)
        self.dialect = Dialect(max_optional=24, shown_to_model=hosted)

    def call(self, model: str, prompt: Prompt) -> Call:
        body: dict[str, Any] = {
            "model": model,
            "system": prompt.system,
            "messages": [{"role": "user", "content": prompt.user}],
            "max_tokens": prompt.max_output_tokens,
            "temperature": prompt.temperature,
        }
        if prompt.schema is not None:
            body["output_config"] = {"format": {"type": "json_schema", "schema": prompt.schema}}
        headers = without_nulls({"anthropic-version": "2023-06-01", "x-api-key": self.key})
        return Call("/v1/messages", headers, without_nulls(body))

    def reply(self, name: str, body: Any) -> Reply:
        usage = body.get("usage") or {}
        return Reply(
            text="".join(block["text"] for block in body["content"] or [] if block["type"] == "text"),
            model=name,
            stop_reason=body.get("stop_reason"),
            outcome=_OUTCOMES.get(body.get("stop_reason"), "unknown"),
            input_tokens=sum(usage.get(count) or 0 for count in _INPUT_COUNTS),
            output_tokens=usage.get("output_tokens") or 0,
        )
