"""Cuts a source into the passages that can be quoted."""

import re
from collections.abc import Iterator

from app.sources.source import Passage, Source
from app.sources.structure.blocks import blocks
from app.text.sentences import Span, sentence_spans, trimmed
from app.text.words import STOP_WORDS

MAX_PASSAGE_CHARACTERS = 600

# The first of four dots is a full stop. Dots between digits are a range.
_GAP = re.compile(
    r"(?P<ellipsis>[\[(](?:\.\.\.|…)[\])]|(?!(?<=\d)\.\.\.\d)\.\.\.(?!\.)|…+|(?<= )\. \. \.)| [·•;] "
)
_FINISHED = re.compile(r"""[.!?。！？؟।]["'”’»」』)\]]{0,3}$""")
_ABBREVIATION = re.compile(
    r"(?:\b(?i:approx|ca|est|figs?|vols?|pp?|nos?|incl|vs?|cf|e\.g|i\.e|feat|ft)|\bc"
    r"|\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Gen|Lt|Col|Sgt|Capt|Gov|Sen|Rep|Rev))\.$"
)
_PLACES_TO_CUT = [
    re.compile(place) for place in (r"[a-z]{2}[.!?][\"”)]? ", r"\n|[;:] |；", r", |[，、]", " ")
]
_LOWER_CASE_SUBJECT = re.compile(
    r"(?!(?:and|but|or|that|which|who|it|he|she|there|this)\b)[\w-]+(?:[._]\w[\w.()]* [a-z]| is (?:an?|the) )"
)
_LOWER_CASE_IN_TITLES = re.compile(r"an?|and|at|by|for|in|of|on|the|to|de|del|la|van|von|vs?\.?|etc\.")
_OPENING_WORDS = {word.capitalize() for word in STOP_WORDS} - {"I", "May", "Will"}
_LONGEST_HEADING = 120


def passages(source: Source) -> list[Passage]:
    text = source.text
    found: list[Passage] = []
    heading = previous = ""
    for block in blocks(text):
        entry = block.span.start if block.kind in ("item", "code") else None
        if block.kind in ("row", "code"):
            context = (block.header or heading)[:MAX_PASSAGE_CHARACTERS]
            parts = [block.span] if block.kind == "code" else _between_ellipses(text, block.span)
            spans = [
                span for part in parts for span in _short_enough(text, part) if _has_words(span.of(text))
            ]
            found += [
                Passage(source, *span, context, fragment=True, code=block.kind == "code", entry=entry)
                for span in spans
            ]
            previous = ""
            continue
        if block.kind == "item":
            previous = ""
        for stretch, cut_before, cut_after in _stretches(text, block.span):
            if stretch.start > block.span.start:
                previous = ""  # what stood before the gap may be about something else
            for span, whole in _sentences(text, stretch, cut_before, cut_after):
                found.append(Passage(source, *span, previous or heading, fragment=not whole, entry=entry))
                previous = span.of(text)
        if block.kind == "prose" and previous and _introduces(block.span.of(text)):
            heading, previous = previous, ""
    return found


def _introduces(paragraph: str) -> bool:
    """A heading, or the words that lead in to a list."""
    if paragraph.endswith(":"):
        return True
    return len(paragraph) <= _LONGEST_HEADING and not _FINISHED.search(paragraph)


def _between_ellipses(text: str, row: Span) -> Iterator[Span]:
    start = row.start
    for gap in _GAP.finditer(text, *row):
        if gap["ellipsis"]:
            yield trimmed(text, start, gap.start())
            start = gap.end()
    yield trimmed(text, start, row.end)


def _stretches(text: str, block: Span) -> Iterator[tuple[Span, bool, bool]]:
    """What lies between ellipses and list separators, and whether words may be missing at either end."""
    start, cut_before = block.start, False
    for gap in _GAP.finditer(text, *block):
        stretch = trimmed(text, start, gap.start())
        yield stretch, cut_before, bool(gap["ellipsis"])
        finished = _FINISHED.search(stretch.of(text)[-4:])
        start, cut_before = gap.end(), bool(gap["ellipsis"]) and not finished
    yield trimmed(text, start, block.end), cut_before, False


def _sentences(text: str, stretch: Span, cut_before: bool, cut_after: bool) -> Iterator[tuple[Span, bool]]:
    for sentence in _sentence_spans(text, stretch):
        # A capital after an ellipsis may be a name in mid-sentence; "The" or "In" is a real start.
        opening = sentence.of(text)[:20].partition(" ")[0]
        starts = not (cut_before and sentence.start == stretch.start) or opening in _OPENING_WORDS
        for span in _short_enough(text, sentence):
            words = span.of(text)
            ends = bool(_FINISHED.search(words[-4:]))
            if cut_after and span.end == stretch.end and re.search(r"\b[A-Z]\.$", words[-3:]):
                ends = False
            if _has_words(words) and not re.fullmatch(r"\d\d?[.)]", words):
                yield span, starts and ends and _reads_as_sentence(words)
            starts = ends


def _sentence_spans(text: str, stretch: Span) -> list[Span]:
    piece = stretch.of(text)
    spans: list[Span] = []
    for start, end in sentence_spans(piece.replace("\n", " ")):
        if spans and _is_false_break(piece, spans[-1].end, start):
            start = spans.pop().start
        spans.append(Span(start, end))
    return [Span(stretch.start + start, stretch.start + end) for start, end in spans]


def _is_false_break(text: str, end: int, start: int) -> bool:
    before, after = text[max(0, end - 12) : end], text[start : start + 2]
    if before[-1].isalnum() or before[-1] == ",":  # the edge of a window
        return True
    if end == start and before.endswith("."):  # "ASP.NET", but not "at school.The next"
        return not (after.istitle() and after[-1] != "." and before[-3:].islower())
    return bool(_ABBREVIATION.search(before)) and not (
        before.lower().endswith(("no.", "ft.")) and after.isalpha()
    )


def _short_enough(text: str, span: Span) -> Iterator[Span]:
    start, end = span
    while end - start > MAX_PASSAGE_CHARACTERS:
        window = (start + MAX_PASSAGE_CHARACTERS // 4, start + MAX_PASSAGE_CHARACTERS)
        places = ([found.end() for found in place.finditer(text, *window)] for place in _PLACES_TO_CUT)
        cut = next((found[-1] for found in places if found), window[1])
        yield trimmed(text, start, cut)
        start = cut
    yield trimmed(text, start, end)


def _has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _reads_as_sentence(text: str) -> bool:
    """False for the tail of a sentence, and for a label or a title that merely ends in a full stop."""
    first, *others = text.split()
    if first[0] in ",;:)]." or " | " in text:
        return False
    if first.islower() and first[0].isalpha() and not _LOWER_CASE_SUBJECT.match(text):
        return False
    if text.upper() == text.lower() or text[-1] in "。！？؟।」』":  # a script without capitals
        return any(character.isalpha() for character in text)
    return any(word[0].islower() and not _LOWER_CASE_IN_TITLES.fullmatch(word) for word in others)
