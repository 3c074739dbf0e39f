"""A review's passages as findings: one thing that one critic said, with its reasons and its remedy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import fmean
from typing import get_args

from app.judges.classifier import Features, classifier
from app.judges.encoder import Floats
from app.judges.panel import Judges
from app.judges.roles import ASKING, FAULTING, ReviewSentence, classify, plain, review_sentences
from app.revisions.critiques.draft import Sections
from app.revisions.critiques.labels import Label, label_of
from app.revisions.critiques.layout import ReviewPassage
from app.revisions.critiques.reviews import Review
from app.revisions.critiques.schemas import REQUESTS, Category, Kind, Point
from app.revisions.critiques.scores import bare, scores_in
from app.text.language import is_english
from app.text.sentences import Span
from app.text.words import STOP_WORDS, terms, words
from app.wire import letters_of

_CATEGORIES: dict[str, Category] = {letters_of(category): category for category in get_args(Category)}
_MOST_SENTENCES = 8  # of a whole passage, that are classified
# A lost request costs more than a needless decision, and critics keep their lists for requests.
_REQUEST_IN_LIST, _REQUEST_IN_PROSE, _REQUEST_IN_FRAME = 0.3, 0.4, 0.7
_NEW_FINDING = 0.3
_BLOCKER = 0.4
_SURE = 0.6


@dataclass(frozen=True, eq=False)
class ReviewFinding:
    critic: str
    text: str
    kind: Kind
    sentences: tuple[ReviewSentence, ...]
    vector: Floats
    priority: int | None = None  # only if the critic gave one
    category: Category | None = None
    section: str | None = None  # only if the critic pointed at one
    quote: str | None = None
    replacement: str | None = None
    says_fixed: bool = False
    is_foreign: bool = False  # the judges cannot read it
    is_labelled: bool = False  # the critic gave its kind or its priority
    earlier: Point | None = None  # it stands for this point of an earlier round

    @property
    def is_request(self) -> bool:
        return self.kind in REQUESTS

    @cached_property
    def gist(self) -> ReviewSentence:
        """The sentence that asks for something, or else the one that says most."""
        return max(
            self._telling, key=lambda each: each.chance(*ASKING) + each.chance(*FAULTING, "strength") / 4
        )

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(term for each in self.sentences for term in terms(each.text))

    def chance(self, *roles: str) -> float:
        """The probability of these roles, in the sentence that has them most."""
        return max(each.chance(*roles) for each in self._telling)

    @property
    def _telling(self) -> Sequence[ReviewSentence]:
        """A title of a word or two has no role."""
        return [each for each in self.sentences[:1] if each.text.count(" ") > 1] + [
            *self.sentences[1:]
        ] or self.sentences


def findings_of_points(points: Sequence[Point], judges: Judges) -> list[ReviewFinding]:
    texts = [
        [span.of(point.text) for span in sentence_spans_of(point.text)[:_MOST_SENTENCES]] for point in points
    ]
    read = iter(classify([text for own in texts for text in own], judges))
    vectors = judges.embed([plain(point.text) for point in points])
    return [
        ReviewFinding(
            point.supporters[0],
            point.text,
            point.kind,
            tuple(next(read) for _ in own),
            vector,
            is_foreign=not is_english(point.text),
            earlier=point,
        )
        for point, own, vector in zip(points, texts, vectors, strict=True)
    ]


def findings_in(review: Review, sections: Sections, judges: Judges) -> list[ReviewFinding]:
    spans = [
        sentence_spans_of(each.text)[: _MOST_SENTENCES if each.is_whole else None] for each in review.passages
    ]
    texts = [
        span.of(passage.text) for passage, own in zip(review.passages, spans, strict=True) for span in own
    ]
    read = iter(classify(texts, judges))
    passages = _with_blocking_headings(review.passages, judges)
    if review.critique.score is not None:
        read = map(_note_if_score, read)
    parts = [
        (part, sentences)
        for passage, own in zip(passages, spans, strict=True)
        for part, sentences in _parts(passage, own, [next(read) for _ in own])
        if review.critique.score is None or not _is_only_a_score(part.text)
    ]
    vectors = judges.embed([plain(part.text) for part, _ in parts])
    return [
        _finding(review.critique.critic, part, sentences, vector, sections)
        for (part, sentences), vector in zip(parts, vectors, strict=True)
    ]


def _with_blocking_headings(passages: list[ReviewPassage], judges: Judges) -> list[ReviewPassage]:
    """A heading such as "Before this can ship" has no label, and still makes blockers of its entries."""
    headings = sorted({each.heading for each in passages if each.heading and not label_of(each.heading)})
    roles = zip(headings, classify(headings, judges), strict=True)
    blocking = {heading for heading, read in roles if read.chance("blocker") > _SURE}
    return [
        replace(each, label=each.label.over(Label(priority=1))) if each.heading in blocking else each
        for each in passages
    ]


def _note_if_score(sentence: ReviewSentence) -> ReviewSentence:
    if scores_in(sentence.text, in_prose=True) and len(words(sentence.text)) <= 14:
        return replace(sentence, roles={role: float(role == "note") for role in sentence.roles})
    return sentence


def sentence_spans_of(text: str) -> list[Span]:
    """A title and a field end at their line's end, with or without a full stop."""
    starts = [0, *(at + 1 for at in range(len(text) - 1) if text[at] == "\n" and not text[at + 1].islower())]
    lines = [Span(*pair) for pair in pairwise([*starts, len(text)]) if words(Span(*pair).of(text))]
    return [
        Span(line.start + span.start, line.start + span.end)
        for line in lines
        for span in review_sentences(line.of(text))
    ] or [Span(0, len(text))]


def _parts(
    passage: ReviewPassage, spans: list[Span], sentences: list[ReviewSentence]
) -> Iterator[tuple[ReviewPassage, list[ReviewSentence]]]:
    """A paragraph is cut where its matter changes. A whole passage only sheds a closing courtesy."""
    text, last = passage.text, passage.paragraphs[-1] if passage.paragraphs else ""
    if passage.is_whole:
        closing = [at for at, span in enumerate(spans) if span.start >= len(text) - len(last)]
        is_courtesy = closing and all(sentences[at].chance("note", "strength") > 0.5 for at in closing)
        is_plain = last[:1].isalpha() and ":" not in last[:20] and len(passage.paragraphs) > 1
        cuts = closing[:1] if is_plain and is_courtesy else []
    else:
        chances = classifier("boundaries").chances(
            [boundary_features(sentences, at) for at in range(1, len(spans))]
        )
        cuts = [at for at, chance in enumerate(chances, 1) if chance["new"] > _NEW_FINDING]
        # "This is a blocker" belongs to the request that it follows, or else to the one that it announces.
        cuts = [at for at in cuts if sentences[at].chance("blocker") < 0.5 or sentences[at - 1].request < 0.5]
        cuts = [at for at in cuts if at - 1 not in (0, *cuts) or sentences[at - 1].chance("blocker") < 0.5]
    if not cuts:
        yield passage, sentences
        return
    for first, stop in pairwise([0, *cuts, len(spans)]):
        own = text[spans[first].start if first else 0 : spans[stop].start if stop < len(spans) else None]
        part = (
            ReviewPassage([own], is_whole=False)
            if passage.is_whole and first
            else replace(passage, title="", paragraphs=[own])
        )
        yield part, sentences[first:stop]


def boundary_features(sentences: Sequence[ReviewSentence], at: int) -> Features:
    """What tells whether the sentence at this place in a paragraph begins a new finding."""
    before, sentence = sentences[max(0, at - 3) : at], sentences[at]
    groups = {
        "asks": ASKING,
        "faults": FAULTING,
        "blocks": ("blocker",),
        "praises": ("strength",),
        "notes": ("note", "nothing"),
    }
    said = words(sentence.text)
    return {
        f"{first} {second}": before[-1].chance(*groups[first]) * sentence.chance(*groups[second])
        for first in groups
        for second in groups
    } | {
        "similarity": 3 * max(float(each.vector @ sentence.vector) for each in before),
        "shared terms": min(
            2, len({*terms(" ".join(each.text for each in before))} & {*terms(sentence.text)})
        )
        / 2,
        "length": min(len(said), 24) / 8,
        "second sentence": at == 1,
        "asks again": max(each.chance(*ASKING) for each in before) * sentence.chance(*ASKING),
        "like the next": 3
        * max((float(each.vector @ sentence.vector) for each in sentences[at + 1 : at + 2]), default=0.2),
        "asked before": max(each.chance(*ASKING) for each in before) * sentence.request,
        **{f"opens {word}": 1 for word in said[:1]},
        **{f"has {word}": 1 for word in said[:6] if word in STOP_WORDS},
    }


def _is_only_a_score(text: str) -> bool:
    return any(not bare(text[: score.start] + text[score.end :]) for score in scores_in(text[:30]))


def _finding(
    critic: str, passage: ReviewPassage, sentences: list[ReviewSentence], vector: Floats, sections: Sections
) -> ReviewFinding:
    category = passage.fields.get("category")
    finding = ReviewFinding(
        critic,
        passage.text,
        "note",
        tuple(sentences),
        vector,
        category=_CATEGORIES.get(letters_of(category), "other") if category else None,
        section=sections.named(passage.fields.get("section"))
        or sections.pointed_at(passage.text, passage.heading),
        quote=passage.quote,
        replacement=passage.replacement,
        is_foreign=not is_english(passage.text),
    )
    if passage.replacement is None and _says_fixed(finding, passage.label):
        return replace(finding, says_fixed=True, is_labelled=passage.label.kind == "note")
    kind = _kind(finding, passage)
    is_blocker = not (passage.is_listed and passage.label.kind) and finding.chance("blocker") > _BLOCKER
    priority = passage.label.priority or (1 if is_blocker else None)
    is_labelled = kind != "note" and bool(passage.label.priority or (passage.label.kind and passage.is_whole))
    return replace(
        finding, kind=kind, priority=priority if kind in REQUESTS else None, is_labelled=is_labelled
    )


def _says_fixed(finding: ReviewFinding, label: Label) -> bool:
    if label.kind == "note":
        return True
    if finding.is_foreign or label.kind in ("strength", "suggestion"):
        return False
    fixed = finding.chance("fixed", "all fixed")
    if finding.text.startswith(("✅", "✔", "☑")):
        return fixed > finding.chance("strength")
    still_wanted = max(finding.chance(*ASKING), finding.sentences[-1].request)
    return fixed > (_SURE if label != Label() else 0.45) and still_wanted < 0.5


def _kind(finding: ReviewFinding, passage: ReviewPassage) -> Kind:
    label = passage.label
    if finding.is_foreign or passage.replacement is not None:
        return label.kind or "weakness"  # so that it gets a decision
    is_aside = not passage.is_whole and all(each.chance("note") > _SURE for each in finding.sentences)
    is_signature = passage.is_frame and len(words(finding.text)) < 3
    if is_aside or is_signature or all(each.chance("nothing") > 0.5 for each in finding.sentences):
        return "note"
    if label.kind:
        return label.kind
    request = finding.chance(*ASKING, *FAULTING)
    enough = (
        _REQUEST_IN_LIST if passage.is_whole else _REQUEST_IN_FRAME if passage.is_frame else _REQUEST_IN_PROSE
    )
    if label.priority or request > enough:
        return "suggestion" if finding.chance(*ASKING) > min(0.5, finding.chance(*FAULTING)) else "weakness"
    is_praise = fmean(each.chance("strength") - each.chance("note") for each in finding.sentences) > 0
    return "strength" if is_praise or finding.chance("strength") > _SURE else "note"
