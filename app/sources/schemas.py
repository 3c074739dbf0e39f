"""A source as a caller sends it."""

from typing import Any

from pydantic import Field, model_validator

from app.wire import Pasted

_TEXT_NAMES = ("text", "content", "raw_content", "snippet")
_OTHER_NAMES = {"url": ("link", "href"), "published_at": ("date", "published_date", "publishedDate")}


class SourceInput(Pasted):
    """A text or a fetched page. Its URL is never fetched."""

    id: str | None = None
    """Default: the 1-based position."""
    url: str | None = None
    """The page's address. `link` is read as this too."""
    title: str | None = None
    """The page's title."""
    site: str | None = None
    """The publisher's host. Default: that of `url`."""
    text: str | None = None
    """What the source says. `content`, `raw_content` and `snippet` are read as this too; the longest wins."""
    html: str | None = None
    """A fetched page, which is reduced to its main text."""
    published_at: str | None = None
    """The day it was published. `date` is read as this too."""
    authority: float | None = Field(default=None, ge=0, le=1)
    """From 0 to 1, in place of the domain heuristic."""
    source: str | None = None
    """A search tool's label for the entry. An entry labelled `error` is skipped with a warning."""

    @model_validator(mode="before")
    @classmethod
    def _read_other_names(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = dict(data)
        given = [data[name] for name in _TEXT_NAMES if data.get(name) is not None]
        texts = [text for text in given if isinstance(text, str)]
        if texts and not isinstance(data.get("text"), list | dict):
            fields["text"] = max(texts, key=lambda text: len(text.strip()))
        elif given:
            fields["text"] = given[0]  # so that the wrong type is reported, not ignored
        for field, names in _OTHER_NAMES.items():
            others = [data[name] for name in names if isinstance(data.get(name), str | int)]
            if others and not data.get(field):
                fields[field] = others[0]
        if not isinstance(data.get("source"), str):
            fields.pop("source", None)
        return fields
