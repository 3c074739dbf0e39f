"""Whether a point warrants an edit. A model's word for it is not enough."""

from typing import NamedTuple

from app.judges.panel import Judges
from app.revisions.aims import Aim
from app.revisions.bearing import Bearing, bearings, closeness
from app.revisions.outline import Outline
from app.revisions.wording import place
from app.revisions.writing.edits import Placed
from app.text.sentences import sentences
from app.text.words import terms

_ABOUT = 0.4  # similarities
_NEAR = 0.2
_SAME_MEANING = 0.6


class Warrant(NamedTuple):
    objection: str | None = None
    doubt: str | None = None


class _Facts(NamedTuple):
    title: str
    loses_text: bool
    is_rewording: bool
    fits_section: bool


def warrants(placed: Placed, aims: list[Aim], outline: Outline, judges: Judges) -> list[Warrant]:
    """One for each point."""
    facts = _facts(placed, outline, judges)
    (row,) = bearings(judges, aims, [(placed.before, placed.after)])
    return [_warrant(placed, facts, aim, bearing, outline) for aim, bearing in zip(aims, row, strict=True)]


def _facts(placed: Placed, outline: Outline, judges: Judges) -> _Facts:
    section = outline.sections[placed.piece.section]
    surroundings = [section.title or ".", placed.piece.span.of(outline.text)]
    old, new = set(terms(placed.before)), set(terms(placed.after))
    kept = len(old & new) / max(1, len(old))
    same = 0.0
    if placed.before and placed.after:
        before, after = judges.embed([placed.before, placed.after])
        same = float(before @ after)
    is_rewording = kept >= 0.5 or same >= _SAME_MEANING
    shrinks = len(placed.after) < len(placed.before) * 0.6 and len(placed.before) - len(placed.after) > 60
    loses_text = bool(placed.before) and (not placed.after or shrinks or (len(old) > 3 and not is_rewording))
    fits = float(closeness(judges, [surroundings], [placed.after])[0, 0]) >= _NEAR
    return _Facts(section.title, loses_text, is_rewording, fits or len(new) <= 3)


def _warrant(placed: Placed, facts: _Facts, aim: Aim, bearing: Bearing, outline: Outline) -> Warrant:
    path = outline.path_at(placed.piece.span.start)
    at_home = aim.home in path or facts.title in aim.named
    in_reach = at_home or aim.home is None
    about_old = _is_about(bearing.before, bearing.old_terms)
    about_new = _is_about(max(bearing.added, bearing.after), bearing.new_terms)

    if aim.is_foreign and (at_home or about_old or (in_reach and not facts.loses_text)):
        is_risky = (
            facts.loses_text or placed.edit.action == "move" or (placed.piece.is_heading and placed.before)
        )
        return Warrant(
            doubt=f"{aim.id} is not in English, so it is unknown whether it asks for this"
            if is_risky
            else None
        )
    if placed.edit.action == "move":
        is_asked = aim.about_structure or len(aim.named) > 1
        return Warrant(None if is_asked else f"{aim.id} does not ask for a new order")
    if placed.before and not placed.after and aim.unwanted_sections.intersection(path):
        return Warrant()
    if (
        placed.piece.is_heading
        and placed.before
        and not placed.after.startswith(placed.before + outline.newline)
    ):
        corrects = bool(placed.after) and (bool(bearing.gone_terms) or aim.about_style)
        if (aim.about_structure or corrects) and (at_home or about_old or (in_reach and placed.after)):
            return Warrant()
        return Warrant(f"{aim.id} does not ask to change the heading {place(facts.title)}")
    if placed.before and not in_reach and not about_old:
        return Warrant(f"{aim.id} is about {place(aim.home)}, and this changes {place(facts.title)}")
    if facts.loses_text:
        return _warrant_for_loss(placed, facts, aim, at_home, about_old, about_new)
    if aim.only_removes and not placed.before:
        return Warrant(f"{aim.id} asks for a removal, and this only adds")
    if bearing.new_terms or bearing.gone_terms or bearing.added >= _ABOUT:
        return Warrant()
    if placed.before and facts.is_rewording and in_reach and aim.about_style:
        return Warrant()
    # An answer need not repeat the words of the question, if it stands beside them.
    is_beside = at_home and not placed.before and len(aim.subject.intersection(terms(placed.edit.find))) >= 2
    if about_new or about_old or is_beside or (in_reach and (facts.fits_section or bearing.added >= _NEAR)):
        return Warrant(doubt=f"it is not evident that it answers {aim.id}")
    return Warrant(f"its text has nothing to do with {aim.id}")


def _warrant_for_loss(
    placed: Placed, facts: _Facts, aim: Aim, at_home: bool, about_old: bool, about_new: bool
) -> Warrant:
    is_short = len(sentences(placed.before)) == 1 and len(placed.before) <= 300
    if aim.removes or aim.trims:
        if placed.after and not (facts.is_rewording or about_new or facts.fits_section):
            return Warrant(f"its text has nothing to do with {aim.id}")
        if (about_old and is_short) or (at_home and facts.is_rewording):
            return Warrant()
        if (
            at_home
            or about_old
            or facts.is_rewording
            or (aim.trims and is_short and placed.edit.find.strip())
        ):
            return Warrant(doubt=f"it may remove more than {aim.id} asks for")
    elif at_home or about_old:
        replaces = about_new and len(placed.after) >= len(placed.before) / 2
        tightens = facts.is_rewording and aim.about_style
        retracts = about_old and is_short and not aim.only_adds and (about_new or not placed.after)
        if replaces and is_short and about_old:
            return Warrant()
        if replaces or tightens or retracts:
            return Warrant(doubt=f"it drops text, and {aim.id} does not ask for that in so many words")
    return Warrant(f"it removes text that {aim.id} does not ask to remove")


def _is_about(similarity: float, shared: set[str]) -> bool:
    return similarity >= _ABOUT or len(shared) >= 2 or (bool(shared) and similarity >= _NEAR)
