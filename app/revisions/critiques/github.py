"""GitHub's review comments as critiques."""

from collections import defaultdict
from collections.abc import Sequence

from app.errors import InvalidRequest
from app.revisions.critiques.schemas import Comment, Critique, GitHubComment
from app.revisions.wording import listed, shortened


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
