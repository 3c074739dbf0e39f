"""The Gemini API's generateContent."""

from typing import Any
from urllib.parse import quote

import httpx

from app.llm.interface import Prompt, Reply
from app.llm.lowering import Dialect
from app.llm.providers.provider import Call, read_key, read_url, without_nulls
from app.settings import Settings

_FILTERS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "LANGUAGE")
_OUTCOMES = {"STOP": "complete", "MAX_TOKENS": "cut_off"} | dict.fromkeys(_FILTERS, "filtered")
_OUTPUT_COUNTS = ("candidatesTokenCount", "thoughtsTokenCount")


class Gemini:
    def __init__(self, settings: Settings) -> None:
        url = settings.gemini_base_url or "https://generativelanguage.googleapis.com"
        self.base_url = read_url(url, "GOOGLE_GEMINI_BASE_URL")
        hosted = httpx.URL(self.base_url).host.endswith(".googleapis.com")
        self.key = read_key(settings.gemini_api_key, "GEMINI_API_KEY", needed=hosted)
        self.dialect = Dialect(bounds=frozenset({"minimum", "maximum", "minItems", "maxItems"}))

    def call(self, model: str, prompt: Prompt) -> Call:
        options: dict[str, Any] = {
            "maxOutputTokens": prompt.max_output_tokens,
            "temperature": prompt.temperature,
        }
        if prompt.schema is not None:
            options |= {"responseMimeType": "application/json", "responseJsonSchema": prompt.schema}
        body = {
            "systemInstruction": {"parts": [{"text": prompt.system}]},
            "contents": [{"role": "user", "parts": [{"text": prompt.user}]}],
            "generationConfig": without_nulls(options),
        }
        path = f"/v1beta/models/{quote(model.removeprefix('models/'))}:generateContent"
        return Call(path, without_nulls({"x-goog-api-key": self.key}), body)

    def reply(self, name: str, body: Any) -> Reply:
        blocked = (body.get("promptFeedback") or {}).get("blockReason")
        candidate = {} if blocked else body["candidates"][0]
        parts = (candidate.get("content") or {}).get("parts") or []
        reason = blocked or candidate.get("finishReason")
        usage = body.get("usageMetadata") or {}
        return Reply(
            text="".join(part.get("text", "") for part in parts if not part.get("thought")),
            model=name,
            stop_reason=reason,
            outcome="filtered" if blocked else _OUTCOMES.get(reason or "", "unknown"),
            input_tokens=usage.get("promptTokenCount", 0),
            output_tokens=sum(usage.get(count) or 0 for count in _OUTPUT_COUNTS),
        )
