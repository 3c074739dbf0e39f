"""Whether a draft is a program or data that parses. Nothing is run."""

import ast
import json

from app.revisions.outline import Outline


def language_of(outline: Outline) -> str | None:
    """`JSON` or `Python`, if the draft parses as that."""
    if outline.text.lstrip("\ufeff \t\r\n").startswith(("{", "[")) and not syntax_error(outline.text, "JSON"):
        return "JSON"
    return "Python" if outline.is_code and not syntax_error(outline.text, "Python") else None


def syntax_error(text: str, language: str) -> str | None:
    try:
        (json.loads if language == "JSON" else ast.parse)(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return str(getattr(error, "msg", error))
    return None
