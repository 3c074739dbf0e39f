"""Each question in a query is answered by itself, and the answers are put together."""

from collections.abc import Sequence

from app.answers.camps import find_camps
from app.answers.candidates import Candidate, find_candidates
from app.answers.draft import Draft, voices
from app.answers.extract import ANSWERS, Extractor
from app.answers.listing import listed_answer
from app.answers.question import Question
from app.answers.ranking import rank
from app.grounding.local import LocalChecker
from app.judges.panel import Judges
from app.sources.source import Passage
from app.text.escape import escape_markdown, one_line

_PARTLY_ANSWERED = 0.5  # a certainty that gives low confidence
_GUESS = 0.3  # the directness below which the reader only points at some name


class Part:
    def __init__(
        self, question: Question, passages: list[Passage], verifier: LocalChecker, judges: Judges
    ) -> None:
        self.question = question
        self.ranked = rank(question, passages, judges)
        self._passages, self._judges = passages, judges
        self._candidates = find_candidates(question, self.ranked, judges)
        camps = find_camps(question, self._candidates, judges)
        self._camps = camps if camps and _answers(question, camps[0].speaker, self._candidates) else []
        self._extractor = Extractor(question, verifier, judges)
        self.disputes = self._extractor.disputes(self._camps)

    def draft(self, *, brief: bool) -> Draft:
        listed = None if self.disputes else listed_answer(self.question, self._passages, self._judges)
        return listed or self._extractor.draft(self._candidates, self._camps, brief=brief)


def _answers(question: Question, lead: Candidate, candidates: list[Candidate]) -> bool:
    """Any page on the subject has names, so for a person or a place the reader must be surer."""
    best_read = max((one.directness for one in candidates if one.answer), default=0)
    guessed = lead.answer is not None and question.wanted in ("person", "place") and best_read < _GUESS
    return lead.strength >= ANSWERS and not guessed


def joined(parts: Sequence[Part]) -> Draft:
    """A paragraph for each part. The whole is as certain, and as well confirmed, as the weakest."""
    drafts = [part.draft(brief=len(parts) > 1) for part in parts]
    answered = [draft for draft in drafts if draft.claims]
    if len(parts) == 1 or not answered:
        return drafts[0]
    whole = Draft(
        disputes=[found for draft in drafts for found in draft.disputes],
        agreeing=min((draft.agreeing for draft in answered), key=voices),
        certainty=min(draft.certainty or _PARTLY_ANSWERED for draft in drafts),
    )
    for part, draft in zip(parts, drafts, strict=True):
        said = {claim.text for claim in whole.claims}
        if draft.claims and not draft.disputes and all(claim.text in said for claim in draft.claims):
            continue
        asked = escape_markdown(one_line(part.question.text), starts_line=False)
        whole.pieces += [
            "\n\n" if whole.pieces else "",
            *(draft.pieces or [f"The sources do not answer “{asked}”"]),
        ]
    return whole
