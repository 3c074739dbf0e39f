"""Sorts the sentences of a paragraph, and keeps together those that make one point."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from app.judges.opinions import Opinion, similarity
from app.judges.review_judge import ReviewJudge
from app.judges.wording import plain
from app.revisions.critiques.reading import Remark
from app.revisions.critiques.schemas import DEFAULT_PRIORITY, Kind, leading_kind

_MAX_SENTENCES = 4
_SURE_NOTE = 0.6
_CHANGES_SUBJECT = re.compile(
    r"\W*(?:also|additionally|in addition|further(?:more)?|moreover|second(?:ly)?|third(?:ly)?|next|lastly"
    r"|finally|another|separately|overall|i also)\b"
)
_GOES_ON = re.compile(
    r"\W*(?:(?:this|these|that)\b(?! (?:paper|manuscript|article|study|work|draft|document|report|case)\b)"
    r"|(?:such|for (?:example|instance)|e\.g|in particular|specifically|otherwise|if (?:so|yes|not)"
    r"|do you mean|does (?:that|this)|only then|instead)\b)"
)
_REFERS_BACK = re.compile(
    r"\b(?:them|they|here|instead|one\W*$"
    r"|(?:this|these|that|it)(?=\W*$| (?:is|be|could|should|with|to|in|up|by|out)\b))"
)
_EMPTY_IT = re.compile(r"\bit (?:is|would|could|might|may)\b")


class _Sentence(NamedTuple):
    text: str
    kind: Kind
    opinion: Opinion


def sort_prose(remarks: Sequence[Remark], judge: ReviewJudge) -> list[Remark]:
    """Every remark that comes back has a kind."""
    done = [remark for remark in remarks if remark.kind and len(remark.sentences) == 1]
    paragraphs = [remark for remark in remarks if not remark.kind or len(remark.sentences) > 1]
    opinions = iter(judge.read([(text, None) for paragraph in paragraphs for text in paragraph.sentences]))
    position = 0
    for paragraph in paragraphs:
        read = [(text, next(opinions)) for text in paragraph.sentences]
        sentences = [
            _Sentence(text, paragraph.kind or _kind(opinion, paragraph), opinion) for text, opinion in read
        ]
        for thread in _threads(sentences, paragraph.in_item):
            position += 1
            kind = leading_kind(sentence.kind for sentence in thread)
            done.append(
                replace(
                    paragraph,
                    sentences=tuple(sentence.text for sentence in thread),
                    kind=kind,
                    priority=DEFAULT_PRIORITY if kind == "suggestion" else None,
                    position=position,
                )
            )
    return done


def _kind(opinion: Opinion, paragraph: Remark) -> Kind:
    """Critics keep their bullets for what they want changed, so a doubtful note there is not one."""
    if opinion.role == "note" and paragraph.in_item and opinion.roles["note"] < _SURE_NOTE:
        return "weakness" if opinion.roles["weakness"] > opinion.roles["suggestion"] else "suggestion"
    return opinion.role


def _threads(sentences: list[_Sentence], in_item: bool) -> Iterator[list[_Sentence]]:
    thread = sentences[:1]
    for sentence in sentences[1:]:
        if len(thread) < _MAX_SENTENCES and _continues(thread, sentence, in_item):
            thread.append(sentence)
        else:
            yield thread
            thread = [sentence]
    yield thread


def _continues(thread: list[_Sentence], sentence: _Sentence, in_item: bool) -> bool:
    before, last = leading_kind(earlier.kind for earlier in thread), thread[-1]
    wording = plain(sentence.opinion.text)
    goes_on = bool(_GOES_ON.match(wording))
    if "strength" in (before, sentence.kind):
        return goes_on and before == sentence.kind
    if before == "note":
        # A complaint is of no use without the quotation or the fact that it is about.
        quotes = len(plain(last.opinion.text).strip()) < len(last.opinion.text) / 2
        return sentence.kind != "note" and (goes_on or quotes)
    if goes_on or sentence.kind == "note" or _CHANGES_SUBJECT.match(wording):
        return goes_on
    if _REFERS_BACK.search(_EMPTY_IT.sub("", wording)):
        return True
    closeness = max(similarity(earlier.opinion, sentence.opinion) for earlier in thread)
    if last.kind == "weakness" and sentence.kind == "suggestion":
        shares_words = any(earlier.opinion.subject & sentence.opinion.subject for earlier in thread)
        return (
            in_item
            or shares_words
            or bool(re.search(r"\bit\b", _EMPTY_IT.sub("", wording)))
            or closeness >= 0.25
        )
    return closeness >= (0.3 if in_item else 0.5 if last.kind != sentence.kind else 0.6)
