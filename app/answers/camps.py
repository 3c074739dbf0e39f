"""Sorts the candidates by the answer that they give, and finds the answers that exclude the leading one."""

from dataclasses import dataclass

from app.answers.candidates import Candidate
from app.answers.question import Question
from app.answers.quoting import quotation
from app.judges.panel import Judges
from app.text.negation import negations
from app.text.values import Date, Name, Value, compatible, values
from app.text.words import terms, words

_MEMBER = 0.15  # the strength from which a passage counts as giving its answer
_RIVAL = 0.3  # the directness from which it may stand against the leading one
_STATED, _JOINED = 1.0, 0.5  # directness and entailment together
_MOST_RIVALS = 2
_COMPARED = 6
_SAME_SUBJECT = 0.65
_DENIAL = 0.8
_READ_AS_WELL = 0.25
_MORE_DIRECT = 0.2
_FRAME = 4  # words on either side of an answer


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
    rivals = [camp for camp in rest if _gives_another_value(question, camp, leading)]
    if question.wanted == "date":
        rivals = [camp for camp in rivals if any(_same_event(question, lead, one) for one in camp.members)]
    if rivals:
        leaders, *dissenters = _really_answering(question, [leading, *rivals[: 2 * _MOST_RIVALS]], judges)
        leaders = _without_dissenting_pages(leaders, dissenters)
        dissenters = [camp for camp in dissenters if camp.members and not camp.pages <= leaders.pages]
        if dissenters and any(quotation(member).stands_alone for member in leaders.members):
            return [leaders, *dissenters[:_MOST_RIVALS]]
    return _by_denial(leading, others, judges)


def _really_answering(question: Question, camps: list[Camp], judges: Judges) -> list[Camp]:
    """The reader points at some name in every passage. To take a side, the passage must also state it."""
    members = [(one, one.answer) for camp in camps for one in camp.members if one.answer]
    verdicts = judges.entailment(
        [(one.surroundings, question.answered_with(answer.text)) for one, answer in members]
    )
    backing = {
        one.passage: _STATED
        if _says_only_that(question, one) or any(_same_but_for_answer(question, one, b) for b, _ in members)
        else one.directness + verdict.entailment - verdict.contradiction / 2
        for (one, _), verdict in zip(members, verdicts, strict=True)
    }
    # A figure is rarely read wrong, so joining a side that has been stated takes less.
    joining = _JOINED if question.wanted in ("date", "quantity") else _STATED
    return [
        Camp([one for one in camp.members if backing[one.passage] >= joining])
        if any(backing[one.passage] >= _STATED for one in camp.members)
        else Camp([])
        for camp in camps
    ]


def _without_dissenting_pages(leaders: Camp, dissenters: list[Camp]) -> Camp:
    """A page that states another answer squarely does not side with the leaders for a passing mention."""

    def dissents(member: Candidate) -> bool:
        return any(
            other.passage.source.page == member.passage.source.page
            and other.directness > member.directness + _MORE_DIRECT
            for camp in dissenters
            for other in camp.members
        )

    return Camp([member for member in leaders.members if not dissents(member)])


def _says_only_that(question: Question, candidate: Candidate) -> bool:
    """A sentence may leave out which bridge opened in 1934, and still be about nothing else."""
    said = set(terms(candidate.passage.text))
    answer = candidate.answer.terms if candidate.answer else frozenset()
    return said <= question.terms | answer and len(said & question.terms) > 1


def _same_but_for_answer(question: Question, a: Candidate, b: Candidate) -> bool:
    """Two pages on one subject that put different values between the same words, as a stale copy does."""
    if a.passage.source.page == b.passage.source.page:
        return False
    if not (a.answer and b.answer and a.answer.excludes(b.answer)):
        return False
    ours, theirs = (terms(one.surroundings) for one in (a, b))
    frame = _frame(a.passage.text, a.answer.text)
    return (
        question.terms.intersection(ours) == question.terms.intersection(theirs)
        and question.terms.isdisjoint(ours[:1]) == question.terms.isdisjoint(theirs[:1])  # their subjects
        and frame == _frame(b.passage.text, b.answer.text)
        and not question.terms.isdisjoint(terms(" ".join(frame)))
    )


def _frame(sentence: str, answer: str) -> list[str]:
    before, found, after = sentence.partition(answer)
    return [*words(before)[-_FRAME:], *words(after)[:_FRAME]] if found else []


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


def _gives_another_value(question: Question, camp: Camp, leading: Camp) -> bool:
    ours, theirs = leading.speaker, camp.speaker
    if not (ours.answer and theirs.answer and ours.answer.excludes(theirs.answer)):
        return False
    if any(_same_but_for_answer(question, a, b) for a in leading.members for b in camp.members):
        return True
    # A passage that names both, as "written by A and sung by B" does, shows that they are compatible.
    by_name = any(isinstance(value, Name) for value in theirs.answer.values)
    both = _mentions(theirs, ours) or (by_name and any(_mentions(one, theirs) for one in leading.members))
    return not both and max(member.directness for member in camp.members) >= _RIVAL


def _same_event(question: Question, lead: Candidate, other: Candidate) -> bool:
    """The entailment judge takes "work began" for "opened", so other words must read about as well."""
    if question.terms.intersection(terms(lead.passage.text)) <= set(terms(other.surroundings)):
        return True
    ours, theirs = ((one.features or {}).get("reading", 0) for one in (lead, other))
    return ours - theirs <= _READ_AS_WELL or _says_only_that(question, other)


def _mentions(candidate: Candidate, other: Candidate) -> bool:
    wanted = other.answer.values if other.answer else ()
    return any(_names(held, value) for value in wanted for held in values(candidate.passage.text))


def _names(held: Value, value: Value) -> bool:
    """A year alone does not name a day in it."""
    vaguer = isinstance(held, Date) and isinstance(value, Date) and value.month and not held.month
    return compatible(value, held) and not vaguer


def _by_denial(leading: Camp, others: list[Candidate], judges: Judges) -> list[Camp]:
    """Sentences on the same subject that deny the leading one, and are denied by it."""
    lead = leading.speaker
    compared = [other for other in others if other.passage.source.page != lead.passage.source.page]
    del compared[_COMPARED:]
    ours, *theirs = judges.embed([candidate.passage.text for candidate in (lead, *compared)])
    near = [other for other, vector in zip(compared, theirs, strict=True) if ours @ vector >= _SAME_SUBJECT]
    denying = _denying(lead, near, judges)
    if not denying:
        return [leading]
    agreeing = [member for member in leading.members if member not in denying]
    undecided = [other for other in near if other not in denying and other not in agreeing]
    return [Camp(agreeing + _denying(denying[0], undecided, judges)), Camp(denying)]


def _denying(lead: Candidate, others: list[Candidate], judges: Judges) -> list[Candidate]:
    able = [other for other in others if _could_deny(lead, other)]
    pairs = [(lead.passage.text, other.passage.text) for other in able]
    verdicts = judges.entailment([*pairs, *((b, a) for a, b in pairs)])
    return [
        other
        for other, forth, back in zip(able, verdicts, verdicts[len(able) :], strict=False)
        if min(forth.contradiction, back.contradiction) >= _DENIAL
    ]


def _could_deny(lead: Candidate, other: Candidate) -> bool:
    """The entailment judge also calls two sentences on different things a contradiction."""
    a, b = lead.passage.text, other.passage.text
    if bool(negations(a)) != bool(negations(b)):
        return True
    if lead.answer:
        return False  # its values have been compared already
    ours, theirs = (
        [one for one in values(text) if isinstance(one, Name) and not one.doubtful] for text in (a, b)
    )
    return not theirs or all(any(compatible(name, another) for another in theirs) for name in ours)
