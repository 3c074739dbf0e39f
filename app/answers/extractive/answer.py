"""The answer without a language model: the units that most likely hold it, quoted."""

import re
from dataclasses import replace

from app.answers.confidence import outdated_by
from app.answers.context import AnswerContext, Query
from app.answers.draft import (
    AnswerDraft,
    DraftDisagreement,
    Retrieval,
    disagreement_of,
    independent_count,
    positions_text,
)
from app.answers.extractive.disagreements import answer_clusters
from app.answers.extractive.quoting import announced_by, entries_under, lead_in_of, length, listing, quotation
from app.answers.extractive.ranking import RankedUnit, rank, sigmoid
from app.answers.extractive.search import is_question, search
from app.grounding.checker import ClaimText, Finding
from app.run import Run
from app.sources.units import Unit
from app.text.escape import escape_markdown, one_line
from app.text.terms import keys_of

_ANSWERS_FROM = 0.3  # the chance below which the sources do not answer
_MOST_WORDS = 65
_MOST_CLAIMS = 4
_WORTH_ADDING = 0.05  # of the best candidate's share
_WORTH_OFFERING = 0.3
_WORTH_LISTING = 0.2  # of all shares
_MOST_QUOTED_ALIKE = 3  # sources that give one answer in different words
_SAME_WORDS = 0.7
_PERIOD = re.compile(r"\b([a-z]{1,2}|(?=(?:19|20)\d\d\b))(\d{1,4})\b")
_UNSURE = 0.4  # a certainty that gives low confidence


class Extractor:
    """Making it blocks, while it ranks the units for each question of the query."""

    def __init__(self, context: AnswerContext, run: Run) -> None:
        self._parts = [_Question(question, context, run) for question in context.query.questions()]
        searches = [part.found for part in self._parts]
        places = dict.fromkeys(
            place for each in zip(*(one.order for one in searches), strict=True) for place in each
        )
        judged = sorted((logit, place) for each in searches for place, logit in each.relevance.items())
        self.retrieval = Retrieval(
            units=[context.units[place] for place in places],
            relevance={context.units[place].source.id: sigmoid(logit / 2) for logit, place in judged},
            disagreements=[part.disagreement for part in self._parts if part.disagreement],
        )
        if not all(each.judged for each in searches):
            detail = (
                "The judge for other languages could not be had, so the query was matched to the sources "
                "by its words. `synthesis prepare` fetches it."
            )
            run.cacheable = False
            run.warn("language_not_read", detail, "/query")

    def draft(self) -> AnswerDraft:
        """A paragraph for each question. The whole is as certain, and as well confirmed, as the weakest."""
        drafts = [part.draft(brief=len(self._parts) > 1) for part in self._parts]
        answered = [draft for draft in drafts if draft.claims]
        if len(drafts) == 1 or not answered:
            return drafts[0]
        whole = AnswerDraft(
            disagreements=self.retrieval.disagreements,
            agreeing=min((draft.agreeing for draft in answered), key=independent_count),
            certainty=min(draft.certainty or _UNSURE for draft in drafts),
        )
        for part, draft in zip(self._parts, drafts, strict=True):
            said = {claim.text for claim in whole.claims}
            if draft.claims and not draft.disagreements and all(claim.text in said for claim in draft.claims):
                continue
            asked = escape_markdown(one_line(part.asked), starts_line=False)
            whole.pieces += ["\n\n" if whole.pieces else ""]
            whole.pieces += draft.pieces or [f"The sources do not answer “{asked}”"]
        whole.agreeing = tuple(
            each for each in whole.agreeing if any(each in one.cited for one in whole.claims)
        )
        return whole


class _Question:
    """The answer to one question."""

    def __init__(self, query: Query, context: AnswerContext, run: Run) -> None:
        self._checker, self._index = context.checker, context.checker.index
        self.found = search(query, self._index, run.judges)
        self.ranking = rank(self.found, self._index, run.judges)
        self.asked, self.query = query.text, self.found.query
        answers = self.ranking.chance >= _ANSWERS_FROM and not self._asks_for_another_period()
        self._clusters = answer_clusters(self.ranking.candidates, self.found, run.judges) if answers else []
        self.disagreement: DraftDisagreement | None = None
        if len(self._clusters) > 1:
            sides = [self._position(cluster)[0] for cluster in self._clusters]
            self.disagreement = disagreement_of(query.text, sides)

    def draft(self, *, brief: bool) -> AnswerDraft:
        if not self._clusters:
            return AnswerDraft()
        draft = (
            self._both_sides(self.disagreement) if self.disagreement else self._list() or self._best(brief)
        )
        # The chance that there is an answer, and that it is the leading one.
        draft.certainty = self.ranking.chance * sum(each.share for each in self._clusters[0])
        if not self.found.judged:
            draft.certainty = min(draft.certainty, _UNSURE)
        return draft

    def _asks_for_another_period(self) -> bool:
        """Whether it names a year or a code, such as FY24, that no source has, and the best unit another."""
        stated = _PERIOD.findall(self.ranking.candidates[0].unit.statement.casefold())
        for prefix, digits in _PERIOD.findall(self.query.text.casefold()):
            unknown = not any(self._index.scores({key: 1}).any() for key in keys_of(prefix + digits))
            if unknown and any(
                prefix == theirs and len(digits) == len(other) and digits != other for theirs, other in stated
            ):
                return True
        return False

    def _both_sides(self, found: DraftDisagreement) -> AnswerDraft:
        pieces = positions_text(found, english=self.query.english)
        if self.query.timely and (day := outdated_by(found)):
            pieces.append(f"\n\nThe newest source, from {day.isoformat()}, holds a minority view.")
        return AnswerDraft(pieces, disagreements=[found], agreeing=found.positions[0].cited)

    def _position(self, cluster: list[RankedUnit]) -> tuple[list[Finding], RankedUnit]:
        """Claims that cite the independent sources of one answer, and the unit of the first.

        That is the unit whose words most of the others have. A source that does not back it is quoted too.
        """
        given = [each.answer for each in cluster if each.answer]
        cluster = [each for each in cluster if not (each.answer and any(map(each.answer.is_part_of, given)))]
        keys = [self._keys(each.unit, each.unit.statement) for each in cluster]

        def echoes(member: RankedUnit) -> int:
            own = self._keys(member.unit)
            return sum(len(own & theirs) >= _SAME_WORDS * len(own) for theirs in keys)

        first = max(cluster, key=echoes)
        claim = self._quoted(first.unit)
        claims = [self._with_backers(claim) if echoes(first) > 1 else claim]
        for each in cluster:
            cited = {source.independent_id for one in claims for source in one.cited}
            if len(claims) < _MOST_QUOTED_ALIKE and each.unit.source.independent_id not in cited:
                claim = self._quoted(each.unit)
                claims = [_merged(one, claim) if one.text == claim.text else one for one in claims]
                claims += [claim] * all(one.text != claim.text for one in claims)
        return claims, first

    def _list(self) -> AnswerDraft | None:
        """Steps, a list or code, if the query is about all of it rather than about one entry."""
        lead, units = self._clusters[0][0], self._index.units
        members: dict[int, list[RankedUnit]] = {}
        for each in self.ranking.candidates:
            if (place := lead_in_of(each.place, self._index)) is not None:
                members.setdefault(place, []).append(each)
        for place, (best, *others) in members.items():
            # Entries that are each unlikely may be likely together.
            likely = best is lead or (
                len(others) > 1 and sum(one.share for one in (best, *others)) >= _WORTH_LISTING
            )
            if likely and not self._singles_out(best, place):
                before = [each for unit in units[best.place : place] for each in (self._quoted(unit), " ")]
                pieces = listing(self._quoted(units[place]), entries_under(place, self._index))
                return AnswerDraft([*before, *pieces], agreeing=(best.unit.source,))
        return None

    def _singles_out(self, entry: RankedUnit, place: int) -> bool:
        """Whether the entry has a word of the query that the rest of the list under `place` lacks."""
        lead_in = self._index.units[place]
        if entry.unit.start <= lead_in.start or entry.unit.kind == "code":
            return False
        asked = keys_of(self.query.text, self.query.language)
        entries = [set().union(*map(self._keys, each)) for each in entries_under(place, self._index)]
        shared = self._keys(lead_in, lead_in.statement) | (
            set.intersection(*entries) if len(entries) > 1 else set()
        )
        return bool(asked & self._keys(entry.unit) - shared) or not (
            asked & self._keys(lead_in) or lead_in.text.endswith(":")
        )

    def _best(self, brief: bool) -> AnswerDraft:
        """The likeliest answer with its sources, then the next likeliest units while there is room."""
        lead = self._clusters[0][0]
        # A figure that only comes near the leading one would read as a second answer.
        cluster = [each for each in self._clusters[0] if each is lead or _share_a_term(each, lead)]
        (first, *alike), last = self._position(cluster)
        claims, agreeing = [*self._antecedent(last), first], list(first.cited)
        claims += [self._quoted(unit, first.text) for unit in announced_by(last.place, self._index)]
        for claim in () if brief else alike:
            if length([*claims, claim]) <= _MOST_WORDS:
                claims.append(claim)
                agreeing += claim.cited
        for each in () if brief else self.ranking.candidates:
            if len(claims) < _MOST_CLAIMS and self._adds(each, lead, claims):
                within = each.unit.context[: len(last.unit.context)] == last.unit.context
                claim = self._quoted(each.unit, " ".join(one.text for one in claims[-2:]) if within else "")
                if length([*claims, claim]) <= _MOST_WORDS:
                    claims.append(claim)
                    last = each
        pieces: list[str | Finding] = [piece for claim in claims for piece in (" ", claim)]
        return AnswerDraft(pieces[1:], agreeing=tuple(agreeing))

    def _adds(self, candidate: RankedUnit, lead: RankedUnit, claims: list[Finding]) -> bool:
        """Whether it is likely enough to be the answer, and is not said or cited already."""
        unit = candidate.unit
        if any(candidate is each for each in self._clusters[0][1:]) or self._is_another_row(unit, lead.unit):
            return False
        # Another figure beside the likeliest one misleads, unless that is unconfirmed and hardly likelier.
        if _competes(candidate, lead) and len(self._clusters[0]) > 1:
            return False
        if candidate.share < (_WORTH_OFFERING if _competes(candidate, lead) else _WORTH_ADDING) * lead.share:
            return False
        quoted = any(
            one.source is unit.source and one.start == unit.start for each in claims for one in each.quotes
        )
        if unit.kind == "heading" or unit.text.endswith(":") or (quoted and unit.kind != "field"):
            return False
        own = self._keys(unit, self._quoted(unit).text) - keys_of(self.query.text, self.query.language)
        return not own <= self._keys(unit, " ".join(claim.text for claim in claims))

    def _is_another_row(self, unit: Unit, lead: Unit) -> bool:
        """Whether both are cells, and the query names the row of the likelier one and not this one's."""
        if not (unit.kind == lead.kind == "field" and unit.source is lead.source):
            return False
        asked = keys_of(self.query.text, self.query.language)
        own, leading = (self._keys(each, " ".join(each.context)) & asked for each in (unit, lead))
        return own < leading

    def _keys(self, unit: Unit, text: str | None = None) -> set[str]:
        """Those of the unit's text, or of another text in its language."""
        return keys_of(text or unit.text, self._index.languages[unit.source.id])

    def _antecedent(self, lead: RankedUnit) -> list[Finding]:
        """The sentence before it, if only that one names what the query asks about."""
        unit, before = lead.unit, self._index.units[lead.place - 1]
        if (
            not lead.place
            or unit.kind != "sentence"
            or (before.source, before.group) != (unit.source, unit.group)
        ):
            return []
        asked = keys_of(self.query.text, self.query.language)
        missing = asked - self._keys(unit, self._quoted(unit).text)
        needed = 2 * len(missing & self._keys(before)) >= len(asked) > 0
        claim = self._quoted(before)
        rival = any(each.unit is before and _competes(each, lead) for each in self.ranking.candidates)
        if rival or is_question(before) or not needed or length([claim, self._quoted(unit)]) > _MOST_WORDS:
            return []
        return [self._with_backers(claim) if len(self._index.numbers) > 1 else claim]

    def _with_backers(self, claim: Finding) -> Finding:
        """Cited also to the sources that the checker finds to support all of it."""
        [checked] = self._checker.verify([ClaimText(claim.text.strip("“…”"))])
        quotes = tuple(quote for quote in checked.quotes if quote.source not in claim.cited)
        if checked.verdict != "supported" or claim.cited[0] not in checked.cited:
            return claim
        return _merged(claim, replace(checked, quotes=quotes))

    def _quoted(self, unit: Unit, said: str = "") -> Finding:
        return quotation(unit, self.query, self._index, said)


def _share_a_term(a: RankedUnit, b: RankedUnit) -> bool:
    """Whether their short answers have a word or an exact value in common."""
    return bool(a.answer and b.answer and a.answer.keys & b.answer.keys)


def _competes(other: RankedUnit, lead: RankedUnit) -> bool:
    """Whether it gives another figure of the kind that the leading unit gives."""
    return bool(lead.answer and other.answer and lead.answer.figures and lead.answer.excludes(other.answer))


def _merged(claim: Finding, backing: Finding) -> Finding:
    cited = tuple(dict.fromkeys([*claim.cited, *backing.cited]))
    return replace(claim, cited=cited, quotes=(*claim.quotes, *backing.quotes))
