"""A source as a caller sends it."""

from pydantic import Field

from app.wire import Pasted


class SourceInput(Pasted):
    """A text or a fetched page. Its URL is never fetched."""

    id: str | None = None
    """Default: the 1-based position."""
    url: str | None = None
    """The page's address."""
    title: str | None = None
    """The page's title."""
    site: str | None = None
    """The publisher's host. Default: that of `url`."""
    text: str | None = None
    """What the source says."""
    html: str | None = None
    """A fetched page, which is reduced to its main text."""
    published_at: str | None = None
    """When it was published."""
    authority: float | None = Field(default=None, ge=0, le=1)
    """From 0 to 1, in place of the domain heuristic."""
