"""What every pipeline needs to build a prompt. It is deterministic, so a replayed job asks the same."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined

from app.llm.interface import Prompt

Item = TypeVar("Item")

_PLAIN_LETTERS = re.compile(r"[A-Za-z ]+")
_SCHEMA_REQUEST = "\n\nReply with one JSON value and nothing else. It must follow this JSON Schema:\n"


def estimate_tokens(text: str) -> int:
    """Errs on the high side: every provider has its own tokenizer, and a prompt that is too long fails."""
    others = _PLAIN_LETTERS.sub("", text)
    # Digits, punctuation and other scripts take about a token each, and an emoji several.
    return math.ceil(
        (len(text) - len(others)) / 4 + max(len(others), len(others.encode(errors="replace")) / 2)
    )


def prompt_tokens(prompt: Prompt) -> int:
    """The schema counts too, since the writer may have to put it into the text."""
    texts = (system_with_schema(prompt), *(turn.content for turn in prompt.history), prompt.user)
    return sum(map(estimate_tokens, texts))


def system_with_schema(prompt: Prompt) -> str:
    if prompt.schema is None:
        return prompt.system
    return (
        prompt.system + _SCHEMA_REQUEST + json.dumps(prompt.schema, ensure_ascii=False, separators=(",", ":"))
    )


def fit(ranked: Iterable[Item], budget: int, text_of: Callable[[Item], str]) -> tuple[list[Item], list[Item]]:
    """Splits items, given the most relevant first, into those that fit `budget` tokens and those left out."""
    kept: list[Item] = []
    left_out: list[Item] = []
    for item in ranked:
        cost = estimate_tokens(text_of(item)) + 1
        if cost <= budget:
            kept.append(item)
            budget -= cost
        else:
            left_out.append(item)
    return kept, left_out


def fenced(text: str, name: str) -> str:
    """Sets a caller's text apart, unchanged, between tags whose name does not occur in it."""
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    folded = text.casefold()
    tags = (f"{name}-{digest[:length]}" for length in range(4, len(digest) + 1))
    tag = next(tag for tag in tags if tag.casefold() not in folded)
    return f"<{tag}>\n{text}\n</{tag}>"


def render_prompt(package: str, template: str, /, **values: Any) -> str:
    """Fills a Jinja template from the package's prompts/ folder. It has `fenced` as a filter."""
    return _templates(package).get_template(template).render(values).strip()


@cache
def _templates(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package, "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["fenced"] = fenced
    return environment
