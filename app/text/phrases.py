"""Small phrases for descriptions, reasons and warnings."""

from collections.abc import Sequence


def shortened(text: str, length: int = 80) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[:length].rsplit(" ", 1)[0] + " …"


def quoted(text: str, length: int = 80) -> str:
    return f"“{shortened(text, length)}”"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def section_name(section: str | None) -> str:
    return quoted(section, 60) if section else "the draft"
