"""The labelled claims that the support judge is fitted on and measured with."""

import json
import re
import zlib
from pathlib import Path
from typing import NamedTuple

FOLDS = 5
_PLAIN_LABELS = {"+": "supported", "!": "contradicted", "-": "unsupported", "~": "not supported"}
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|had|will|would|can|could|should|may|must)\b(?= )")
_NEGATIVE = re.compile(r"(?i)\b(?:not|no|never|cannot)\b|n['’]t\b")
_NUMBER = re.compile(r"(?<![\w.,-])\d+(?:,\d{3})*")


class Row(NamedTuple):
    claim: str
    source: str
    label: str
    origin: str
    group: str

    @property
    def supported(self):
        return self.label == "supported"

    @property
    def fold(self):
        return zlib.crc32(self.group.encode()) % FOLDS


def public_rows(folder):
    lines = (Path(folder) / "claim_support.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        Row(
            row["claim"],
            row["source_text"],
            "supported" if row["supported"] else "not supported",
            row["origin"],
            row["group"],
        )
        for row in map(json.loads, lines)
    ]


def plain_rows():
    rows = []
    for block in Path(__file__).with_name("plain_claims.txt").read_text(encoding="utf-8").split("\n\n")[1:]:
        source, *claims = block.splitlines()
        rows += [Row(claim[2:], source, _PLAIN_LABELS[claim[0]], "plain", source) for claim in claims]
    return rows


def negated(claim):
    """With a "not" after its first auxiliary verb; None when it has no such verb, or a negation already."""
    verb = _AUXILIARY.search(claim)
    return f"{claim[: verb.end()]} not{claim[verb.end() :]}" if verb and not _NEGATIVE.search(claim) else None


def renumbered(claim):
    """With its first number raised by a little: by 3, or by a fifth if that is more and it is not a year."""
    number = _NUMBER.search(claim)
    if not number:
        return None
    old = int(number[0].replace(",", ""))
    new = old + (3 if re.fullmatch(r"(1\d|20)\d\d", number[0]) else max(3, old // 5))
    return f"{claim[: number.start()]}{new:{',' if ',' in number[0] else ''}}{claim[number.end() :]}"
