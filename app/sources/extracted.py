"""Text that was set on pages: split words, hard line breaks, and page headers and footers are mended."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from functools import cache, cached_property
from itertools import pairwise
from statistics import median

from app.sources.displayed import spelled_out
from app.text.words import STOP_WORDS

_PAGE = (
    r"(?i:page|seite|p[aá]gina|side|sida|strona|p\.) ?\d{1,4}(?: ?(?i:of|von|de|di|van|av|sur|z|/) ?\d{1,4})?"
)
_BESIDE = r"(?: [|·•–—-] |  +|\t)"
PAGE_LABEL = re.compile(
    rf"\[?{_PAGE}\]?|[-–—] ?\d{{1,4}} ?[-–—]|[^|]{{1,90}}{_BESIDE}{_PAGE}|{_PAGE}{_BESIDE}[^|]{{1,90}}"
)
BULLET = re.compile(r"(?:[-*+•▪◦‣·–]|\d{1,2}[.)]) +")
FIELD = re.compile(r"[A-Z][\w ()/-]{0,30}: |[\w.-]{1,40}(?:: | ?=)")

_LOOSE_LIGATURE = re.compile(
    r"[ﬀ-ﬆ]|f(?:(?<= f)(?:f[il]?|[il])(?![^\W\d])|(?<!\wf)[il](?= [a-z])|f[il](?= [a-z]))"
)
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LAST_LETTERS = re.compile(r"(?<![^\W\d_])[^\W\d_]{1,40}(?=.?\Z)", re.S)
_FIRST_LETTERS = re.compile(r"[^\W\d_]{1,40}")
_HYPHENS = ("-", "\u2010", "\xad")
_AFTER_A_LONE_HYPHEN = ("and", "or", "und", "oder")  # "pre- and post-war"
_UNSPACED = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]{2}")
_FINISHED = re.compile(r"""[.!?:。！？]["'”’»)\]]{0,3}\Z""")
_NOT_PROSE = re.compile(rf"{BULLET.pattern}|\(?[a-z]\) |[#|>\x00]|https?:")

_NUMBER = re.compile(r"\d{1,4}(?: ?(?:/|of) ?\d{1,4})?")
# A line that may be a page's number, a page break, or a line in capitals between two halves of a sentence.
_SIGN_OF_PAGES = re.compile(
    rf"\f|{_PAGE}\]? *(?:$|{_BESIDE})|\n *[-–—]? ?{_NUMBER.pattern} ?[-–—]? *$"
    r"|\n(?<=[a-z,-]\n)\n*+(?:[A-Z©][^\n]{11,99}\n++){1,2}[a-z]",
    re.M,
)
_GOES_ON = "\x01"  # ends a line whose sentence a page break interrupted
_MOST_RUNNING_LINES = 3  # on either side of a page break
_SHORTEST_PAGE = 150  # characters
_SHORTEST_WRAPPED, _USUAL_WRAPPED, _LONGEST_WRAPPED = 25, 36, 160


@cache
def _dictionary() -> Container[str]:
    from spellchecker import SpellChecker  # slow to load, and most texts have no split word

    return SpellChecker().word_frequency.dictionary


class Vocabulary:
    """Tells where a word is whole: by the text's own spelling, or else by an English dictionary."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _own(self) -> set[str]:
        return set(_WORD.findall(" ".join(set(self._text.lower().split()))))

    def continued(self, line: str, following: str) -> str:
        """Returns the line as it stands before the next: with a space, with its hyphen, or without."""
        if not line.endswith(_HYPHENS) or not line[-2:-1].isalnum():
            return line if _UNSPACED.fullmatch(line[-1:] + following[:1]) else line + " "
        head, tail = _LAST_LETTERS.search(line[-42:]), _FIRST_LETTERS.match(following)
        if line[-1] == "\xad" or (head and tail and self._is_one_word(head[0], tail[0])):
            return line[:-1]
        return line + " " if tail and tail[0] in _AFTER_A_LONE_HYPHEN else line

    def _is_one_word(self, head: str, tail: str) -> bool:
        if tail[0].isupper() != head[-1].isupper():
            return (head + tail).lower() in self._own
        head, tail = head.lower(), tail.lower()
        if f"{head}-{tail}" in self._own:
            return False
        if head + tail in self._own or head + tail in _dictionary():
            return True
        return not (tail in _AFTER_A_LONE_HYPHEN or (head in _dictionary() and tail in _dictionary()))


def mended(text: str) -> str:
    """Returns the text as it read before it was set in lines and pages."""
    return with_whole_ligatures(_unwrapped_text(_without_running_lines(text)))


def is_unfinished(line: str) -> bool:
    return not _FINISHED.search(line[-4:])


def with_whole_ligatures(text: str) -> str:
    """Returns "efficient" for "eﬃcient" and for "e ffi cient"."""
    kept, done = [], 0
    for found in _LOOSE_LIGATURE.finditer(text):
        start, end = found.span()
        head = _LAST_LETTERS.search(text[max(0, start - 41) : start])
        tail = _FIRST_LETTERS.match(text, end + (text[end : end + 1] == " "))
        before, after = (part[0].lower() if part else "" for part in (head, tail))
        gap_before, gap_after = before != "" and text[start - 1] == " ", text[end : end + 1] == " "
        if not gap_before and not text[start - 1 : start].isalpha():
            before = ""
        letters = spelled_out(found[0])
        for left, right in ((True, True), (False, True), (True, False)):
            joins_left, joins_right = left and gap_before, right and gap_after and after != ""
            word = before * (joins_left or not gap_before) + letters + after * (joins_right or not gap_after)
            alone = before * (not gap_before) + letters + after * (not gap_after)
            if word != alone and (alone == letters or alone not in _dictionary()) and word in _dictionary():
                kept += [text[done : start - joins_left], letters]
                done = end + joins_right
                break
    return spelled_out("".join(kept) + text[done:])


def _unwrapped_text(text: str) -> str:
    """Returns the text with the lines joined that were only broken to fit a width."""
    vocabulary = Vocabulary(text)
    return "\n\n".join(
        "".join(_unwrapped(paragraph, vocabulary)) if "\n" in paragraph else paragraph
        for paragraph in text.split("\n\n")
    )


def _unwrapped(paragraph: str, vocabulary: Vocabulary) -> Iterator[str]:
    lines = [line.rstrip().removesuffix(_GOES_ON) for line in paragraph.split("\n")]
    widths = sorted(len(line) for line in lines if len(line) <= _LONGEST_WRAPPED)
    width = widths[len(widths) * 9 // 10] if widths else 0
    crossed = [
        is_unfinished(line) and (following.lstrip()[0].islower() or _asks_for_more(line) or ". " in line[10:])
        for line, following in pairwise(lines)
        if _is_full(line, following, width)
    ]
    # Logs, verse and lists without bullets have no sentences, or few that cross a line's end.
    is_prose = sum(crossed) > len(crossed) / 4 and re.search(r"[^\W\d][.!?][\"”)\]]?(?:\s|\Z)", paragraph)
    joined = False
    for written, line, following in zip(paragraph.split("\n"), lines, [*lines[1:], None], strict=True):
        line, written = (line.lstrip(), written.lstrip()) if joined else (line, written)
        if following is None:
            yield written
            return
        start = following.lstrip()
        is_split = line.endswith(_HYPHENS) and line[-3:-1].isalpha() and start[:2].isalpha()
        goes_on = is_prose and _is_full(line, start, width) and (is_unfinished(line) or line[-1] == ".")
        is_title = goes_on and not (joined or start[0].islower() or ". " in line) and _is_label(line)
        joined = written.endswith(_GOES_ON) or (is_split and (start[0].islower() or " " in line))
        joined = joined or bool(goes_on and not is_title)
        yield vocabulary.continued(line, start) if joined else written + "\n"


def _is_full(line: str, following: str, width: int) -> bool:
    """True if the next line's first word would not have fitted. Letters differ in width, hence the slack."""
    if not _SHORTEST_WRAPPED <= len(line) <= _LONGEST_WRAPPED or not (following := following.lstrip()):
        return False
    if line[0] in "#|" or "\t" in line or _NOT_PROSE.match(following) or FIELD.match(following):
        return False
    return len(line) + len(following.partition(" ")[0]) >= 0.85 * width


def _asks_for_more(line: str) -> bool:
    return line.endswith(",") or line.rpartition(" ")[2] in STOP_WORDS


def _is_label(line: str) -> bool:
    """True for a line in the style of a title."""
    words = [word for word in line.split() if word not in STOP_WORDS]
    small = sum(word[0].islower() for word in words)
    if not words or len(line) > 100 or _asks_for_more(line):
        return False
    return not _NOT_PROSE.match(line) and (2 * small < len(words) or " | " in line or "©" in line)


def _without_running_lines(text: str) -> str:
    """Returns the text without page numbers, and with a header or footer only where it breaks no sentence."""
    if not _SIGN_OF_PAGES.search(text):
        return text
    pages = _Lines(text)
    return pages.without(pages.running()).replace("\f", "\n")


class _Lines:
    """The lines that are not blank. A form feed is a line of its own."""

    def __init__(self, text: str) -> None:
        self._text = text
        found = list(re.finditer(r"\f|\S[^\n\f]*", text))
        self._starts = [line.start() for line in found]
        self._lines = [line[0].rstrip(" \t") for line in found]
        self._counts = Counter(self._lines)
        self._median_width = median([len(line) for line in self._lines if len(line) > 4] or [0])

    def running(self) -> set[int]:
        breaks = list(self._page_breaks())
        keys = [{self._key(near) for step in (-1, 1) for near in self._beside(at, step)} for at in breaks]
        repeated = {key for key, count in Counter(key for near in keys for key in near).items() if count > 1}
        found: set[int] = set()
        for at in breaks:
            first, last = (self._outermost(at, step, repeated) for step in (-1, 1))
            first, last = self._interruption(first, last) or (first, last)
            found.update(range(first, last + 1))
        # What they say, such as the firm's name, is kept where it first stands apart.
        seen: set[str] = set()
        for at in sorted(found):
            line, key = self._lines[at], self._key(at)
            apart = at == 0 or at == len(self._lines) - 1
            if apart and key not in seen and not (PAGE_LABEL.fullmatch(line) or _NUMBER.fullmatch(line)):
                seen.add(key)
                found.discard(at)
        return found

    def without(self, places: set[int]) -> str:
        kept, done = [], 0
        for first in sorted(at for at in places if at - 1 not in places):
            last = first
            while last + 1 in places:
                last += 1
            start = self._end(first - 1) if first else 0
            end = self._starts[last + 1] if last + 1 < len(self._lines) else len(self._text)
            before, after = self._line(first - 1), self._line(last + 1)
            joint = "\n\n"
            if self._continues(before, after):
                joint = _GOES_ON + "\n"
            elif before.startswith("|") and after.startswith("|"):
                joint = "\n"
            kept += [self._text[done:start], joint]
            done = end
        return "".join(kept) + self._text[done:]

    def _page_breaks(self) -> Iterator[int]:
        numbers = {
            int(line): at
            for at, line in enumerate(self._lines)
            if _NUMBER.fullmatch(line) and line.isdecimal()
        }
        last = -_SHORTEST_PAGE
        for at, line in enumerate(self._lines):
            if line == "\f" or (len(line) < 120 and line[0] != "#" and PAGE_LABEL.fullmatch(line)):
                yield at
            elif self._starts[at] - last < _SHORTEST_PAGE:
                continue
            elif _NUMBER.fullmatch(line):
                last = self._starts[at]
                if self._is_page_number(at, numbers):
                    yield at
            elif self._counts[line] > 1 and len(line) > 11 and _is_label(line) and self._interruption(at, at):
                last = self._starts[at]
                if all(". " in self._text[max(0, edge) : edge + 300] for edge in (last - 300, self._end(at))):
                    yield at

    def _is_page_number(self, at: int, numbers: dict[int, int]) -> bool:
        """A scraper, too, may put a figure on a line of its own, so a bare one needs a second sign."""
        if "\f" in (self._line(at - 1), self._line(at + 1)):
            return True
        around = self._interruption(at, at)
        if around is None:
            number = int(self._lines[at]) if self._lines[at].isdecimal() else -9
            others = [numbers.get(number + step) for step in (-1, 1)]
            far = [other for other in others if other and abs(self._starts[other] - self._starts[at]) > 1000]
            return bool(far) and all(len(self._line(other - 1)) > _SHORTEST_WRAPPED for other in (at, *far))
        # A scraped page is mostly short lines, and a printed one mostly full ones.
        wrapped = len(self._line(around[0] - 1)) >= _USUAL_WRAPPED <= self._median_width
        return (
            around != (at, at)
            or wrapped
            or self._text.count("\n", self._end(at - 1), self._starts[at + 1]) > 2
        )

    def _interruption(self, first: int, last: int) -> tuple[int, int] | None:
        """Returns the first and last of the lines that, with these, stand in the middle of a sentence."""
        for start in (first, *self._beside(first, -1)):
            if start < first and not self._may_run(start):
                break
            if self._may_run(start - 1):
                continue
            for end in (last, *self._beside(last, 1)):
                if end > last and not self._may_run(end):
                    break
                if self._continues(self._line(start - 1), self._line(end + 1), surely=True):
                    return start, end
        return None

    def _may_run(self, at: int) -> bool:
        line = self._line(at)
        return line == "\f" or (line != "" and not line[0].islower() and _is_label(line))

    @staticmethod
    def _continues(before: str, after: str, *, surely: bool = False) -> bool:
        if " " not in before or not after or not is_unfinished(before) or before[0] in "#|":
            return False
        if _NOT_PROSE.match(after):
            return False
        if after[0].islower():
            return True
        goes_on = not _is_label(after) or not (surely or is_unfinished(after))
        return goes_on and (_asks_for_more(before) or (after[0] in "0123456789$€£" and not _is_label(before)))

    def _outermost(self, at: int, step: int, repeated: set[str]) -> int:
        for near in self._beside(at, step):
            if self._key(near) not in repeated or self._lines[near][0] in "#|":
                break
            at = near
        return at

    def _beside(self, at: int, step: int) -> list[int]:
        places = (at + step * distance for distance in range(1, _MOST_RUNNING_LINES + 1))
        return [place for place in places if 0 <= place < len(self._lines)]

    def _key(self, at: int) -> str:
        """The line without a number at either end, which may be the page's."""
        line = " ".join(self._lines[at].split())
        return re.sub(r"^\d{1,4} | \d{1,4}$", "", line) if _is_label(line) else line

    def _line(self, at: int) -> str:
        return self._lines[at] if 0 <= at < len(self._lines) else ""

    def _end(self, at: int) -> int:
        return self._starts[at] + len(self._lines[at])
