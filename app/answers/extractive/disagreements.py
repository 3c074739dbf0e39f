"""Finds the sources that give the leading answer, and those that give another."""

from app.answers.extractive.ranking import RankedUnit, Ranking
from app.errors import StartupError
from app.judges.panel import Judges

_SECONDS_FROM = 2.0  # the reader's margin from which a unit counts as giving its answer
_RIVAL_WITHIN = 6.0  # of the leader's strength
_READ_FROM = -2.0
_DENIAL_WITHIN = 4.0  # of the leader's relevance
_SAME_SUBJECT = -5.0  # in relevance
_CONTRADICTS = 0.5
_DENIES = 0.8
_MOST_RIVALS = 2


def answer_clusters(ranking: Ranking, judges: Judges) -> list[list[RankedUnit]]:
    """The best candidate with those that agree with it, then a cluster for each answer that excludes it."""
    lead, *others = ranking.candidates
    heads = [lead]
    rivals = [each for each in others if _is_rival(each, lead, others) or _may_deny(each, lead)]
    for rival in rivals[: _MOST_RIVALS + 1] if ranking.judged else ():
        known = any(_same_page(rival, head) or (_has_answer(lead) and _agree(rival, head)) for head in heads)
        if not known and len(heads) <= _MOST_RIVALS and _contradict(lead, rival, ranking, judges):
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
                if _may_deny(each, lead) and not _contradict(one[0], each, ranking, judges)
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
    return bool(candidate.answer and candidate.answer.margin >= _READ_FROM and candidate.answer.keys)


def _same_page(a: RankedUnit, b: RankedUnit) -> bool:
    return a.unit.source.page == b.unit.source.page


def _strength(candidate: RankedUnit) -> float:
    return candidate.relevance + (candidate.answer.margin if candidate.answer else 0)


def _is_rival(other: RankedUnit, lead: RankedUnit, everyone: list[RankedUnit]) -> bool:
    """Whether it gives something else about as squarely, from a page that does not side with the leader."""
    if not (other.answer and lead.answer and _has_answer(other) and _has_answer(lead)) or _same_page(
        other, lead
    ):
        return False
    sides_with_lead = any(
        _same_page(each, other) and _agree(each, lead) and _strength(each) >= _strength(other)
        for each in everyone
    )
    squarely = _strength(other) >= _strength(lead) - _RIVAL_WITHIN
    return squarely and other.answer.excludes(lead.answer) and not sides_with_lead


def _may_deny(other: RankedUnit, lead: RankedUnit) -> bool:
    """For an answer that is no few words, such as a yes, whole sentences have to be compared."""
    near = other.relevance >= max(0, lead.relevance - _DENIAL_WITHIN)
    return not _has_answer(lead) and near and not _same_page(other, lead)


def _contradict(a: RankedUnit, b: RankedUnit, ranking: Ranking, judges: Judges) -> bool:
    """Where the short answers differ, one direction is enough."""
    pairs = [(a.unit.statement, b.unit.text), (b.unit.statement, a.unit.text)]
    odds = (judges.entailment([pair], multilingual=ranking.model != "english")[0] for pair in pairs)
    try:
        if _has_answer(ranking.candidates[0]):
            return any(each.contradiction >= _CONTRADICTS for each in odds)
        return all(each.contradiction >= _DENIES for each in odds)
    except StartupError:
        return False
