"""The one change that needs no writer: a critic's exact replacement, once it is ordered."""

from contextlib import suppress

from app.revisions.case import Case, Rewrite
from app.revisions.pieces import Piece
from app.revisions.schemas import Decision
from app.revisions.syntax import language_of
from app.revisions.writing.edits import Edit, Placed, Refusal, overlap, place
from app.revisions.writing.soundness import breakage
from app.revisions.writing.write import edited
from app.text.sentences import Span


def as_dictated(case: Case) -> Rewrite:
    """A replacement that has no sure place is not made, so its ruling stays pending."""
    outline = case.outline
    whole = {"b1": Piece("b1", Span(0, len(outline.text)), 0, is_heading=False, is_whole=False)}
    edits: list[Placed] = []
    for point in (point for point in case.requests if case.is_ordered(point.id)):
        said = next((each for each in point.statements if each.quote and each.replacement is not None), None)
        if said is None:
            continue
        edit = Edit(points=[point.id], block="b1", action="replace", find=said.quote, text=said.replacement)
        with suppress(Refusal):
            placed = place(edit, whole, outline)
            is_free = not any(overlap(placed, other, outline.text) for other in edits)
            if is_free and not breakage(outline, language_of(outline), [*edits, placed]):
                edits.append(placed)
    draft, changes = edited(case, edits)
    decisions = {
        id: Decision(
            point_id=id, outcome="applied", rationale="It was made as its critic wrote it.", by="caller"
        )
        for placed in edits
        for id in placed.edit.points
    }
    return Rewrite(draft, case.conflicts, changes, decisions)
