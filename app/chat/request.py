"""Reads a chat completion request as a request for an answer."""

import json
from typing import Annotated, Any, Literal

from pydantic import Field

from app.errors import InvalidRequest
from app.jobs.intake import parse
from app.sources.search.response import read_response
from app.wire import AnySpelling, Pasted, json_pointer

DEFAULT_MODEL = "synthesis"

# These mean the same in a request for an answer.
_PASSED_ON = (
    "temperature",
    "metadata",
    "sources",
    "search_responses",
    "previous_answer_id",
    "unsupported",
    "as_of",
    "max_context_tokens",
)
# Hints about sampling, caching and billing. A reply that ignores them is still the one that was asked for.
_HARMLESS = (
    "frequency_penalty",
    "parallel_tool_calls",
    "prediction",
    "presence_penalty",
    "prompt_cache_key",
    "prompt_cache_retention",
    "reasoning_effort",
    "safety_identifier",
    "seed",
    "store",
    "top_p",
    "user",
    "verbosity",
)
# The values that ask for nothing, and why no other can be honoured.
_ONLY: dict[str, tuple[tuple[Any, ...], str]] = {
    "n": ((1,), "there is one answer to a request"),
    "stop": (([], ""), "a checked sentence is never cut"),
    "logprobs": ((False,), "an answer has no token probabilities"),
    "top_logprobs": ((0,), "an answer has no token probabilities"),
    "logit_bias": (({},), "an answer has no token probabilities"),
    "response_format": (({"type": "text"},), "an answer is text"),
    "modalities": ((["text"],), "an answer is text"),
    "audio": ((), "an answer is text"),
    "tools": (([],), "no tool is called; send its result as a `tool` message"),
    "tool_choice": (("none", "auto"), "no tool is called"),
    "functions": (([],), "no function is called"),
    "function_call": (("none", "auto"), "no function is called"),
    "web_search_options": ((), "nothing is searched; send the results as `search_responses`"),
}


class _ContentPart(Pasted):
    type: str
    text: str = ""


class _Message(Pasted):
    role: Annotated[Literal["system", "developer", "user", "assistant", "tool", "function"], AnySpelling]
    content: str | list[_ContentPart] = ""

    @property
    def text(self) -> str:
        return self.content if isinstance(self.content, str) else "\n".join(one.text for one in self.content)

    @property
    def is_result(self) -> bool:
        return self.role in ("tool", "function")


class _StreamOptions(Pasted):
    include_usage: bool = False


class ChatRequest(Pasted):
    messages: list[_Message]
    model: str = DEFAULT_MODEL
    stream: bool = False
    stream_options: _StreamOptions = Field(default_factory=_StreamOptions)
    max_tokens: int | None = Field(default=None, ge=1)
    max_completion_tokens: int | None = Field(default=None, ge=1)
    service_tier: str = "auto"


def read_chat(body: Any) -> tuple[ChatRequest, dict[str, Any]]:
    """The request, and the body of the answer's job. Raises InvalidRequest for what cannot be honoured."""
    chat = parse(ChatRequest, body)
    given = {name: value for name, value in body.items() if value is not None}
    results = [message.text for message in chat.messages if message.is_result]
    if results or given.get("tool_choice") == "none":
        given.pop("tools", None)  # an agent sends them with every turn, also with the one that answers
    _refuse_parameters(given)
    _refuse_parts(chat.messages)
    last = max((place for place, one in enumerate(chat.messages) if one.role == "user"), default=None)
    if last is None or not chat.messages[last].text.strip():
        raise InvalidRequest("The last `user` message must hold the question.", pointer="/messages")
    fields = {
        "query": chat.messages[last].text,
        "history": [
            {"role": "system" if one.role == "developer" else one.role, "content": one.text}
            for one in chat.messages[:last]
            if one.text and not one.is_result
        ],
        "model": None if chat.model.strip().lower() == DEFAULT_MODEL else chat.model,
        "max_output_tokens": chat.max_completion_tokens or chat.max_tokens,
        "service_tier": "batch" if chat.service_tier in ("flex", "batch") else None,
    }
    fields |= {name: given[name] for name in _PASSED_ON if name in given}
    if not (fields.get("sources") or fields.get("search_responses")):
        fields |= _evidence(results)
    return chat, {name: value for name, value in fields.items() if value is not None}


def _refuse_parameters(given: dict[str, Any]) -> None:
    for name, value in given.items():
        if name in _ONLY and value not in _ONLY[name][0]:
            detail = f"`{name}` cannot be honoured: {_ONLY[name][1]}."
            raise InvalidRequest(detail, code="unsupported_parameter", pointer=json_pointer(name))
        if name not in (*ChatRequest.model_fields, *_PASSED_ON, *_HARMLESS, *_ONLY):
            detail = f"`{name[:100]}` is not a known parameter."
            raise InvalidRequest(detail, code="unknown_parameter", pointer=json_pointer(name[:100]))


def _refuse_parts(messages: list[_Message]) -> None:
    for place, message in enumerate(messages):
        for part in () if isinstance(message.content, str) else message.content:
            if part.type not in ("text", "refusal"):
                detail = f"Message {place} has a part of type `{part.type[:100]}`, and only text is read."
                raise InvalidRequest(detail, code="unsupported_content", pointer="/messages")


def _evidence(results: list[str]) -> dict[str, list[Any]]:
    """Each tool's result as a search response, as a list of pages, or else as one source."""
    sources, responses = [], []
    for text in filter(str.strip, results):
        try:
            value = json.loads(text, parse_constant=str)
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, list) and value and all(map(_is_page, value)):
            sources += [{name: each for name, each in page.items() if name != "id"} for page in value]
        elif _is_search_response(value):
            responses.append(value)
        else:
            sources.append({"text": text})
    return {"sources": sources, "search_responses": responses}


def _is_page(value: Any) -> bool:
    """A search hit or a retrieved document. A record of other data would lose its fields as one."""
    if not isinstance(value, dict):
        return False
    has_text = any(isinstance(value.get(name), str) for name in ("text", "content", "snippet"))
    return "page_content" in value or (has_text and not value.keys().isdisjoint(("url", "link", "href")))


def _is_search_response(value: Any) -> bool:
    try:
        return any(hit.source.text for hit in read_response(value, "/messages").hits)
    except InvalidRequest:
        return False
