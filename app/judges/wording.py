"""The English of reviews: praise and blame, negation, and asking for more or for less."""

import re

from app.text.words import terms


def any_of(*lists: str) -> re.Pattern[str]:
    """Matches whole words in lower case. Each argument is a list of patterns, separated by `, `."""
    return re.compile(rf"\b(?:{'|'.join(lists).replace(', ', '|')})\b")


PRAISE = any_of(
    r"good, great, excellent\w*, nice\w*, well, solid, strong, strengths?, sound, clear\w*, clean",
    r"elegant\w*, helpful, useful, valuable, informative, convinc\w+, compelling, impressive, interesting",
    r"intriguing, thorough\w*, comprehensive, complete, extensive, rigorous, careful\w*, detailed, robust",
    r"reliable, secure, correct\w*, accurate, appropriate, adequate\w*, sufficient\w*, reasonabl[ey]",
    r"realistic, sensible, proper\w*, consistent, concise\w*, simple, easy, intuitive, readable, fast",
    r"efficient, effective, scalable, modular, novel, original, innovative, ingenious, important, timely",
    r"significant, promising, fine, high, perfect\w*, i (?:\w+ )?(?:like|love)d?, enjoy\w*, appreciate\w*",
    r"commend\w*, pleasure, supported, justified, safe",
)
BLAME = any_of(
    r"bad\w*, poor\w*, weak\w*, flaw\w*, wrong\w*, incorrect\w*, inaccura\w+, invalid, broken, buggy, bugs?",
    r"unclear, confus\w+, vague\w*, ambigu\w+, mislead\w+, imprecis\w+, obscure, cryptic, messy, sloppy",
    r"dense, hard to, difficult\w*, impossible, unreadable, illegible, awkward, verbose, redundant",
    r"repetitive, odd, missing, miss(?:es|ed), lack\w*, absent, omit(?:s|ted), ignor\w+, incomplete",
    r"insufficient\w*, inadequate\w*, limited, marginal, minimal, low, thin, shallow, superficial\w*",
    r"trivial, incremental, meaningless, useless, slow, inefficient, insecure, unsafe, vulnerab\w+, fragile",
    r"brittle, complicated, convoluted, bloated, inconsisten\w+, unrealistic, unconvincing, unsupported",
    r"unjustified, unnecessary, outdated, out of date, too, overly, unfortunately, concerns?, concerned",
    r"worr\w+, problematic, problems, issues, deficien\w+, holes, suffers?, fail(?:s|ed)? to, overstat\w+",
    r"questionable, doubt\w*, disagree, object to, unacceptable, below, typos?, mistakes?",
    r"(?:be|needs?|for|requires?) (?:\w+ ){0,3}(?:improv\w+|better|clearer|work), improve",
)
NEGATION = any_of(
    r"not(?! only), no, never, nothing, none, neither, nor, cannot, \w+n't, without, hardly, barely",
    r"scarcely, (?<!a )little, less, lack(?:s|ing)?(?!,| and), far from, fail(?:s|ed)? to, limited",
    r"insufficient\w*, unsure, (?:could|should|must|needs? to|can) (?:\w+ )?be(?= (?:\w+ )?(?:more|made))",
)
# Points at one place in the work.
POINTER = any_of(
    r"fig(?:ure)?s?, tables?, sections?, sec, eq(?:uation|n)?s?, paragraphs?, pages?, lines?, captions?",
    r"legends?, (?:this|that|the) (?:statement|sentence|phrase|claim|part|step), appendix, theorem, lemma",
    r"(?:clear|unclear) (?:to me )?(?:if|whether|how|why|what|which|who|when|where|that)",
)
_MORE = any_of(
    r"add(?:ed|ing)?, includ(?:e|ed|ing), introduc(?:e|ed|ing), insert(?:ed)?, expand(?:ed|ing)?",
    r"extend(?:ed)?, elaborate, lengthen(?:ed)?, increas(?:e|ed|ing), rais(?:e|ed|ing), enabl(?:e|ed|ing)",
    r"allow(?:ed|ing)?, keep(?:ing)?, kept, retain(?:ed)?, preserve, us(?:e|ing), adopt, implement, provide",
    r"switch to, turn on, more, longer, higher, larger, bigger, missing, lacks?",
    r"too (?:short|brief|few|low|small)",
)
_LESS = any_of(
    r"remov(?:e|ed|ing), delet(?:e|ed|ing), drop(?:ped|ping)?, cut(?:ting)?, omit(?:ted)?",
    r"eliminat(?:e|ed|ing), shorten(?:ed|ing)?, trim(?:med)?, condens(?:e|ed), reduc(?:e|ed|ing)",
    r"decreas(?:e|ed|ing), lower(?:ed)?, disabl(?:e|ed|ing), forbid, disallow, ban, avoid(?:ed|ing)?, stop",
    r"skip, leave out, take out, get rid of, turn off, fewer, less, shorter, smaller, unnecessary",
    r"too (?:long|many|much|high|large|big|verbose)",
)
# Raises a matter, and leaves open what to do about it.
OPEN_ENDED = any_of(r"^address, ^review, ^revisit, ^reconsider, ^rethink, ^examine, ^look (?:at|into)")
_FORBIDS = any_of(r"do not, don't, (?:should|must) (?:not|never), (?:should|must)n't, ^never, no need")

_CLAUSE_END = re.compile(
    r"[.;!?](?:\s|$)|\s[-–—]+\s|[()\n]|\b(?:but|however|although|though|while|whereas|yet|except|because|since)\b"
)
_PHRASE_END = re.compile(
    r"[,;:.()]|\b(?:to|with|for|in|on|from|at|by|so|as|and|because|when|that|which|is|are|has|should|must)\b"
)
_QUOTATION = re.compile(r'"[^"]{12,400}"|“[^“”]{12,400}”')
_FILLER_WORDS = """
    author paper manuscript article document draft work please consider suggest recommend need think find
    found believe seem appear feel really quite fairly rather somewhat bit little generally general mostly
    overall must ought make like want see read follow understand written one thing lot far many section
    pro con time part place several often always enough idea main logic mechanism
"""
_FILLER = frozenset(terms(_FILLER_WORDS))


def plain(text: str) -> str:
    """In lower case, and without what the critic only quotes."""
    return _QUOTATION.sub(" ", text).lower().replace("’", "'")


def clauses(text: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_END.split(plain(text)) if clause.strip()]


def is_negated(clause: str, place: int, *, reach: int) -> bool:
    """Whether a negation stands within `reach` words before `place`, with no comma between."""
    first = place - len(" ".join(clause[:place].rpartition(", ")[2].split(" ")[-reach - 1 :]))
    return any(first <= found.start() < place for found in NEGATION.finditer(clause))


def sentiment(clause: str) -> int:
    """1 for praise, -1 for blame, 0 for neither. Blame outweighs praise within a clause."""
    signs = [-1 if is_negated(clause, cue.start(), reach=6) else 1 for cue in PRAISE.finditer(clause)]
    signs += [1 if is_negated(clause, cue.start(), reach=2) else -1 for cue in BLAME.finditer(clause)]
    return min(signs, default=0)


def direction(text: str) -> int:
    """1 when the text asks for more of something or to keep it, -1 for less or none of it, else 0."""
    text = plain(text)
    cues = [(cue.start(), 1) for cue in _MORE.finditer(text)]
    cues += [(cue.start(), -1) for cue in _LESS.finditer(text)]
    forbidden = _FORBIDS.search(text)
    if not cues:
        return -1 if forbidden else 0
    start, sign = min(cues)
    return -sign if forbidden and forbidden.start() <= start else sign


def forbidden_act(text: str) -> str | None:
    """The term for what must not be done: `log` in "Do not log the body"."""
    text = plain(text)
    cue = _FORBIDS.search(text)
    return next(iter(terms(text[cue.end() :])), None) if cue else None


def bare(text: str) -> str:
    """The text without its praise, blame and direction: the matter that it is about."""
    text = text.lower().replace("’", "'")
    for cues in (_FORBIDS, _MORE, _LESS, BLAME, PRAISE, NEGATION):
        text = cues.sub(" ", text)
    return " ".join(text.split())


def head_of(text: str) -> frozenset[str]:
    """The first thing that the text names: the retries of "Add retries to the client, since it fails"."""
    subjects = (subject_of(phrase) for phrase in _PHRASE_END.split(text.lower()))
    return next((subject for subject in subjects if subject), frozenset())


def subject_of(text: str) -> frozenset[str]:
    return frozenset(terms(bare(text))) - _FILLER
