"""How a language writes numbers and months, from Unicode's locale data."""

from functools import cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError


class Notation(NamedTuple):
    decimal_mark: str = "."
    groups_by_space: bool = False
    scales: dict[str, float] = {}  # noqa: RUF012  # such as "mio." and "万", in lower case
    months: dict[str, int] = {}  # noqa: RUF012


@cache
def notation_of(language: str) -> Notation:
    """Empty for English, whose words the patterns hold already."""
    if language == "en":
        return Notation()
    try:
        locale = Locale.parse(language)
    except UnknownLocaleError:
        return Notation()
    scales = {}
    for plurals in locale.compact_decimal_formats.values():
        for magnitudes in plurals.values():
            for magnitude, form in magnitudes.items():
                word = form.pattern.replace("'", "").strip("0 \xa0").replace("\xa0", " ").casefold()
                if word and "0" in form.pattern and not (len(word) == 1 and word.isascii()):
                    scales[word] = int(magnitude) / 10 ** (form.pattern.count("0") - 1)
    months = {
        name.casefold(): number
        for forms in locale.months.values()
        for number, name in forms["wide"].items()
        if not name[0].isdigit()
    }
    mark = locale.number_symbols["latn"]["decimal"]
    return Notation(mark, mark == ",", scales, months)
