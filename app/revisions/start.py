"""What a request must be, and where its round starts from."""

from app.errors import InvalidRequest
from app.revisions.critiques import github, understand
from app.revisions.critiques.schemas import Critique
from app.revisions.rulings import with_rulings
from app.revisions.schemas import RevisionRequest, Start
from app.settings import Settings
from app.wire import enforce_limit, json_pointer


def validate(request: RevisionRequest, settings: Settings) -> None:
    if request.document_id is None:
        needed = ("topic", "draft", "github_comments" if request.github_comments else "critiques")
        missing = [name for name in needed if not getattr(request, name)]
        faults = [(name, f"A new document needs `{name}`; `document_id` continues one.") for name in missing]
        faults += [
            (name, f"`{name}` refers to an earlier round, so it needs `document_id`.")
            for name in ("from_round", "base_round", "decisions", "resolutions", "revert")
            if getattr(request, name)
        ]
    else:
        advice = {"topic": "The document keeps its own.", "draft": "Send a rewrite as `revised_draft`."}
        faults = [
            (name, f"`{name}` starts a document, and `document_id` continues one. {advice[name]}")
            for name in advice
            if getattr(request, name)
        ]
    if request.revert and request.revised_draft:
        faults.append(("revert", "`revert` and `revised_draft` each make the next draft. Send one of them."))
    if faults:
        raise InvalidRequest(faults[0][1], faults=[(f"/{name}", detail) for name, detail in faults])
    for name in ("draft", "revised_draft"):
        length, limit = len(getattr(request, name) or ""), settings.max_draft_characters
        enforce_limit(length, limit, what="characters", setting="max_draft_characters", pointer=f"/{name}")
    understand.validate([*request.critiques, *github.critiques_from(request.github_comments, "")], settings)


def first_start(request: RevisionRequest, document_id: str | None = None) -> Start:
    if request.topic is None or request.draft is None:
        detail = "Documents are kept by a server. Send the request to one, or give `topic` and `draft`."
        raise InvalidRequest(detail, pointer="/document_id")
    return as_asked(Start(topic=request.topic, draft=request.draft, document_id=document_id), request)


def critiques_of(request: RevisionRequest, start: Start) -> dict[str, Critique]:
    """By their pointers into the request. A GitHub author's is that of their first comment."""
    critiques = {json_pointer("critiques", at): each for at, each in enumerate(request.critiques)}
    comments = github.on_file(request.github_comments, start.topic.path)
    for critique in github.critiques_from(comments, start.draft):
        first = next(at for at, each in enumerate(request.github_comments) if each.author == critique.critic)
        critiques[json_pointer("github_comments", first)] = critique
    return critiques


def as_asked(start: Start, request: RevisionRequest) -> Start:
    github.on_file(request.github_comments, start.topic.path)
    return with_rulings(start, request).model_copy(update=request.convergence.model_dump(exclude_none=True))
