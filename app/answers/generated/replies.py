"""What the model is asked to return, and how leniently that is read."""

from typing import Any

from pydantic import Field, field_validator

from app.wire import Pasted

MOST_QUERIES = 5

_TEXT = {"type": "string"}
_CITED = {"text": _TEXT, "keys": {"type": "array", "items": _TEXT, "maxItems": 5}, "quote": _TEXT}


class WrittenClaim(Pasted):
    text: str
    keys: list[str] = Field(default_factory=list)
    quote: str = ""
    dispute: str = ""
    new_paragraph: bool = False

    @field_validator("keys", mode="before")
    @classmethod
    def _one_key(cls, keys: Any) -> Any:
        return keys if isinstance(keys, list) else [keys]


class WrittenAnswer(Pasted):
    claims: list[WrittenClaim]
    related_queries: list[str] = Field(default_factory=list)


class Correction(WrittenClaim):
    number: int
    text: str = ""


class Corrections(Pasted):
    claims: list[Correction]


def answer_schema(most_claims: int) -> dict[str, Any]:
    claim = _record(_CITED, dispute=_TEXT, new_paragraph={"type": "boolean"})
    return _record({"claims": _list(claim, most_claims), "related_queries": _list(_TEXT, MOST_QUERIES)})


def corrections_schema(count: int) -> dict[str, Any]:
    return _record({"claims": _list(_record({"number": {"type": "integer"}} | _CITED), count)})


def _record(required: dict[str, Any], **optional: Any) -> dict[str, Any]:
    return {"type": "object", "properties": required | optional, "required": list(required)}


def _list(item: dict[str, Any], most: int) -> dict[str, Any]:
    return {"type": "array", "items": item, "maxItems": most}
