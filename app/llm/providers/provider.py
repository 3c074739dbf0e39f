"""What an adapter is: how one provider is asked, and how its answer is read."""

from typing import Any, NamedTuple, Protocol

import httpx
from pydantic import SecretStr

from app.errors import StartupError
from app.llm.interface import Prompt, Reply
from app.llm.lowering import Dialect


class Call(NamedTuple):
    path: str
    headers: dict[str, str]
    body: dict[str, Any]


class Provider(Protocol):
    """Its constructor takes the settings, and raises StartupError when they cannot work."""

    base_url: str
    key: str | None
    dialect: Dialect

    def call(self, model: str, prompt: Prompt) -> Call: ...

    def reply(self, name: str, body: Any) -> Reply: ...


def read_key(secret: SecretStr | None, variable: str, *, needed: bool) -> str | None:
    key = secret.get_secret_value().strip() if secret else ""
    if needed and not key:
        raise StartupError(f"{variable} is not set.")
    if not (key.isascii() and key.isprintable()):
        raise StartupError(f"{variable} holds a character that no key has.")
    return key or None


def read_url(url: str, variable: str) -> str:
    try:
        parsed = httpx.URL(url.strip())
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise StartupError(f"{variable} must be an address that begins with http:// or https://.")
    return url.strip().rstrip("/")


def without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
