"""Whether a claim's date or quantity is among those of a source."""

from collections.abc import Sequence

from app.text.values import Date, Quantity, compatible

Figure = Date | Quantity


def is_stated(figure: Figure, stated: Sequence[Figure]) -> bool:
    """A source may be more exact than the claim, never less."""
    if isinstance(figure, Quantity):
        known = [end for other in stated for end in _as_quantities(other)]
        return all(any(end.admits(other) for other in known) for end in figure.ends())
    # An article gives its year once, at the top, and after that only days.
    fitting = [other for other in stated if isinstance(other, Date) and other.compatible(figure)]
    year = any(other.year and other.years <= figure.years for other in fitting) or (
        bool(figure.month)
        and any(isinstance(other, Date) and other.year == figure.year for other in stated)
        and any(not other.year for other in fitting)
    )
    day = any(other.month and (other.day or not figure.day) for other in fitting)
    counted = any(isinstance(other, Quantity) and compatible(figure, other) for other in stated)
    return counted or ((year or not figure.year) and (day or not figure.month))


def conflict(ours: Figure, theirs: Figure) -> bool:
    """Whether both measure the same kind of thing, and cannot both be right of it."""
    if isinstance(ours, Date) and isinstance(theirs, Date):
        return ours.comparable(theirs) and not ours.compatible(theirs)
    if isinstance(ours, Quantity) and isinstance(theirs, Quantity):
        alike = bool(ours.unit) == bool(theirs.unit) and (
            ours.counted == theirs.counted or not (ours.counted and theirs.counted)
        )
        return (
            alike and ours.comparable(theirs) and not is_stated(ours, [theirs]) and not _bounds(ours, theirs)
        )
    return False


def _bounds(ours: Quantity, theirs: Quantity) -> bool:
    """Whether one leaves room for the other, as "over 30" does for 300."""
    if (ours.low < ours.high and theirs.low < theirs.high) or ours.hedge == theirs.hedge == "under":
        return False
    return ours.compatible(theirs) or any(
        (a.hedge == "over" and b.base > a.base) or (a.hedge == "under" and b.base < a.base)
        for a, b in ((ours, theirs), (theirs, ours))
    )


def _as_quantities(figure: Figure) -> list[Quantity]:
    if isinstance(figure, Quantity):
        return figure.ends()
    return [Quantity(figure.start, figure.end, figure.year, figure.year)] if figure.year else []
