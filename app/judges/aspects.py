"""What a review sentence says of the work as a whole: is it clear, is it new, should it be accepted.

Reviewers give these verdicts in words that share nothing ("a pleasure to read", "typos everywhere"),
so neither similarity nor entailment pairs them up. Their vocabulary is small, though.
"""

import re
from dataclasses import dataclass

from app.judges.wording import NEGATION, POINTER, any_of, clauses, is_negated, sentiment, subject_of


@dataclass(frozen=True)
class _Aspect:
    praise: re.Pattern[str]
    blame: re.Pattern[str]
    topic: re.Pattern[str]  # names the aspect, and takes its sign from the words around it


_GRASP = r"(?:read|follow|understand|parse|grasp|digest|comprehend)\w*"
_SET_OUT = r"(?:written|organi[sz]ed|structured|presented|explained)"
_DONE = r"(?:explored|studied|proposed|done|known|published|considered|investigated|introduced|looked|tried)"
_NO_NOUN = r"(?![/-]| (?!and|or|to|in|here|as|for|about)\w)"  # "is new", but not "is a new column"
_OUTLET = r"(?:publi\w+|accept\w+|merge\w*|ship\w*|journal|conference|venue|release|production)"
_WORK = (
    r"(?:idea|approach|method|technique|algorithm|contribution|insight|framework|model|way|result|finding)s?"
)

_ASPECTS = {
    "clarity": _Aspect(
        praise=any_of(
            rf"(?:well|clearly|nicely|beautifully|carefully)[- ]{_SET_OUT}",
            rf"{_SET_OUT} (?:\w+ )?(?:well|clearly)",
            rf"(?:easy|easily|straightforward|pleasure|pleasant|enjoyable|nice)[- ]to[- ]{_GRASP}",
            r"clear, readable, understandable, lucid, reads (?:\w+ )?well, enjoyed reading, good read",
            r"clearly (?:and \w+ )?(?:explains|describes|presents)",
        ),
        blame=any_of(
            rf"(?:poorly|badly|hastily|sloppily)[- ]{_SET_OUT}",
            rf"(?:hard|harder|difficult\w*|impossible|struggled?|trouble)[- ](?:\w+[- ]){{0,3}}{_GRASP}",
            r"unclear, confus\w+, unreadable, incomprehensible, disorgani[sz]ed, typos, sloppy, rushed",
            r"(?:grammatical|grammar|spelling|typographical) (?:errors|mistakes|issues), proof-?read\w*",
            r"re-?writ(?:e|ten|ing)",
            r"(?:more|some|needs?|be) polish\w*, (?:major|substantial|careful) (?:revision|editing)",
        ),
        topic=any_of(
            "writing, write-?up, presentation, clarity, readability, exposition, organi[sz]ation, prose"
        ),
    ),
    "novelty": _Aspect(
        praise=any_of(
            r"novel, innovative",
            r"ingenious, creative, original(?! (?!and|contrib|idea|work|research|approach)\w)",
            rf"new (?:\w+ ){{0,2}}{_WORK}",
            rf"(?:is|are|seems?|appears?|not|nothing|anything|little) (?:\w+ ){{0,2}}new{_NO_NOUN}",
            r"the first (?:\w+ )?(?:to|time|work|paper|study|attempt)",
            r"(?:presents?|provides?) (?:the )?first",
        ),
        blame=any_of(
            r"incremental, unoriginal, derivative of, well[- ]known, reinvent\w*",
            rf"(?:already|previously) (?:been )?{_DONE}",
            rf"(?<!could )(?<!should )(?<!would )ha(?:s|ve) (?:\w+ )?been (?:\w+ )?{_DONE}",
            r"(?:straightforward|trivial|minor|mere) (?:extension|application|combination|modification)",
            r"simple (?:extension|combination)",
            r"similar to (?:\w+ ){0,3}(?:previous|prior|existing|earlier)",
        ),
        topic=any_of("novelty, novelties, originality"),
    ),
    "readiness": _Aspect(
        praise=any_of(
            r"(?:recommend|vote|lean|suggest|argue)\w* (?:\w+ ){0,4}(?:accept\w*|publication|approv\w+)",
            r"(?:be|get) (?:accepted|published|approved), (?:clear|weak|strong) accept",
            rf"(?:ready|suitable|enough|sufficient|appropriate|fit) (?:for|to) (?:\w+ ){{0,2}}{_OUTLET}",
            r"(?:worthy of|deserves|merits|warrants) (?:publication|acceptance), lgtm",
        ),
        blame=any_of(
            r"(?:recommend|vote|lean|suggest|argue)\w* (?:\w+ ){0,4}reject\w*",
            r"be rejected, (?:clear|weak|strong) reject",
        ),
        topic=any_of("(?!)"),
    ),
}

_WHOLE = any_of(
    "paper, manuscript, article, document, draft, submission, text, spec, specification, proposal, report",
    "overall, throughout, in general, writing, written",
    "write-?up, presentation, presented, exposition, prose",
    "clarity, readability, organi[sz]ation",
)
# "Originality: ..." names the aspect and judges nothing.
_RUBRIC = re.compile(
    r"^\W*(?:Originality|Novelty|Clarity|Quality)(?: and \w+)?(?:\s*[-:=*]+\s*|\s+(?=[A-Z]))"
)


def verdicts(text: str) -> dict[str, int]:
    """1 or -1 for each aspect that the text judges. Of a mixed verdict, the first half is the main one."""
    found: dict[str, int] = {}
    for clause in clauses(_RUBRIC.sub("", text)):
        for name, aspect in _ASPECTS.items():
            sign, place = _sign(aspect, clause)
            if sign and (name != "clarity" or _is_about_the_whole(clause, place)):
                found.setdefault(name, sign)
    return found


def _sign(aspect: _Aspect, clause: str) -> tuple[int, int]:
    cues = [(cue.end(), 1) for cue in aspect.praise.finditer(clause)]
    cues += [(cue.end(), -1) for cue in aspect.blame.finditer(clause)]
    if cues:
        end, sign = min(cues)
        return -sign if is_negated(clause, end, reach=8 if sign > 0 else 4) else sign, end
    if topic := aspect.topic.search(clause):
        sign = sentiment(clause)
        denied = is_negated(clause, topic.start(), reach=8) or (not sign and NEGATION.search(clause))
        return -1 if denied else sign, topic.end()
    return 0, 0


def _is_about_the_whole(clause: str, place: int) -> bool:
    """One unclear figure does not contradict a well written paper."""
    phrase = clause[:place] + clause[place:].partition(",")[0]
    return not POINTER.search(phrase) and bool(_WHOLE.search(phrase) or not subject_of(phrase))
