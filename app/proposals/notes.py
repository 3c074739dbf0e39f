"""What callers paste as a plan, as criticism or as prior art: prose, Markdown or JSON of any shape."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from app.judges.panel import Judges
from app.judges.roles import FAULTING, ReviewSentence, classify
from app.proposals.validation.documents import strings_in
from app.text.language import is_english
from app.text.sentences import sentences
from app.text.words import terms

_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
_HEADING = re.compile(r"#{1,6}\s.*|[^.!?:]{1,80}:\**|\*\*[^*.]{1,80}\*\*")
_HEADING_MARK = re.compile(r"#{2,6}|\*\*")
_WEB = ("http://", "https://")
_NAMING_KEYS = ("full_name", "name", "title", "repo", "repository")
# Keys under which a research tool describes its own run.
_BOOKKEEPING = re.compile(
    r"idea|error|sha|timestamp|model|status|research_quality"
    r"|(?:\w+_)?(?:query|queries|method|analyzed|id|at)|(?:mcp_)?tools(?:_\w+)?"
)
_ALSO_A_SUBJECT = ("model", "method", "status")  # of a critic's remark
# The labels of headings and keys.
_RISKY_TOPIC = re.compile(
    r"risk|concern|weakness|issue|limitation|flaw|problem|threat|caveat|drawback|objection|pitfall|challenge"
    r"|disadvantage|downside|\bcons\b",
    re.IGNORECASE,
)
_OTHER_TOPIC = re.compile(
    r"strength|\bpros\b|(?<!dis)advantage|merit|recommend|suggest|mitigation|next.steps|score|verdict"
    r"|conclusion|^sources?$",
    re.IGNORECASE,
)
_SCORE = re.compile(
    r"(?<!-)\b(?:score|rating|verdict|viability|recommendation)(?:\s?[:=]|\b[\w ]{1,12}[:=]\s?\d)",
    re.IGNORECASE,
)
_FAULTING = 0.3  # the least probability of an objection, set on benchmarks/coverage.toml
_MOST_CLASSIFIED = 500  # any further notes count as risks
_NOTHING_FOUND = ("Nothing was found.", "Nothing similar was found.", "There is no earlier work.")


class Note(NamedTuple):
    topic: str  # the heading or key that it stands under
    text: str
    listed: bool = False
    name: str | None = None  # when it was an object that names itself


def notes_in(value: Any, topic: str = "", *, everything: bool = False) -> Iterator[Note]:
    """`everything` keeps what would otherwise be passed over as a tool's bookkeeping."""
    if isinstance(value, str):
        yield from _in_text(value, topic)
    elif isinstance(value, list):
        for item in value:
            yield from notes_in(item, topic, everything=True) if everything else _in_item(item, topic)
    elif isinstance(value, dict):
        for key, child in value.items():
            if everything or not _is_bookkeeping(key, child, topic):
                below = f"{topic} / {key}"[-120:] if topic else key[:120]
                yield from notes_in(child, below, everything=everything)
    elif value is not None and topic:
        yield Note("", f"{topic} = {json.dumps(value)}")


def risks_among(criticism: Sequence[Note], judges: Judges) -> list[Note]:
    """Returns the notes that object: by their heading or key, or else by the classifier of roles. Blocks."""
    remarks = [
        note
        for note in criticism
        if terms(note.text)
        and not (_is_figure(note) or _SCORE.search(note.text) or _lists_no_risks(note.topic))
    ]
    if not is_english(" ".join(note.text for note in remarks[:50])):  # the classifier reads no other language
        return remarks
    read = classify([note.text for note in remarks[:_MOST_CLASSIFIED]], judges)
    risks = [note for note, sentence in zip(remarks, read, strict=False) if _objects(note, sentence)]
    return risks + remarks[_MOST_CLASSIFIED:]


def earlier_works(notes: Sequence[Note], judges: Judges) -> list[Note]:
    """Returns the entries of lists, or else the prose as one work unless it found none. Blocks."""
    if listed := [note for note in notes if note.listed]:
        return listed
    prose = [note.text for note in notes if not _is_figure(note) and "verdict" not in note.topic]
    if len(terms(" ".join(prose))) < 2:
        return []
    pairs = [(" ".join(prose)[:500], hypothesis) for hypothesis in _NOTHING_FOUND]
    judged = judges.entailment(pairs, multilingual=not is_english(pairs[0][0]))
    return [] if any(odds.entailment > 0.5 for odds in judged) else [Note("", " ".join(prose))]


def _lists_no_risks(topic: str) -> bool:
    """Whether it is a heading such as "Strengths" or "Risk mitigation", unlike "Risks and mitigations"."""
    nearest = topic.rpartition(" / ")[2]
    if not _OTHER_TOPIC.search(nearest):
        return bool(_OTHER_TOPIC.search(topic)) and not _RISKY_TOPIC.search(topic)
    parts = re.split(" and | & ", nearest)
    return not any(_RISKY_TOPIC.search(part) and not _OTHER_TOPIC.search(part) for part in parts)


def _objects(note: Note, sentence: ReviewSentence) -> bool:
    if sentence.chance("nothing") > 0.5:
        return False
    if _RISKY_TOPIC.search(note.topic) and not _OTHER_TOPIC.search(note.topic.rpartition(" / ")[2]):
        return True
    if note.listed and len(note.text.split()) <= 3:  # a bare name, such as "Liquidity", has no role to read
        return sentence.chance("strength") < 0.5
    return sentence.chance(*FAULTING) >= _FAULTING


def _is_bookkeeping(key: str, value: Any, topic: str) -> bool:
    """`"model": "critic-2"` is; a sentence under `model` is not, nor is an `error` among the risks."""
    if key in _ALSO_A_SUBJECT and (not isinstance(value, str) or len(value.split(maxsplit=3)) > 3):
        return False
    return bool(_BOOKKEEPING.fullmatch(key)) and not (key == "error" and _RISKY_TOPIC.search(topic))


def _is_figure(note: Note) -> bool:
    return not note.topic and bool(re.search(r" = (?:true|false|[-+.\de]{1,30})$", note.text))


def _in_item(item: Any, topic: str) -> Iterator[Note]:
    if isinstance(item, list):
        yield from notes_in(item, topic)
    elif isinstance(item, dict):
        name = next((item[key] for key in _NAMING_KEYS if isinstance(item.get(key), str)), None)
        said = (text for path, text in strings_in(item) if _is_content(str(path[0]), text, topic))
        addresses = (text for _, text in strings_in(item) if text.startswith(_WEB))
        if text := "; ".join(dict.fromkeys([name, *said] if name else said)) or next(addresses, ""):
            yield Note(topic, " ".join(text.split()), listed=True, name=name)
    elif isinstance(item, str) and item.strip():
        yield Note(topic, " ".join(item.split()), listed=True)


def _is_content(key: str, text: str, topic: str) -> bool:
    return bool(text.strip()) and not text.startswith(_WEB) and not _is_bookkeeping(key, text, topic)


def _in_text(text: str, topic: str) -> Iterator[Note]:
    heading = topic
    blocks = list(_blocks(text))
    for block, following in zip_longest(blocks, blocks[1:]):
        bullet = _BULLET.match(block)
        body = block[bullet.end() :] if bullet else block
        plain = body.replace("**", "").strip()
        if _HEADING.fullmatch(body) and not (bullet and not plain.endswith(":")):
            title = plain.strip("#: ")
            only_a_label = " " not in title and (_RISKY_TOPIC.search(title) or _OTHER_TOPIC.search(title))
            if _heads_nothing(body, following) and not only_a_label:
                yield Note(heading, title, listed=True)
            else:
                heading = title[:120]
        elif bullet:
            yield Note(heading, plain, listed=True)
        else:
            yield from (Note(heading, sentence) for sentence in sentences(plain))


def _heads_nothing(heading: str, following: str | None) -> bool:
    """Then it is a remark in itself, as in a list of risks in bold type."""
    mark = _HEADING_MARK.match(heading)
    if not mark or heading.rstrip("*").endswith(":"):
        return False
    if following is None:
        return True
    sibling = _HEADING.fullmatch(following) and _HEADING_MARK.match(following)
    return bool(sibling and sibling[0] == mark[0])


def _blocks(text: str) -> Iterator[str]:
    """Lines, with those that only continue a wrapped sentence joined on."""
    lines: list[str] = []
    for line in (raw.strip() for raw in text.removeprefix("\ufeff").splitlines()):
        if lines and not (line[:1].islower() and not _HEADING.fullmatch(lines[-1])):
            yield " ".join(lines)
            lines = []
        if line and not line.startswith("```"):
            lines.append(line)
    if lines:
        yield " ".join(lines)
