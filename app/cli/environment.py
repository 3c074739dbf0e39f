"""Reads the settings, and says which variable is wrong without showing its value."""

import re

from pydantic import ValidationError
from pydantic_settings import SettingsError

from app.cli.exits import Exit, Stop
from app.settings import Settings


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        lines = [
            _variable(fault["loc"]) + fault["msg"].removeprefix("Value error, ") for fault in error.errors()
        ]
        raise Stop(Exit.CANNOT_RUN, *lines) from None
    except SettingsError as error:
        field = tuple(re.findall(r'field "(\w+)"', str(error)))
        raise Stop(Exit.CANNOT_RUN, _variable(field) + "Input should be JSON") from None


def _variable(place: tuple[str | int, ...]) -> str:
    # Only the first step: a deeper one can be a key that was put where a tenant's name belongs.
    if not place:
        return ""
    name = str(place[0])
    return f"{name}: " if name.isupper() else f"SYNTHESIS_{name.upper()}: "
