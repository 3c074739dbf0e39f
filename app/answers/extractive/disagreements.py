"""Finds the sources that give the leading answer, and those that give another."""

from app.answers.extractive.ranking import RankedUnit
from app.answers.extractive.search import SearchResult
from app.errors import StartupError
from app.judges.panel import Judges
from app.text.terms import keys_of

_SECONDS_FROM = 2.0  # the reader's margin from which a unit counts as giving its answer
_SURE = 13.0  # a margin above which no reading is surer
_MARGIN_WITHIN = 3.0
_READ_FROM = -2.0
_RELEVANCE_WITHIN = 4.0  # of the leader's
_PLAINLY_RELEVANT = 5.0
_SAME_SUBJECT = -5.0  # in relevance
_DENIES_ANSWER, _DENIES_SENTENCE = 0.5, 0.8
_NEARLY_ALL = 0.9
_MOST_RIVALS = 2


def answer_clusters(
    candidates: list[RankedUnit], found: SearchResult, judges: Judges
) -> list[list[RankedUnit]]:
    """The best candidate with those that agree with it, then a cluster for each answer that excludes it."""
    lead, *others = candidates
    heads = [lead]
    rivals = [each for each in others if _is_rival(each, lead, others) or _may_deny(each, lead)]
    for rival in rivals[: _MOST_RIVALS + 1] if found.judged else ():
        known = any(_same_page(rival, head) or (_has_answer(lead) and _agree(rival, head)) for head in heads)
        if not known and len(heads) <= _MOST_RIVALS and _contradict(lead, rival, lead, found, judges):
            heads.append(rival)
    clusters = [[head] for head in heads]
    for each in others:
        if any(_same_page(each, member) for cluster in clusters for member in cluster):
            continue
        if len(heads) > 1 and not _has_answer(lead):
            # With no few words to compare, it sides with the one that it does not deny.
            homes = [
                one
                for one in clusters
                if _may_deny(each, lead) and not _contradict(one[0], each, lead, found, judges)
            ]
        else:
            homes = [cluster for cluster in clusters if _seconds(each, cluster[0])]
        if len(homes) == 1:
            homes[0].append(each)
    return clusters


def _agree(a: RankedUnit, b: RankedUnit) -> bool:
    return bool(a.answer and b.answer and a.answer.agrees(b.answer))


def _seconds(other: RankedUnit, head: RankedUnit) -> bool:
    """The same figure is seldom read by chance. The same words must be read about as surely."""
    if not (other.answer and head.answer and _agree(other, head)):
        return False
    exact = bool(other.answer.figures and head.answer.figures) and other.relevance >= _SAME_SUBJECT
    return exact or other.answer.margin >= min(_SECONDS_FROM, head.answer.margin - 2)


def _has_answer(candidate: RankedUnit) -> bool:
    """False too where the reader points at nearly all of a sentence, as it does for a yes or a no."""
    answer, unit = candidate.answer, candidate.unit
    if not (answer and answer.margin >= _READ_FROM and answer.keys):
        return False
    return unit.kind != "sentence" or len(answer.text) < _NEARLY_ALL * len(unit.text)


def _same_page(a: RankedUnit, b: RankedUnit) -> bool:
    return a.unit.source.page == b.unit.source.page


def _is_rival(other: RankedUnit, lead: RankedUnit, everyone: list[RankedUnit]) -> bool:
    """Whether it gives something else about as squarely, from a page that does not side with the leader."""
    if not (other.answer and lead.answer and _has_answer(lead)) or _same_page(other, lead):
        return False
    page = [each for each in everyone if _same_page(each, other)]
    margin = other.answer.margin
    if any(each.answer and each.answer.margin >= margin and _agree(each, lead) for each in page):
        return False
    # The sentence before it may be the one that names the subject.
    relevance = max(each.relevance for each in page if 0 <= other.place - each.place <= 1)
    squarely = (
        _has_answer(other)
        and margin >= min(lead.answer.margin, _SURE) - _MARGIN_WITHIN
        and relevance >= lead.relevance - _RELEVANCE_WITHIN
    )
    return (squarely or _differs_only_in_its_figure(other, lead)) and other.answer.excludes(lead.answer)


def _differs_only_in_its_figure(other: RankedUnit, lead: RankedUnit) -> bool:
    """False after another sentence, which may name another subject."""
    if (
        not (other.answer and other.answer.figures and other.relevance >= 0)
        or other.unit.start > other.unit.group
    ):
        return False
    return keys_of(other.unit.statement) - other.answer.keys <= keys_of(lead.unit.statement)


def _may_deny(other: RankedUnit, lead: RankedUnit) -> bool:
    """For an answer that is no few words, such as a yes, whole sentences have to be compared."""
    near = min(other.relevance, lead.relevance) >= max(_PLAINLY_RELEVANT, lead.relevance - _RELEVANCE_WITHIN)
    return not _has_answer(lead) and near and not _same_page(other, lead)


def _contradict(a: RankedUnit, b: RankedUnit, lead: RankedUnit, found: SearchResult, judges: Judges) -> bool:
    """Whether each denies the other's short answer or, if the query has none, the other's sentence."""
    if a.answer and b.answer and _has_answer(lead):
        query, floor = found.query.text, _DENIES_ANSWER
        pairs = [(a.answer.passage, b.answer.after(query)), (b.answer.passage, a.answer.after(query))]
    else:
        floor = _DENIES_SENTENCE
        pairs = [(a.unit.statement, b.unit.text), (b.unit.statement, a.unit.text)]
    odds = (judges.entailment([pair], multilingual=found.multilingual)[0] for pair in pairs)
    try:
        return all(each.contradiction >= floor for each in odds)
    except StartupError:
        return False
