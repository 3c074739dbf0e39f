"""Days of publication. What could mean two days, or depends on when it was written, is unknown."""

import re
from datetime import UTC, date, datetime

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_FORMS = [
    re.compile(form, re.I | re.A)
    for form in (
        rf"^{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:T|$)",
        rf"\b{_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}",
        rf"\b{_MONTH} {_DAY},? {_YEAR}",
    )
]
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}")
_OTHER_LANGUAGE = re.compile(r"\d\d?\.? (?:de )?[^\W\d]{3,12}\.? (?:de )?\d{4}")
_LANGUAGES = ["de", "es", "fr", "it", "nl", "pl", "pt", "ru", "sv", "tr"]

_SNIPPET_DATE = re.compile(
    r"(?P<date>[A-Z][a-z]{2,8}\.? \d\d?, \d{4}|\d\d?[ -][A-Z][a-z]{2,8}\.?[ -]\d{4}|\d{4}-\d\d-\d\d"
    r"|(?P<relative>\d\d? (?:sec|second|min|minute|hour|day|week|month|year)s? ago))"
    r" ?(?:(?P<ellipsis>\.\.\.|…)|[—–·-]) +(?=\S)"
)
_LONGEST_SNIPPET = 600
_FIRST_YEAR_OF_THE_WEB = 1994


def read_date(text: str) -> date | None:
    if len(text) > 80:
        return None
    text = " ".join(text.split())
    if re.fullmatch(r"1[0-9]{9}(?:[0-9]{3}|\.[0-9]+)?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC).date()
    for form in _FORMS:
        if found := form.search(text):
            month = _MONTHS.get(found["month"].lower()) or int(found["month"])
            return _day(int(found["year"]), month, int(found["day"]))
    if found := _YEAR_LAST.match(text):
        first, second, year = map(int, found.groups())
        readings = {_day(year, first, second), _day(year, second, first)} - {None}
        return readings.pop() if len(readings) == 1 else None
    return _in_another_language(text) if _OTHER_LANGUAGE.fullmatch(text) else None


def without_leading_date(snippet: str) -> tuple[str, date | None]:
    """Search engines put a page's date in front of its snippet."""
    found = _SNIPPET_DATE.match(snippet)
    if found is None:
        return snippet, None
    rest, day = snippet[found.end() :], read_date(found["date"])
    if found["relative"]:
        stamped = "year" not in found["relative"] or bool(found["ellipsis"])
    elif day is None or found["ellipsis"]:
        stamped = day is not None
    else:
        # Before a dash it may instead be an entry of a timeline, or the start of a range.
        one_line = len(rest) <= _LONGEST_SNIPPET and "\n" not in rest
        opens_range = re.match(r"(?:\d\d? )?[A-Z][a-z]{2,8}\.? \d|\d{4}-|[Pp]resent", rest)
        stamped = one_line and not opens_range and day.year >= _FIRST_YEAR_OF_THE_WEB
    return (rest, day) if stamped else (snippet, None)


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _in_another_language(text: str) -> date | None:
    import dateparser  # slow to import, and seldom needed

    strict = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    moment = dateparser.parse(text, languages=_LANGUAGES, settings=strict)
    return moment.date() if moment else None
