"""A round's findings and their relations, as a language model reads them. Code checks each quote."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from app.llm.interface import Prompt
from app.llm.prompting import estimate_tokens, fit, prompt_tokens, render_prompt
from app.llm.reply_schema import lists_of, schema_of
from app.revisions.critiques.draft import DraftIndex
from app.revisions.critiques.findings import ReviewFinding, sentence_spans_of
from app.revisions.critiques.local_reader import RoundReading, called_fixed
from app.revisions.critiques.pairs import Pair, Relations
from app.revisions.critiques.reviews import Review
from app.revisions.critiques.schemas import REQUESTS, Earlier, Kind
from app.revisions.replies import items_of
from app.text.phrases import shortened
from app.text.words import words
from app.wire import AnySpelling, Pasted

_Kind = Literal["weakness", "suggestion", "strength", "fixed", "note"]
_Severity = Literal["unstated", "blocker", "major", "medium", "minor", "nit"]  # each at its priority


class Unusable(Exception):
    """Why the model's reading cannot be had or used."""


class _Found(Pasted):
    id: str
    critique: str
    quotes: list[str]
    kind: Annotated[_Kind, AnySpelling]
    severity: Annotated[_Severity, AnySpelling] = "unstated"
    section: str = ""
    repeats: list[str] = Field(default_factory=list)
    opposes: list[str] = Field(default_factory=list)
    fixes: list[str] = Field(default_factory=list)


def reading_prompt(reviews: Sequence[Review], draft: DraftIndex, earlier: Earlier, budget: int) -> Prompt:
    """The critiques are shown whole. Earlier points, and then the draft, get the room that is left."""
    critiques = {f"k{number}": review for number, review in enumerate(reviews, 1)}

    def prompt(points: list[str], shown: str) -> Prompt:
        user = render_prompt("app.revisions", "read.jinja", critiques=critiques, points=points, draft=shown)
        return Prompt(
            "read",
            render_prompt("app.revisions", "read_system.jinja"),
            user,
            lists_of(findings=schema_of(_Found, critique=list(critiques))),
            expected_output_tokens=150 * sum(len(review.passages) for review in reviews),
        )

    room = budget - prompt_tokens(prompt([], "")) - 100
    if room < 0:
        raise Unusable(f"The critiques do not fit into {budget:,} tokens.")
    known = [point for point in earlier.points if point.kind != "note"]
    known.sort(key=lambda point: (point.id not in earlier.open_ids, not point.needs_decision))
    lines = (
        f"- {each.id} ({each.kind}; {', '.join(each.supporters)}): {shortened(each.text, 300)}"
        for each in known
    )
    points, _ = fit(lines, room, str)
    room -= sum(estimate_tokens(line) + 1 for line in points)
    headings = "\n".join(f"# {section.title}" for section in draft.outline.sections if section.title)
    return prompt(
        points, next((text for text in (draft.outline.text, headings) if estimate_tokens(text) <= room), "")
    )


def checked_reading(
    reply: Any, local: Sequence[Sequence[ReviewFinding]], known: Sequence[ReviewFinding], draft: DraftIndex
) -> tuple[RoundReading, int]:
    """The reading, and how many findings had no true quote. `local` has each review's findings.

    A quote only marks a place: the finding's text is the critic's own sentences around it.
    """
    found, misshapen = items_of(reply, "findings", _Found)
    by_id: dict[str, ReviewFinding] = {}
    findings = list(known)
    for number, own in enumerate(local, 1):
        claimed, unclaimed = _shared_out([each for each in found if each.critique == f"k{number}"], own)
        by_id |= claimed
        findings += [*claimed.values(), *unclaimed]
    dropped = len(found) + len(misshapen) - len(by_id)
    if dropped >= len(by_id):
        raise Unusable("Too few of the model's findings quote their critique.")
    by_id |= {each.earlier.id: each for each in known if each.earlier}
    place = {finding: at for at, finding in enumerate(findings)}
    found = [each for each in found if each.id in by_id]

    def pairs(relation: str) -> list[Pair]:
        return [
            Pair(place[by_id[each.id]], place[by_id[other]], None)
            for each in found
            for other in getattr(each, relation)
            if other in by_id and other != each.id
        ]

    fixed = [(by_id[each.id], id) for each in found if each.kind == "fixed" for id in each.fixes]
    fixed += called_fixed(findings)
    named = {by_id[each.id]: draft.sections.named(each.section) for each in found}
    sections = {finding: title for finding, title in named.items() if title and title in draft.sections}
    return RoundReading(findings, Relations(pairs("repeats"), pairs("opposes")), fixed, sections), dropped


def _shared_out(
    found: list[_Found], local: Sequence[ReviewFinding]
) -> tuple[dict[str, ReviewFinding], list[ReviewFinding]]:
    """One critique's findings by the model's ids, and the local ones that it did not quote."""
    pieces = [(finding, text) for finding in local for text in _tiles(finding.text)]
    spelled = [" ".join(words(text)) for _, text in pieces]
    owners: dict[int, list[str]] = defaultdict(list)
    for each in found:
        for at in sorted({at for quote in each.quotes for at in _places(quote, spelled, owners)}):
            owners[at].append(each.id)
    quoted = {pieces[at][0] for at in owners}
    # A sentence that nobody quotes goes with its neighbour in the same finding.
    for order in (range(len(pieces)), reversed(range(len(pieces)))):
        for before, at in pairwise(order):
            if at not in owners and before in owners and pieces[at][0] is pieces[before][0]:
                owners[at] = owners[before][-1:]
    claimed = {}
    for each in found:
        if own := [pieces[at] for at in sorted(owners) if each.id in owners[at]]:
            claimed[each.id] = _as_read(each, own)
    return claimed, [finding for finding in local if finding not in quoted]


def _tiles(text: str) -> list[str]:
    """Its sentences, with all that stands between them."""
    starts = [span.start for span in sentence_spans_of(text)[1:]]
    return [text[start:end] for start, end in pairwise([0, *starts, len(text)])]


def _places(quote: str, sentences: list[str], taken: dict[int, list[str]]) -> list[int]:
    """The sentences that a quote covers. If it stands twice, the place that is still free."""
    places: list[int] = []
    for part in _tiles(quote):
        wanted = " ".join(words(part))
        holders = [at for at, text in enumerate(sentences) if wanted and f" {wanted} " in f" {text} "]
        # The quote may begin with a label that is no part of the sentence.
        holders = holders or [
            at for at, text in enumerate(sentences) if text.count(" ") > 1 and text in wanted
        ]
        places += sorted(holders, key=lambda at: (at in taken, abs(at - places[-1]) if places else 0))[:1]
    return places


def _as_read(found: _Found, pieces: list[tuple[ReviewFinding, str]]) -> ReviewFinding:
    """What the critic labelled stays as it was labelled."""
    sources = list(dict.fromkeys(finding for finding, _ in pieces))
    source = min(sources, key=lambda each: (not each.is_labelled, each.priority or 6))
    kind: Kind = "note" if found.kind == "fixed" else found.kind
    if source.is_labelled and (found.kind != "fixed" or source.replacement is not None):
        kind = source.kind
    given = source.priority if source.is_labelled else None
    text = "".join(text if text[-1:].isspace() else text + " " for _, text in pieces).strip()
    priority = given or get_args(_Severity).index(found.severity) or None
    says_fixed = source.says_fixed and source.is_labelled
    return replace(
        source, says_fixed=says_fixed, text=text, kind=kind, priority=priority if kind in REQUESTS else None
    )
