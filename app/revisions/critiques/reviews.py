"""A critique, sent as lists, text or GitHub's comments, as passages with a score and a verdict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from app.errors import InvalidRequest
from app.revisions.critiques.draft import DraftIndex
from app.revisions.critiques.labels import Label
from app.revisions.critiques.layout import Layout, ReviewPassage
from app.revisions.critiques.schemas import Comment, Critique, GitHubComment, Suggestion
from app.text.phrases import listed, shortened


@dataclass(frozen=True)
class Review:
    critique: Critique  # with the score and verdict that its text gives
    pointer: str  # to its place in the request
    passages: list[ReviewPassage]
    unread: str | None  # what stands where its score should

    @property
    def text(self) -> str:
        """All that the critic wrote, for a model to read."""
        listed = (_as_written(passage) for passage in self.passages if passage.is_listed)
        return "\n".join([*listed, (self.critique.text or "").replace("\ufeff", "")]).strip()


def review_of(critique: Critique, pointer: str, draft: DraftIndex) -> Review:
    layout = Layout(critique.text or "", draft.has)
    score = layout.score if critique.score is None else critique.score
    filled = critique.model_copy(update={"score": score, "verdict": critique.verdict or layout.verdict})
    passages = [replace(passage, is_listed=True) for passage in _listed(critique, draft) if passage.text]
    for passage in layout.passages:
        if passage.quote and (section := draft.section_of(passage.quote)):
            passage.fields.setdefault("section", section)
    return Review(filled, pointer, passages + layout.passages, layout.unread if score is None else None)


def _listed(critique: Critique, draft: DraftIndex) -> Iterator[ReviewPassage]:
    yield from (ReviewPassage([text], Label("strength")) for text in critique.strengths)
    yield from (ReviewPassage([text], Label("weakness")) for text in critique.weaknesses)
    for suggestion in critique.suggestions:
        priority = suggestion.priority if "priority" in suggestion.model_fields_set else None
        passage = ReviewPassage([suggestion.text], Label("suggestion", priority))
        if suggestion.section:
            passage.fields["section"] = suggestion.section
        if suggestion.category:
            passage.fields["category"] = suggestion.category
        yield _anchored(passage, suggestion, draft)
    for comment in critique.comments:
        yield _anchored(_as_one_passage(comment.text, draft), comment, draft)


def _as_one_passage(text: str, draft: DraftIndex) -> ReviewPassage:
    parts = Layout(text, draft.has).passages
    first = parts[0] if parts else ReviewPassage()
    replacement = next((part.replacement for part in parts if part.replacement is not None), None)
    return ReviewPassage([text], first.label, quote=first.quote, replacement=replacement)


def _anchored(passage: ReviewPassage, anchor: Comment | Suggestion, draft: DraftIndex) -> ReviewPassage:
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


def _as_written(passage: ReviewPassage) -> str:
    facts = [passage.label.kind or "comment", passage.label.priority and f"priority {passage.label.priority}"]
    facts += [passage.fields.get("section"), passage.quote and f"on “{passage.quote}”"]
    return f"- ({'; '.join(str(fact) for fact in facts if fact)}) {passage.text}"


def on_file(comments: Sequence[GitHubComment], path: str | None) -> list[GitHubComment]:
    """The comments on the draft. Raises InvalidRequest if it is unknown which file that is."""
    paths = sorted({comment.path for comment in comments if comment.path})
    named = listed([shortened(each) for each in paths])
    if path is None and len(paths) > 1:
        detail = f"The comments are on several files ({named}). Name the draft's in `topic.path`."
        raise InvalidRequest(detail, pointer="/github_comments")
    if path is not None and paths and path not in paths:
        detail = f"No comment is on {shortened(path)}, which is `topic.path`. They are on {named}."
        raise InvalidRequest(detail, pointer="/github_comments")
    return [comment for comment in comments if path is None or comment.path in (None, path)]


def critiques_from(comments: Sequence[GitHubComment], draft: str) -> list[Critique]:
    """One for each author."""
    lines = draft.splitlines()
    by_author = defaultdict(list)
    for comment in comments:
        remark = Comment(text=comment.body, quote=_quote(comment, lines))
        by_author[comment.author].append(remark)
    return [Critique(critic=author, comments=remarks) for author, remarks in by_author.items()]


def _quote(comment: GitHubComment, lines: list[str]) -> str | None:
    """The lines that it is on. The hunk has them as they were, whatever has moved since."""
    if comment.subject_type == "file" or comment.side == "LEFT":
        return None
    first, last = comment.start_line, comment.line
    if last is None:
        first, last = comment.original_start_line, comment.original_line
    count = max(1, last - first + 1) if first and last else 1
    shown = [line[1:] for line in (comment.diff_hunk or "").splitlines() if line[:1] in ("+", " ", "")]
    if shown:
        return "\n".join(shown[-count:])
    return "\n".join(lines[max(0, comment.line - count) : comment.line]) if comment.line else None
