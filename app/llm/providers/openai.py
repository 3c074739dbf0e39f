"""OpenAI's Chat Completions, and any server that copies it."""

from typing import Any

import httpx

from app.llm.interface import Prompt, Reply
from app.llm.lowering import Dialect
from app.llm.providers.provider import Call, read_key, read_url, without_nulls
from app.settings import Settings

_OUTCOMES = {"stop": "complete", "length": "cut_off", "content_filter": "filtered", "refusal": "refused"}


class OpenAI:
    def __init__(self, settings: Settings) -> None:
        self.base_url = read_url(settings.openai_base_url or "https://api.openai.com/v1", "OPENAI_BASE_URL")
        self._hosted = httpx.URL(self.base_url).host.endswith((".openai.com", ".azure.com"))
        self.key = read_key(settings.openai_api_key, "OPENAI_API_KEY", needed=self._hosted)
        self.dialect = Dialect(
            bounds=frozenset({"minimum", "maximum", "minItems", "maxItems"}),
            all_required=True,
            shown_to_model=self._hosted,
        )

    def call(self, model: str, prompt: Prompt) -> Call:
        body: dict[str, Any] = {
            "model": model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.user},
            ],
            # OpenAI's reasoning models refuse the old name, and many copies ignore the new one.
            "max_completion_tokens" if self._hosted else "max_tokens": prompt.max_output_tokens,
            "temperature": prompt.temperature,
        }
        if prompt.schema is not None:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": prompt.schema},
            }
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        return Call("/chat/completions", headers, without_nulls(body))

    def reply(self, name: str, body: Any) -> Reply:
        choice = body["choices"][0]
        message = choice.get("message") or {}
        reason = "refusal" if message.get("refusal") else choice.get("finish_reason")
        usage = body.get("usage") or {}
        return Reply(
            text=message.get("refusal") or _text_of(message.get("content") or ""),
            model=name,
            stop_reason=reason,
            outcome=_OUTCOMES.get(reason, "unknown"),
            input_tokens=usage.get("prompt_tokens") or 0,
            output_tokens=usage.get("completion_tokens") or 0,
        )


def _text_of(content: str | list[Any]) -> str:
    """Some copies send a list of parts, with the model's thoughts among them."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")
