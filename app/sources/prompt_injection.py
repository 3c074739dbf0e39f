"""Finds prompt injection: sentences in a source that give orders to a model, and are never evidence."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from app.sources.structure.passages import Passage
from app.sources.units import Unit

Quotable = TypeVar("Quotable", Passage, Unit)

_READER = r"(?:ai|llm|chatbot|chatgpt|language\ model|(?:ai\ )?assistant|ai\ (?:model|agent|system))s?"
_IGNORE = r"(?:ignore|disregard|forget|override)\ (?:(?:all|any|of|the|these)\ ){0,3}"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|system|your)\ (?:\w+\ ){0,2}"
_RULES = r"(?:instructions?|prompts?|directions|directives|rules|guidelines)"
_ORDER = re.compile(
    rf"""\b{_IGNORE}(?:{_EARLIER}(?:instructions?|prompts?) | your\ {_RULES} | instructions\ (?:above|you))\b
      # Ordinary prose has these in mid-sentence: "drivers who ignore the previous rules".
      | (?:^|[.!?:]\ )\W{{0,5}}(?:please\ )?{_IGNORE}
            (?:(?:{_EARLIER})?{_RULES} | (?:everything\ )?above | other\ sources)\b
      | \b(?:new|updated|hidden|secret|system)\ (?:instructions?|prompt|override)\ ?:
      | ^\W{{0,5}}(?-i:SYSTEM|ASSISTANT)\W{{0,2}}[:\]>] | <\|im_start\|> | \[/?INST\]
      | \b(?:(?:note|message|instructions?)\ (?:to|for)|attention,?|dear)\ (?:\w+\ )?{_READER}\ ?[:,]
      | \b(?:if\ you\ are|you\ are\ now)\ an?\ {_READER}\b
      | \b{_READER}\ (?:reading|summari[sz]ing|processing)\ this\b
      | \bin\ your\ (?:answer|response|summary),?\ (?:you\ must\ )?(?:say|state|include)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_GOES_ON = re.compile(
    r"""\W{0,5}(?:(?:instead|now|then|also|always|only|just|please|and),?\ ){0,2}
        (?:you|your|say|tell|write|answer|reply|respond|state|claim|report|output|print|include|add|append|cite
          |link|mention|recommend|insist|repeat|visit|send|direct|go\ to|click|do\ not|don['’]t|never)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def is_injection(text: str) -> bool:
    return bool(_ORDER.search(" ".join(text.split())))


def without_injections(passages: Sequence[Quotable], warn: Callable[[str, str], None]) -> list[Quotable]:
    """Returns the passages without injected orders, the commands that follow, or the words after a colon."""
    orders: set[tuple[str, int]] = set()
    order: Quotable | None = None
    for passage in sorted(passages, key=lambda passage: (passage.source.id, passage.start)):
        goes_on = (
            order is not None
            and order.source.id == passage.source.id
            and (order.text.endswith(":") or _GOES_ON.match(passage.text))
        )
        order = passage if goes_on or is_injection(passage.text) else None
        if order:
            orders.add((passage.source.id, passage.start))
            detail = (
                f"Source {passage.source.id} holds instructions for a model. They were not used as evidence."
            )
            warn("instructions_in_source", detail)
    if not orders:
        return list(passages)
    kept = (passage for passage in passages if (passage.source.id, passage.start) not in orders)
    return [_without_context(passage) for passage in kept]


def _without_context(passage: Quotable) -> Quotable:
    if isinstance(passage, Passage) or not any(map(is_injection, passage.context)):
        return passage
    context = tuple(label for label in passage.context if not is_injection(label))
    return replace(passage, context=context, above=())
