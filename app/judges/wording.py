"""The English of reviews: praise and blame, negation, and asking for more or for less."""

import re

from app.text.words import terms


def any_of(*lists: str) -> re.Pattern[str]:
    """Matches whole words in lower case. Each argument is a list of patterns, separated by `, `."""
    return re.compile(rf"\b(?:{'|'.join(', '.join(lists).split(', '))})\b")


PRAISE = any_of(
    r"good, great, excellent\w*, nice\w*, well, solid, strong, strengths?, sound, clear\w*, clean, elegant\w*",
    r"helpful, useful, valuable, informative, convinc\w+, compelling, impressive, interesting, intriguing",
    r"thorough\w*, comprehensive, complete, extensive, rigorous, careful\w*, detailed, robust, reliable, secure",
    r"correct\w*, accurate, appropriate, adequate\w*, sufficient\w*, reasonabl[ey], realistic, sensible, proper\w*",
    r"consistent, concise\w*, simple, easy, intuitive, readable, fast, efficient, effective, scalable, modular",
    r"novel, original, innovative, ingenious, important, timely, significant, promising, fine, high, perfect\w*",
    r"i (?:\w+ )?(?:like|love)d?, enjoy\w*, appreciate\w*, commend\w*, pleasure, supported, justified, safe",
)
BLAME = any_of(
    r"bad\w*, poor\w*, weak\w*, flaw\w*, wrong\w*, incorrect\w*, inaccura\w+, invalid, broken, buggy, bugs?",
    r"unclear, confus\w+, vague\w*, ambigu\w+, mislead\w+, imprecis\w+, obscure, cryptic, messy, sloppy, dense",
    r"hard to, difficult\w*, impossible, unreadable, illegible, awkward, verbose, redundant, repetitive, odd",
    r"missing, miss(?:es|ed), lack\w*, absent, omit(?:s|ted), ignor\w+, incomplete, insufficient\w*, inadequate\w*",
    r"limited, marginal, minimal, low, thin, shallow, superficial\w*, trivial, incremental, meaningless, useless",
    r"slow, inefficient, insecure, unsafe, vulnerab\w+, fragile, brittle, complicated, convoluted, bloated",
    r"inconsisten\w+, unrealistic, unconvincing, unsupported, unjustified, unnecessary, outdated, out of date",
    r"too, overly, unfortunately, concerns?, concerned, worr\w+, problematic, problems, issues, deficien\w+, holes",
    r"suffers?, fail(?:s|ed)? to, overstat\w+, questionable, doubt\w*, disagree, object to, unacceptable, below",
    r"typos?, mistakes?, (?:be|needs?|for|requires?) (?:\w+ ){0,3}(?:improv\w+|better|clearer|work), improve",
)
NEGATION = any_of(
    r"not(?! only), no, never, nothing, none, neither, nor, cannot, \w+n't, without, hardly, barely, scarcely",
    r"(?<!a )little, less, lack(?:s|ing)?(?!,| and), far from, fail(?:s|ed)? to, limited, insufficient\w*, unsure",
    r"(?:could|should|must|needs? to|can) (?:\w+ )?be(?= (?:\w+ )?(?:more|made))",
)
# Points at one place in the work.
POINTER = any_of(
    r"fig(?:ure)?s?, tables?, sections?, sec, eq(?:uation|n)?s?, paragraphs?, pages?, lines?, captions?, legends?",
    r"(?:this|that|the) (?:statement|sentence|phrase|claim|part|step), appendix, theorem, lemma",
    r"(?:clear|unclear) (?:to me )?(?:if|whether|how|why|what|which|who|when|where|that)",
)
_MORE = any_of(
    r"add(?:ed|ing)?, includ(?:e|ed|ing), introduc(?:e|ed|ing), insert(?:ed)?, expand(?:ed|ing)?, extend(?:ed)?",
    r"elaborate, lengthen(?:ed)?, increas(?:e|ed|ing), rais(?:e|ed|ing), enabl(?:e|ed|ing), allow(?:ed|ing)?",
    r"keep(?:ing)?, kept, retain(?:ed)?, preserve, us(?:e|ing), adopt, implement, provide, switch to, turn on",
    r"more, longer, higher, larger, bigger, missing, lacks?, too (?:short|brief|few|low|small)",
)
_LESS = any_of(
    r"remov(?:e|ed|ing), delet(?:e|ed|ing), drop(?:ped|ping)?, cut(?:ting)?, omit(?:ted)?, eliminat(?:e|ed|ing)",
    r"shorten(?:ed|ing)?, trim(?:med)?, condens(?:e|ed), reduc(?:e|ed|ing), decreas(?:e|ed|ing), lower(?:ed)?",
    r"disabl(?:e|ed|ing), forbid, disallow, ban, avoid(?:ed|ing)?, stop, skip, leave out, take out, get rid of",
    r"turn off, fewer, less, shorter, smaller, unnecessary, too (?:long|many|much|high|large|big|verbose)",
)
_FORBIDS = any_of(r"do not, don't, (?:should|must) (?:not|never), (?:should|must)n't, ^never, no need")

_CLAUSE_END = re.compile(
    r"[.;!?](?:\s|$)|\s[-–—]+\s|[()\n]|\b(?:but|however|although|though|while|whereas|yet|except|because|since)\b"
)
_QUOTATION = re.compile(r'"[^"]{12,400}"|“[^“”]{12,400}”')
_FILLER = frozenset(
    terms(
        "author paper manuscript article document draft work please consider suggest recommend need think find "
        "found believe seem appear feel really quite fairly rather somewhat bit little generally general mostly "
        "overall must ought make like want see read follow understand written one thing lot far many section "
        "pro con time part place several often always enough idea main"
    )
)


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


def bare(text: str) -> str:
    """The text without its praise, blame and direction: the matter that it is about."""
    text = text.lower().replace("’", "'")
    for cues in (_FORBIDS, _MORE, _LESS, BLAME, PRAISE, NEGATION):
        text = cues.sub(" ", text)
    return " ".join(text.split())


def subject_of(text: str) -> frozenset[str]:
    return frozenset(terms(bare(text))) - _FILLER
