"""Postgres stores neither a NUL nor a lone surrogate. Callers may not send them, but a model can."""

import re

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def replace_unstorable(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)
