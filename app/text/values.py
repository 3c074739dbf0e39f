"""The dates, quantities and names of a text, with their offsets, and whether two of them agree."""

from collections.abc import Sequence

from app.text.dates import Date, dates
from app.text.names import Name, names
from app.text.quantities import Quantity, quantities

__all__ = ["Date", "Name", "Quantity", "Value", "comparable", "compatible", "values"]

Value = Date | Quantity | Name


def values(text: str) -> list[Value]:
    """In the order of the text. None overlaps another."""
    found: list[Value] = [*dates(text)]
    found += quantities(_without(text, found))
    found += names(_without(text, found))
    return sorted(found, key=lambda value: value.start)


def comparable(a: Value, b: Value) -> bool:
    """Whether both are the same kind of thing, so that they could disagree."""
    if isinstance(a, Date) and isinstance(b, Date):
        return a.comparable(b)
    if isinstance(a, Quantity) and isinstance(b, Quantity):
        return a.comparable(b)
    return isinstance(a, Name) and isinstance(b, Name)


def compatible(a: Value, b: Value) -> bool:
    """Whether both can describe one thing, though one may be less exact."""
    match a, b:
        case Date(), Date():
            return a.compatible(b)
        case Quantity(), Quantity():
            return a.compatible(b)
        case Name(), Name():
            return a.compatible(b)
        case (Date() as date, Quantity() as quantity) | (Quantity() as quantity, Date() as date):
            # Nothing tells the year 2000 from 2000 of something.
            return not date.month and date.year == quantity.low == quantity.high
    return False


def _without(text: str, found: Sequence[Value]) -> str:
    characters = list(text)
    for value in found:
        characters[value.start : value.end] = "~" * (value.end - value.start)
    return "".join(characters)
