"""Sorts the candidates by the answer that they give, and finds the answers that exclude the leading one."""

from dataclasses import dataclass

from app.answers.candidates import Candidate
from app.answers.question import Question
from app.answers.quoting import quotation
from app.judges.panel import Judges
from app.text.negation import negations
from app.text.values import Name, comparable, compatible, values

_MEMBER = 0.15  # the strength from which a passage counts as giving its answer
_RIVAL = 0.5  # the directness from which it may stand against the leading one
_STATED = 0.5
_PLAIN = 0.8
_MOST_RIVALS = 2
_COMPARED = 6
_SAME_SUBJECT = 0.65
_DENIAL = 0.9


@dataclass
class Camp:
    """Passages that give one answer, the strongest first."""

    members: list[Candidate]

    @property
    def speaker(self) -> Candidate:
        return self.members[0]

    @property
    def pages(self) -> set[str]:
        return {member.passage.source.page for member in self.members}


def find_camps(question: Question, candidates: list[Candidate], judges: Judges) -> list[Camp]:
    """The camp of the strongest candidate that can stand alone, followed by those that disagree with it."""
    lead = next((candidate for candidate in candidates if quotation(candidate).stands_alone), None)
    if lead is None:
        return []
    others = [other for other in candidates if other is not lead and other.strength >= _MEMBER]
    if not question.english:
        return [Camp([lead])]
    leading, *rest = _by_answer([lead, *others])
    rivals = [camp for camp in rest if _gives_another_value(camp, leading)]
    if rivals:
        leaders, *dissenters = _really_answering(question, [leading, *rivals[:_MOST_RIVALS]], judges)
        dissenters = [camp for camp in dissenters if camp.members and not camp.pages <= leaders.pages]
        if dissenters and any(quotation(member).stands_alone for member in leaders.members):
            return [leaders, *dissenters]
    return _by_denial(leading, others, judges)


def _really_answering(question: Question, camps: list[Camp], judges: Judges) -> list[Camp]:
    """The reader points at some name in every passage. To take a side, the passage must also state it."""
    members = [(one, one.answer) for camp in camps for one in camp.members if one.answer]
    verdicts = judges.entailment(
        [(one.surroundings, question.answered_with(answer.text)) for one, answer in members]
    )
    by_figure = question.wanted in ("date", "quantity")
    stating = [
        one
        for (one, _), verdict in zip(members, verdicts, strict=True)
        if verdict.entailment >= _STATED
        or (by_figure and one.directness >= _PLAIN and verdict.contradiction < _STATED)
    ]
    return [Camp([one for one in camp.members if one in stating]) for camp in camps]


def _by_answer(candidates: list[Candidate]) -> list[Camp]:
    camps: list[Camp] = []
    for candidate in candidates:
        home = next((camp for camp in camps if _agree(camp.speaker, candidate)), None)
        if home:
            home.members.append(candidate)
        else:
            camps.append(Camp([candidate]))
    return camps


def _agree(a: Candidate, b: Candidate) -> bool:
    return bool(a.answer and b.answer and a.answer.agrees(b.answer))


def _gives_another_value(camp: Camp, leading: Camp) -> bool:
    ours, theirs = leading.speaker, camp.speaker
    if not (ours.answer and theirs.answer and ours.answer.excludes(theirs.answer)):
        return False
    # A passage that names both, as "written by A and sung by B" does, shows that they are compatible.
    both = any(_mentions(member, theirs) for member in leading.members) or _mentions(theirs, ours)
    return not both and max(member.directness for member in camp.members) >= _RIVAL


def _mentions(candidate: Candidate, other: Candidate) -> bool:
    wanted = other.answer.values if other.answer else ()
    return any(compatible(value, held) for value in wanted for held in values(candidate.passage.text))


def _by_denial(leading: Camp, others: list[Candidate], judges: Judges) -> list[Camp]:
    """A sentence on the same subject that denies the leading one, and is denied by it."""
    lead = leading.speaker
    compared = [other for other in others if other.passage.source.page != lead.passage.source.page][
        :_COMPARED
    ]
    if not compared:
        return [leading]
    ours, *theirs = judges.embed([candidate.passage.text for candidate in (lead, *compared)])
    near = [other for other, vector in zip(compared, theirs, strict=True) if ours @ vector >= _SAME_SUBJECT]
    near = [other for other in near if _could_deny(lead, other)]
    pairs = [(lead.passage.text, other.passage.text) for other in near]
    verdicts = judges.entailment([*pairs, *((b, a) for a, b in pairs)])
    deniers = [
        other
        for other, forth, back in zip(near, verdicts, verdicts[len(near) :], strict=False)
        if min(forth.contradiction, back.contradiction) >= _DENIAL and other.directness >= _RIVAL
    ]
    if not deniers:
        return [leading]
    return [Camp([member for member in leading.members if member not in deniers]), Camp(deniers)]


def _could_deny(lead: Candidate, other: Candidate) -> bool:
    """The entailment judge calls any two sentences on different things a contradiction, so that is ruled out."""
    a, b = lead.passage.text, other.passage.text
    if bool(negations(a)) != bool(negations(b)):
        return True
    if lead.answer:
        return False  # its values have been compared already
    named = [
        [value for value in values(text) if isinstance(value, Name) and not value.doubtful] for text in (a, b)
    ]
    return all(any(comparable(x, y) and compatible(x, y) for y in named[1]) for x in named[0]) or not named[1]
