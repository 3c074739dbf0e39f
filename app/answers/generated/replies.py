"""What the model is asked to return. Its limits are asked for, but a reply beyond them is still read."""

from typing import Any

from pydantic import Field, field_validator

from app.llm.reply_schema import OPTIONAL
from app.wire import Pasted

MOST_CLAIMS = 12
MOST_KEYS = 5  # so that the judges can read all that a claim cites


class _CitedSentence(Pasted):
    text: str
    keys: list[str] = Field(default_factory=list, json_schema_extra={"maxItems": MOST_KEYS})
    quote: str = ""

    @field_validator("keys", mode="before")
    @classmethod
    def _one_key(cls, keys: Any) -> Any:
        return keys if isinstance(keys, list) else [keys]


class WrittenClaim(_CitedSentence):
    dispute: str = Field(default="", json_schema_extra=OPTIONAL)
    new_paragraph: bool = Field(default=False, json_schema_extra=OPTIONAL)


class WrittenAnswer(Pasted):
    claims: list[WrittenClaim] = Field(json_schema_extra={"maxItems": MOST_CLAIMS})
    related_queries: list[str] = Field(default_factory=list, json_schema_extra={"maxItems": 5})


class Correction(_CitedSentence):
    text: str = ""  # empty withdraws the sentence
    number: int


class Corrections(Pasted):
    claims: list[Correction]
