"""Points, conflicts and rulings, a line each, for the brief and for a model."""

from collections.abc import Callable

from app.revisions.aims import wordings
from app.revisions.case import Case
from app.revisions.critiques.schemas import Conflict, Point, Scores, Summary
from app.revisions.schemas import Topic
from app.revisions.wording import counted, listed, quoted, shortened

Escape = Callable[[str], str]


def topic_lines(topic: Topic, escape: Escape = str) -> list[str]:
    facts = [("Title", topic.title), ("Output type", topic.output_type), ("Description", topic.description)]
    facts += [("Constraint", rule) for rule in topic.rules]
    return [f"- {name}: {escape(' '.join(value.split()))}" for name, value in facts if value]


def point_line(point: Point, case: Case, escape: Escape = str, *, longest: int = 2_000) -> str:
    """Other critics' words follow, since each may hold a detail that the first lacks."""
    facts: list[str] = [point.kind, *([point.category] if point.category else [])]
    facts += [f"priority {point.priority:g}"] if point.priority else []
    facts += [f"in “{escape(shortened(point.section))}”"] if point.section else []
    facts.append("from " + escape(listed([shortened(name, 40) for name in point.supporters])))
    facts += [f"weight {point.weight:g}"] if point.weight != len(point.supporters) else []
    facts += ["consensus"] if point.consensus else []
    facts += [f"since round {point.first_round}"] if point.first_round < case.start.round else []
    facts += ["ORDERED by the author"] if case.is_ordered(point.id) else []
    others = [text for text in wordings(point) if text not in point.text]
    said = " Also: ".join([point.text, *others])
    return f"- {point.id} ({'; '.join(facts)}): {escape(shortened(said, longest))}"


def conflict_line(conflict: Conflict, escape: Escape = str, *, longest: int = 400) -> str:
    sides = (
        f"{side.point_id} ({escape(shortened(listed(side.critics)))}): {escape(quoted(side.text, longest))}"
        for side in conflict.positions
    )
    outcome = f" Settled: {escape(shortened(conflict.resolution, longest))}" if conflict.resolution else ""
    return f"- {conflict.id}: {' against '.join(sides)}{outcome}"


def ruling_lines(case: Case, escape: Escape = str) -> list[str]:
    """Rulings of earlier rounds too: nobody should bring back what the author has rejected."""
    points = {point.id: point for point in case.start.points}
    verbs = {"applied": "Carry out", "rejected": "Do not follow", "deferred": "Leave for a later round"}
    return [
        f"- {verbs[ruling.outcome]} {id}: “{escape(shortened(points[id].text, 200))}”"
        + (f" Reason: {escape(shortened(ruling.rationale, 1_000))}" if ruling.rationale else "")
        for id, ruling in sorted(case.rulings.items(), key=lambda item: (item[1].outcome, item[0]))
        if points[id].needs_decision
    ]


def scores_line(scores: Scores) -> str:
    if scores.mean is None:
        return "No critic gave a score."
    critics = counted(len(scores.by_critic), "critic")
    return f"Mean {scores.mean:g} of 100, from {scores.min:g} to {scores.max:g} ({critics})."


def critic_line(summary: Summary, escape: Escape = str) -> str:
    facts = [summary.role, None if summary.weight == 1 else f"weight {summary.weight:g}"]
    facts += [None if summary.score is None else f"score {summary.score:g}", summary.verdict]
    about = "; ".join(shortened(fact) for fact in facts if fact)
    verbs = {"strength": "praises", "weakness": "faults", "suggestion": "suggests"}
    raised = [
        f"{verbs[kind]} {listed(ids, 30)}" for kind, ids in summary.point_ids.items() if ids and kind in verbs
    ]
    name = shortened(summary.critic) + (f" ({about})" if about else "")
    return f"- {escape(name)}: {'; '.join(raised) or 'raises no point'}."
