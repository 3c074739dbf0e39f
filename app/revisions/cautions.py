"""The changes that an author should look at first."""

from collections import defaultdict

from app.revisions.aims import aim_of
from app.revisions.bearing import closeness
from app.revisions.case import Case
from app.revisions.changes.log import is_spacing
from app.revisions.changes.regions import text_start
from app.revisions.schemas import Change
from app.revisions.wording import counted, listed, place, quoted
from app.run import Run
from app.text.sentences import Span
from app.text.words import terms

_MOST_SECTIONS = 30
_MOST_COMPARED = 400


def warn_of_unexplained(changes: list[Change], run: Run) -> None:
    sections = defaultdict[str | None, list[Change]](list)
    # A loss matters most, and spacing least.
    for change in sorted(changes, key=lambda change: (change.type != "deletion", is_spacing(change))):
        if not change.explained:
            sections[change.section].append(change)
    groups = list(sections.values())
    for group in groups[:_MOST_SECTIONS]:
        first, others = group[0], len(group) - 1
        more = f", and {counted(others, 'other change')}" if others else ""
        run.warn(
            "unexplained_change",
            f"In {place(first.section)}, no point was found for this: {first.description}{more}.",
        )
    if rest := sum(map(len, groups[_MOST_SECTIONS:])):
        run.warn(
            "unexplained_change", f"No point was found for {counted(rest, 'change')} in further sections."
        )


def warn_of_changed_praise(case: Case, changes: list[Change], run: Run) -> None:
    """Praise that names a section covers it; other praise covers the text that is about the same matter."""
    touched = [change for change in changes if not is_spacing(change) and change.type != "restructure"]
    if not touched or not case.praise:
        return
    old = case.outline
    titles = [
        old.title_at(text_start(Span(each.before_start, each.before_end), old.text)) for each in touched
    ]
    compared = [change.before if index < _MOST_COMPARED else "" for index, change in enumerate(touched)]
    aims = [aim_of(point, old) for point in case.praise]
    close = closeness(run.judges, [aim.wordings for aim in aims], compared)
    said = [set(terms(change.before)) for change in touched]
    for column, point in enumerate(case.praise):
        home, subject = aims[column].home, aims[column].subject
        hit = [
            change
            for row, change in enumerate(touched)
            if (home and home in (titles[row] if change.before.strip() else None, change.section))
            or _is_same_matter(close[row, column], subject, said[row])
            if change.before.strip() or not change.explained
        ]
        if hit:
            where = listed(list(dict.fromkeys(place(change.section) for change in hit)), 4)
            detail = f"Praised text was changed in {where}. {point.id} says: {quoted(point.text, 120)}"
            run.warn("praised_text_changed", detail)


def _is_same_matter(similarity: float, subject: set[str], said: set[str]) -> bool:
    # Long praise shares a word and a theme with much of the draft.
    if len(subject) <= 5:
        return similarity >= 0.35 and bool(subject & said)
    return similarity >= 0.6 and len(subject & said) >= 3
