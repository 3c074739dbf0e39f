"""A critique, however it was sent, as one list of passages with a score and a verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from app.revisions.critiques.draft import Draft
from app.revisions.critiques.labels import Label
from app.revisions.critiques.layout import Layout, Passage
from app.revisions.critiques.schemas import Comment, Critique, Suggestion


@dataclass(frozen=True)
class Review:
    critique: Critique  # with the score and verdict that its text gives
    pointer: str  # to its place in the request
    passages: list[Passage]
    unread: str | None  # what stands where its score should

    @property
    def text(self) -> str:
        """All that the critic wrote, for a model to read."""
        listed = (_as_written(passage) for passage in self.passages if passage.is_listed)
        return "\n".join([*listed, (self.critique.text or "").replace("\ufeff", "")]).strip()


def review_of(critique: Critique, pointer: str, draft: Draft) -> Review:
    layout = Layout(critique.text or "", draft.has)
    score = layout.score if critique.score is None else critique.score
    filled = critique.model_copy(update={"score": score, "verdict": critique.verdict or layout.verdict})
    passages = [replace(passage, is_listed=True) for passage in _listed(critique, draft) if passage.text]
    for passage in layout.passages:
        if passage.quote and (section := draft.section_of(passage.quote)):
            passage.fields.setdefault("section", section)
    return Review(filled, pointer, passages + layout.passages, layout.unread if score is None else None)


def _listed(critique: Critique, draft: Draft) -> Iterator[Passage]:
    yield from (Passage([text], Label("strength")) for text in critique.strengths)
    yield from (Passage([text], Label("weakness")) for text in critique.weaknesses)
    for suggestion in critique.suggestions:
        priority = suggestion.priority if "priority" in suggestion.model_fields_set else None
        passage = Passage([suggestion.text], Label("suggestion", priority))
        if suggestion.section:
            passage.fields["section"] = suggestion.section
        if suggestion.category:
            passage.fields["category"] = suggestion.category
        yield _anchored(passage, suggestion, draft)
    for comment in critique.comments:
        yield _anchored(_as_one_passage(comment.text, draft), comment, draft)


def _as_one_passage(text: str, draft: Draft) -> Passage:
    parts = Layout(text, draft.has).passages
    first = parts[0] if parts else Passage()
    replacement = next((part.replacement for part in parts if part.replacement is not None), None)
    return Passage([text], first.label, quote=first.quote, replacement=replacement)


def _anchored(passage: Passage, anchor: Comment | Suggestion, draft: Draft) -> Passage:
    quote = anchor.quote or (draft.line(anchor.line) if anchor.line else None) or passage.quote
    passage.quote = quote if quote and quote.strip() else None
    if anchor.replacement is not None:
        passage.replacement = anchor.replacement
    if passage.replacement is not None:
        passage.label = Label("suggestion", passage.label.priority)
        if not passage.text:
            passage.paragraphs = [f"```suggestion\n{passage.replacement}\n```"]
    if passage.quote and (section := draft.section_of(passage.quote, anchor.line)):
        passage.fields.setdefault("section", section)
    return passage


def _as_written(passage: Passage) -> str:
    facts = [passage.label.kind or "comment", passage.label.priority and f"priority {passage.label.priority}"]
    facts += [passage.fields.get("section"), passage.quote and f"on “{passage.quote}”"]
    return f"- ({'; '.join(str(fact) for fact in facts if fact)}) {passage.text}"
