"""The sentences of a review. Critics quote and cite so much that a plain split cuts many in two."""

import re

from app.text.sentences import Span, sentence_spans

_MAX_ASIDE = 400  # a bracket or quotation that stays open for longer was never going to be closed
_WORD = re.compile(r"[^\W\d_]{2}")


def review_sentences(text: str) -> list[str]:
    spans: list[Span] = []
    for span in sentence_spans(text):
        if spans and _is_unfinished(text, spans[-1], span):
            spans[-1] = Span(spans[-1].start, span.end)
        elif spans and text.endswith(' "', 0, spans[-1].end) and spans[-1].end == span.start:
            # The mark opens this sentence's quotation; it does not close the last one.
            spans[-1] = Span(spans[-1].start, span.start - 2)
            spans.append(Span(span.start - 1, span.end))
        else:
            spans.append(span)
    return [span.of(text) for span in spans] or [text]


def _is_unfinished(text: str, last: Span, following: Span) -> bool:
    if following.end - last.start > _MAX_ASIDE:
        return False
    before, after = last.of(text), following.of(text)
    in_aside = any(before.count(opens) > before.count(closes) for opens, closes in ("()", "“”"))
    after_quotation = before.endswith(("”", '"')) and after[0].islower()
    return in_aside or after_quotation or not (_WORD.search(before) and _WORD.search(after))
