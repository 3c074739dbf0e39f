"""Damage that shows in the text itself, whatever the edit was for."""

import re
from collections import Counter

from app.revisions.aims import Aim
from app.revisions.changes.alignment import likeness
from app.revisions.outline import Outline, outline_of
from app.revisions.syntax import syntax_error
from app.revisions.wording import quoted
from app.revisions.writing.edits import Placed, apply
from app.text.words import stem, words

_LITTER = re.compile(
    r"\[b\d+\]|</?(?:draft|points|conflicts|topic|praise)-[0-9a-f]{4}|\[(?:\.\.\.|…)\]|lorem ipsum"
    r"|\b(?:rest|remainder) of (?:the )?\w+ (?:is |remains |stays )?(?:unchanged|the same|as before)"
    r"|[\[(<](?:unchanged|same as before|(?:insert|add|your) [^\])>\n]{0,60}(?:here|…|\.\.\.))[\])>]"
    r"|\.\.\. ?(?:existing|rest of|unchanged)",
    re.IGNORECASE,
)
# "Keys must expire." may go into a specification as it stands. "The authors must explain it." may not.
_REQUIREMENT = re.compile(r"\b(?:must|shall|should)\b", re.IGNORECASE)
_REVIEW_TALK = """
    i we you please author paper manuscript draft document spec text section paragraph sentence figure table
    explain describe discuss mention clarify state say said add remove
"""
_ABOUT_THE_TEXT = frozenset(map(stem, _REVIEW_TALK.split()))


def flaw_in(placed: Placed, aims: list[Aim], outline: Outline) -> str | None:
    if placed.edit.action == "move":
        return None
    text = placed.after
    if litter := next((found[0] for found in _LITTER.finditer(text) if found[0] not in outline.text), None):
        return f"it writes {quoted(litter)}, which is no text for the document"
    if not outline.is_code and _most_repeats(text) > max(2, _most_repeats(placed.before)):
        return "it repeats itself"
    if parroted := next((id for id, wording in _copied(text, aims) if not _is_requirement(wording)), None):
        return f"it copies the words of {parroted} and does not act on them"
    title = outline.sections[placed.piece.section].title
    heading = re.compile(rf"^#+ {re.escape(title)}\s*$", re.MULTILINE)
    if not outline.is_code and heading.search(text) and not heading.search(placed.before):
        return f"it writes the heading {quoted(title)} a second time"
    if not outline.is_code and len(words(text)) >= 6 and text.strip() not in placed.before:
        is_copy = text.strip() in outline.text
        return "it writes text that the draft has already; `move` moves a block" if is_copy else None
    return None


def copied_requirement(placed: Placed, aims: list[Aim]) -> str | None:
    """A doubt, for an edit that has no flaw."""
    copied = [] if placed.edit.action == "move" else _copied(placed.after, aims)
    return f"these are the very words of {copied[0][0]}" if copied else None


def _copied(text: str, aims: list[Aim]) -> list[tuple[str, str]]:
    return [(aim.id, wording) for aim in aims for wording in aim.wordings if _parrots(text, wording)]


def _is_requirement(wording: str) -> bool:
    return bool(_REQUIREMENT.search(wording)) and _ABOUT_THE_TEXT.isdisjoint(map(stem, words(wording)))


def _most_repeats(text: str) -> int:
    said = words("\n".join(line for line in text.splitlines() if not line.startswith(("|", "  ", "\t"))))
    return max(Counter(tuple(said[at : at + 8]) for at in range(len(said) - 7)).values(), default=0)


def _parrots(text: str, wording: str) -> bool:
    said, asked = " ".join(words(text)), " ".join(words(wording))
    return likeness(said, asked) > 0.95 or (asked.count(" ") >= 5 and asked in said)


def breakage(outline: Outline, language: str | None, edits: list[Placed]) -> str | None:
    """What the edits break together."""
    draft, _ = apply(outline.text, edits)
    if not draft.strip():
        return "it leaves the draft empty"
    if language and (error := syntax_error(draft, language)):
        return f"the {language} would no longer parse ({error})"
    if outline.is_code:
        return None
    # A fence that is left open swallows all that follows, this last heading too.
    last = "\n\n# End\n"
    old, new = (
        Counter(title for title, _ in outline_of(text + last).titled_texts())
        for text in (outline.text, draft)
    )
    spans = [splice.span for placed in edits if placed.edit.action != "move" for splice in placed.splices]
    for block in outline.blocks:
        if block.is_heading and any(
            span.start < block.span.end and block.span.start < span.end for span in spans
        ):
            old[outline.sections[block.section].title] -= 1
    return "it leaves a code fence open, or turns a heading into text" if any(old - new) else None
