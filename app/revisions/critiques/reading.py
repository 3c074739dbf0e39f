"""Critiques, however they were written, as one list of remarks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from app.revisions.critiques.markup import Passage, Review
from app.revisions.critiques.schemas import DEFAULT_PRIORITY, Category, Critique, Kind
from app.revisions.critiques.scores import stated_score
from app.revisions.critiques.splitting import review_sentences
from app.wire import letters_of

_CATEGORIES: dict[str, Category] = {letters_of(category): category for category in get_args(Category)}
_PRIORITIES = {"critical": 1, "urgent": 1, "highest": 1, "high": 2, "medium": 3, "low": 4, "lowest": 5}
# What a critic writes under a heading that must not stay empty.
_NOTHING = re.compile(
    r"(?:none|nothing|nil|na|notapplicable|no(?:major|significant|further|other)?"
    r"(?:strengths|weaknesses|suggestions|issues|concerns))(?:noted|found|identified|toadd|toreport|atthistime)?"
)


@dataclass(frozen=True)
class Remark:
    """One thing that one critic said. In prose it may take a few sentences."""

    critic: str
    sentences: tuple[str, ...]
    kind: Kind | None  # None until prose is sorted
    is_listed: bool = True  # the critic gave its kind
    category: Category | None = None
    section: str | None = None  # as the critic named it
    heading: str | None = None  # in the review, above it
    priority: int | None = None
    in_item: bool = False  # prose under one bullet
    position: int = 0  # in the prose; the order of a list means nothing

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


@dataclass(frozen=True)
class Reading:
    critique: Critique  # with the score and verdict that its text gives
    remarks: list[Remark]  # a paragraph of prose is still one remark


def read(critique: Critique) -> Reading:
    review = Review(critique.text or "")
    remarks = list(remarks_in(critique, review))
    in_passing = (
        stated_score(text) for remark in remarks if not remark.is_listed for text in remark.sentences
    )
    score = next((score for score in (critique.score, review.score, *in_passing) if score is not None), None)
    filled = critique.model_copy(update={"score": score, "verdict": critique.verdict or review.verdict})
    return Reading(filled, remarks)


def remarks_in(critique: Critique, review: Review) -> Iterator[Remark]:
    for remark in _as_written(critique, review):
        says_nothing = remark.kind and len(remark.text) < 60 and _NOTHING.fullmatch(letters_of(remark.text))
        yield replace(remark, kind="note", priority=None) if says_nothing else remark


def _as_written(critique: Critique, review: Review) -> Iterator[Remark]:
    critic = critique.critic
    lists: Sequence[tuple[Kind, list[str]]] = (
        ("strength", critique.strengths),
        ("weakness", critique.weaknesses),
    )
    for kind, texts in lists:
        yield from (Remark(critic, (text.strip(),), kind) for text in texts)
    for suggestion in critique.suggestions:
        given = suggestion.model_dump(include={"category", "section", "priority"})
        yield Remark(critic, (suggestion.text.strip(),), "suggestion", **given)
    for passage in review:
        yield _remark(critic, passage)


def _remark(critic: str, passage: Passage) -> Remark:
    whole = passage.is_item and (passage.kind is not None or passage.has_code)
    remark = Remark(
        critic,
        (passage.text,) if whole else tuple(review_sentences(passage.text)),
        passage.kind,
        is_listed=passage.kind is not None,
        heading=passage.heading,
        in_item=passage.is_item,
    )
    if passage.kind != "suggestion":
        return remark
    category = passage.fields.get("category")
    return replace(
        remark,
        category=_CATEGORIES.get(letters_of(category), "other") if category else None,
        section=passage.fields.get("section"),
        priority=_priority(passage.fields.get("priority", "")),
    )


def _priority(written: str) -> int:
    if number := re.match(r"[Pp]?(\d{1,3})", written):
        return min(max(int(number[1]), 1), 5)
    return _PRIORITIES.get(letters_of(written.partition(" ")[0]), DEFAULT_PRIORITY)
