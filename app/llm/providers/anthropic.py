"""Anthropic's Messages API."""

from typing import Any

import httpx2
from anthropic import AsyncAnthropic
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from app.llm.providers import CallOptions
from app.llm.providers.endpoint import open_endpoint, read_key, read_url
from app.llm.providers.hosted import PLACEHOLDER_KEY, PROFILE, Hosted, counts_in
from app.llm.schema_transformer import Dialect
from app.settings import Settings

_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class Anthropic(Hosted):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        url = read_url(settings.anthropic_base_url or "https://api.anthropic.com", "ANTHROPIC_BASE_URL")
        official = url.host.endswith(".anthropic.com")
        key = read_key(settings.anthropic_api_key, "ANTHROPIC_API_KEY", needed=official)
        self.endpoint = open_endpoint(settings, "anthropic", url, key, {"x-api-key": f"{key}"})
        self.dialect = Dialect(max_optional=24, shown_to_model=official, short_last=True)

    def model(self, name: str, http: httpx2.AsyncClient, options: CallOptions) -> AnthropicModel:
        client = AsyncAnthropic(
            api_key=PLACEHOLDER_KEY,
            base_url=self.endpoint.base_url,
            http_client=http,
            max_retries=0,
            timeout=None,
            # The SDK's own version takes no `temperature`, and compatible servers do not know it.
            default_headers={"anthropic-version": "2023-06-01"},
        )
        return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=client), profile=PROFILE)

    def filled_in(self, body: dict[str, Any]) -> dict[str, Any]:
        return body | {
            "model": str(body.get("model") or ""),
            "content": [block for block in body["content"] or [] if block["type"] == "text"],
            "usage": counts_in(body.get("usage"), *_COUNTS),
        }
