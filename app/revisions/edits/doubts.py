"""Edits that were made, and that the author should check."""

import re

from app.judges.roles import plain
from app.revisions.changes.alignment import likeness
from app.revisions.context import RoundContext
from app.revisions.critiques.findings import ReviewFinding
from app.revisions.edits.placement import Placed
from app.revisions.lines import ruling_lines, topic_lines
from app.revisions.outline import Outline
from app.run import Run
from app.text.phrases import listed, quoted, section_name
from app.text.words import terms, words

_FIGURE_OR_LINK = re.compile(r"https?://[^\s<>\"')\]]*[\w/]|\d+(?:[.,]\d+)*")
_ITEM_NUMBER = re.compile(r"^[ \t#]*\d[\d.)]* ", re.MULTILINE)
_FEW_WORDS = 4
_ABOUT, _NEAR = 0.4, 0.2  # similarities


def warn_of_doubts(context: RoundContext, edits: list[Placed], run: Run) -> None:
    said = [context.outline.text, *topic_lines(context.start.topic), *ruling_lines(context)]
    said += [text for point in context.understanding.points for text in point.wordings]
    said += [each.replacement or "" for point in context.requests for each in point.statements]
    known = set(_FIGURE_OR_LINK.findall(" ".join(said)))
    written = " ".join(placed.after for placed in edits)
    gone = " ".join(placed.before for placed in edits)
    for placed in edits:
        where = section_name(context.outline.sections[placed.piece.section].title)
        if (
            doubt := _copied(placed, context, gone)
            or _in_heading(placed)
            or _unasked(placed, context, written)
        ):
            run.warn("doubtful_change", f"Check {quoted(placed.after or placed.before)} in {where}: {doubt}.")
        fresh = sorted(set(_FIGURE_OR_LINK.findall(_ITEM_NUMBER.sub("", placed.after))) - known)
        if fresh and not context.outline.is_code:
            detail = (
                f"In {where} the model wrote {listed(fresh)}, which neither the draft nor a critique gives."
            )
            run.warn("new_facts", detail)


def _copied(placed: Placed, context: RoundContext, gone: str) -> str | None:
    text, outline = placed.after.strip(), context.outline
    if placed.edit.action == "move" or not text:
        return None
    for id in placed.edit.points:
        if any(likeness(text.lower(), each.text.lower()) > 0.95 for each in context.findings[id].sentences):
            return f"these are the very words of {id}"
    headings = [line for line in text.splitlines() if line.startswith("#")]
    parts = [] if outline.is_code else [*headings, *[text] * (len(words(text)) >= 6)]
    is_repeated = any(part in outline.text and part not in gone for part in parts)
    return "the draft has this text already" if is_repeated else None


def _in_heading(placed: Placed) -> str | None:
    is_sentence = placed.after.endswith(".") and "\n" not in placed.after and not placed.before.endswith(".")
    is_reworded = placed.piece.is_heading and placed.edit.action == "replace"
    return "it writes a sentence into a heading" if is_reworded and is_sentence else None


def _unasked(placed: Placed, context: RoundContext, written: str) -> str | None:
    """Why the edit may not be what any of its points asks for. `written` is the text of all edits."""
    title = context.outline.sections[placed.piece.section].title
    texts = [f"{title}: {placed.before}", placed.after, _replaced_in(placed, context.outline)]
    before, after, around = context.judges.embed([plain(text) for text in texts])
    old = set(terms(placed.before))
    is_move = placed.edit.action == "move"  # its point may name where it goes, and not where it was
    is_loss = not is_move and len(old - set(terms(written))) > len(old) / 2
    is_loss = is_loss and len(placed.after) < len(placed.before) * (0.6 if len(placed.before) > 60 else 0.1)
    doubts = []
    for id in placed.edit.points:
        point = context.findings[id]
        home = point.earlier and context.home_of(point.earlier)
        is_at_home = home in context.outline.path_at(placed.piece.span.start)
        about_old = max(float(each.vector @ before) for each in point.sentences) if placed.before else 0
        about_new = max(float(each.vector @ new) for each in point.sentences for new in (after, around))
        if is_loss and not (_wants_less(point) and (is_at_home or about_old >= _ABOUT)):
            doubts.append(f"it removes text, and {id} may not ask for that")
        elif placed.before and not is_move and home and not is_at_home and about_old < _ABOUT:
            doubts.append(f"{id} is about {section_name(home)}")
        elif not (is_loss or point.is_foreign) and max(about_old, about_new) < _NEAR:
            doubts.append(f"it is not evident that it answers {id}")
    return doubts[0] if len(doubts) == len(placed.edit.points) else None


def _replaced_in(placed: Placed, outline: Outline) -> str:
    """The line in which a few words are replaced, since alone they are about nothing. Else the new text."""
    if placed.edit.action != "replace" or len(words(placed.after)) > _FEW_WORDS:
        return placed.after
    start, end = placed.splices[0].span
    return outline.text[:start].rpartition("\n")[2] + placed.after + outline.text[end:].partition("\n")[0]


def _wants_less(point: ReviewFinding) -> bool:
    return not point.is_foreign and point.chance("remove") > 0.3
