"""What a point asks for, and where."""

import re
from dataclasses import dataclass

from app.revisions.critiques.schemas import Point
from app.revisions.outline import Outline
from app.text.language import is_english
from app.text.quantities import quantities
from app.text.units import Unit
from app.text.words import terms, words


def _any_of(beginnings: str) -> re.Pattern[str]:
    """Words are given by how they begin, with `_` for a space."""
    return re.compile(rf"\b(?:{'|'.join(beginnings.split()).replace('_', ' ')})", re.IGNORECASE)


_REMOVAL = _any_of(r"""
    remov delet drop cut\b omit merg combin consolidat eliminat redundan unnecessar unneeded unused irrelevant
    superfluous duplicat obsolete outdated out_of_(scope|date|place) get_rid leave_out take_out off-topic
    adds?_(nothing|little) no_longer not_(needed|necessary|relevant|belong) dead_code strike
""")
_TRIMMING = _any_of(r"""
    shorten shorter trim condens tighten simplif repetiti repeats verbose wordy lengthy concise summari[sz]e
    too_(long|much|many|detailed)
""")
_KEEPING = _any_of(r"(not|never|\w+n['’]t|without)_(be_)?(remov|delet|drop|cut|omit|shorten)\w*")
_STRUCTURE = _any_of(r"""
    mov(e|ed|ing)\b re-?order re-?organi[sz] re-?structur re-?arrang re-?nam re-?title swap merg split
    refactor extract order\b structure organi[sz]ation headings?\b titles?\b belongs?\b buried
    (lead|start|open)_with
    (comes?|go|goes|put|placed?|appears?)\b.{0,60}\b(before|after|first|last|earlier|later|top|end)\b
""")
_STYLE = _any_of(r"""
    typo spell gramma punctuat wording wordy verbose re-?word re-?phras re-?writ proof-?read tone\b style
    jargon readab (hard|difficult)_to_(read|follow|understand) unclear vague confusing ambiguous clarity
    clarif clearer concise tighten shorten simplif polish language english passive consisten inconsisten
    too_long format
""")
_OPENS_WITH_REMOVAL = re.compile(r"\W*(please )?(remove|delete|drop|cut|omit|get rid of)\b", re.IGNORECASE)
_OPENS_WITH_ADDITION = re.compile(r"\W*(please )?(add|include|provide|introduce)\b", re.IGNORECASE)
_OPENS_WITH_KEEPING = _any_of(r"""
    keep retain preserve maintain leave stay stick (do_not|don['’]t|never)_(add|change|remove|drop|delete)
""")
_WHOLE_SECTION = re.compile(
    r"\b(remove|delete|drop|cut|omit) (the|this) (\S+ ){0,4}section|\bsection (is|can|should|adds)",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r"(?<!\w)[\"“‘'`]([^\"“”`]{1,300}?)[\"”’'`](?!\w)")
_REVIEW_TALK = """
    add address article author better clarify clear comment consider describe detail discuss document draft
    explain give good help however important improve include information instead lack like make manuscript
    mention miss need no not one paper please point provide reader recommend remove said say section see
    sentence specify state suggest text think two use useful well work write
"""
_EMPTY_TERMS = frozenset(terms(_REVIEW_TALK))
_PHRASE = 5  # words in a row, which a point and a draft hardly share by chance
_MOST_WORDINGS = 4


@dataclass(frozen=True)
class Aim:
    id: str
    wordings: list[str]
    subject: set[str]  # its terms, less those that any review uses
    phrases: set[tuple[str, ...]]
    quotations: list[str]  # as `plain` has them
    home: str | None
    named: frozenset[str]  # the sections that it speaks of by their titles
    title_terms: set[str]  # of those, and of its home
    unwanted_sections: frozenset[str]
    removes: bool
    trims: bool
    only_removes: bool
    only_adds: bool
    about_structure: bool
    about_style: bool
    is_foreign: bool  # the words above cannot tell what it asks for

    @property
    def is_general(self) -> bool:
        """It names hardly anything, as in "The introduction is wordy"."""
        return len(self.subject) <= 6


def aim_of(point: Point, outline: Outline) -> Aim:
    texts = wordings(point)
    said = set(terms(" ".join(texts)))
    subject, home = said - _EMPTY_TERMS, home_of(point, outline)
    named = {title for title, own in outline.title_terms.items() if own and own <= said} - {
        outline.main_title
    }
    concerned = named | ({home} if home else set())
    wishes = [_KEEPING.sub("", text) for text in texts if not _OPENS_WITH_ADDITION.match(text)]
    removes = any(map(_REMOVAL.search, wishes))

    def is_unwanted(title: str) -> bool:
        """As a whole: the point names nothing in particular that stands in it."""
        inside = (subject & outline.section_terms[title]) - outline.title_terms[title]
        return removes and (not inside or any(map(_WHOLE_SECTION.search, texts)))

    quotations = (plain(match[1]) for text in texts for match in _QUOTATION.finditer(text))
    return Aim(
        id=point.id,
        wordings=texts[:_MOST_WORDINGS],
        subject=subject,
        phrases=set().union(*map(phrases, texts)),
        quotations=[quotation for quotation in quotations if len(quotation.split()) > 1],
        home=home,
        named=frozenset(named),
        title_terms=set().union(*(outline.title_terms[title] for title in concerned)),
        unwanted_sections=frozenset(filter(is_unwanted, concerned)),
        removes=removes,
        trims=any(map(_TRIMMING.search, wishes)),
        only_removes=all(map(_OPENS_WITH_REMOVAL.match, texts)),
        only_adds=all(map(_OPENS_WITH_ADDITION.match, texts)),
        about_structure=any(map(_STRUCTURE.search, texts)),
        is_foreign=not is_english(point.text),
        about_style=any(map(_STYLE.search, texts)),
    )


def wordings(point: Point) -> list[str]:
    return list(dict.fromkeys([point.text, *(statement.text for statement in point.statements)]))


def only_keeps(point: Point, outline: Outline) -> bool:
    """A point like "Keep files for 1 day" asks for a change, unless the draft says so already."""
    if not all(map(_OPENS_WITH_KEEPING.match, wordings(point))):
        return False
    home, wanted = home_of(point, outline), _amounts(point.text)
    there = " ".join(text for title, text in outline.titled_texts() if home in (None, title))
    return not wanted or wanted <= _amounts(there)


def _amounts(text: str) -> set[tuple[float, float, Unit | None]]:
    return {(amount.low, amount.high, amount.unit) for amount in quantities(text)}


def home_of(point: Point, outline: Outline) -> str | None:
    """Its section, if the draft has one of that title, and that is not the whole draft."""
    is_known = point.section in outline.title_terms and point.section != outline.main_title
    return point.section if is_known else None


def plain(text: str) -> str:
    return f" {' '.join(words(text))} "


def phrases(text: str) -> set[tuple[str, ...]]:
    said = words(text)
    return {tuple(said[at : at + _PHRASE]) for at in range(len(said) - _PHRASE + 1)}
