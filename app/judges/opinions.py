"""A critic's statement, read once, so that comparing it with others is cheap."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.judges.aspects import verdicts
from app.judges.encoder import Floats
from app.judges.fitted import Fitted
from app.judges.panel import Judges
from app.judges.roles import ROLES, Role, is_request, role_features
from app.judges.wording import OPEN_ENDED, direction, forbidden_act, head_of, plain, subject_of
from app.text.quantities import Quantity, quantities
from app.text.words import terms

# A statement makes its point early, and the judges' time grows with its length.
_READ_CHARACTERS = 400
# The odds that a statement is what the list it stands in says. Its own words can still outweigh that.
_TRUST_IN_LIST = 8.0
_PLACE = re.compile(
    r"\b(fig|tab|sec|eq|step|page|line|chapter|appendix|theorem|lemma|paragraph)"
    r"(?:ure|le|tion|uation)?s?\.? ?(\d[\d.]{0,8}(?<!\.))"
)


@dataclass(frozen=True, eq=False)
class Opinion:
    text: str
    vector: Floats
    roles: dict[Role, float]  # the probability of each
    verdicts: dict[str, int]  # on the work as a whole
    is_request: bool  # by its wording, or else by its role
    is_open_ended: bool
    forbidden: str | None
    direction: int  # asks for more (1) or less (-1)
    terms: frozenset[str]
    subject: frozenset[str]  # the terms that neither judge nor ask
    head: frozenset[str]  # the first phrase of the subject
    places: frozenset[tuple[str, str]]  # such as ("fig", "2")
    amounts: list[Quantity]

    @property
    def role(self) -> Role:
        likeliest = max(self.roles, key=self.roles.__getitem__)
        if likeliest == "note" and self.verdicts:
            return "strength" if min(self.verdicts.values()) > 0 else "weakness"
        return likeliest


Pair = tuple[Opinion, Opinion]


def read_opinions(
    judges: Judges, statements: Sequence[tuple[str, Role | None]], model: Fitted
) -> list[Opinion]:
    """Each statement is its text, and the list that it stands in, if any."""
    if not statements:
        return []
    texts = [" ".join(text[:_READ_CHARACTERS].split()) for text, _ in statements]
    vectors = judges.embed(texts)
    chances = model.chances(role_features(texts, vectors))
    return [
        _opinion(text, vector, _believing(row, listed))
        for text, vector, row, (_, listed) in zip(texts, vectors, chances, statements, strict=True)
    ]


def _believing(chances: Floats, listed: Role | None) -> dict[Role, float]:
    roles = dict(zip(ROLES, chances.tolist(), strict=True))
    if listed:
        # What reads as a plain fact is praise among the strengths, and blame among the weaknesses.
        plain_fact, roles["note"] = roles["note"], 0.0
        roles[listed] = (roles[listed] + plain_fact) * _TRUST_IN_LIST
    total = sum(roles.values())
    return {role: chance / total for role, chance in roles.items()}


def _opinion(text: str, vector: Floats, roles: dict[Role, float]) -> Opinion:
    return Opinion(
        text=text,
        vector=vector,
        roles=roles,
        verdicts=verdicts(text),
        is_request=is_request(text) or roles["suggestion"] > 0.5,
        is_open_ended=bool(OPEN_ENDED.match(plain(text))),
        forbidden=forbidden_act(text),
        direction=direction(text),
        terms=frozenset(terms(text)),
        subject=subject_of(text),
        head=head_of(text),
        places=frozenset(_PLACE.findall(text.lower())),
        amounts=quantities(_PLACE.sub(" ", text.lower())),
    )


def similarity(a: Opinion, b: Opinion) -> float:
    return float(np.einsum("i,i", a.vector, b.vector))


def similarities(opinions: Sequence[Opinion]) -> Floats:
    vectors = np.stack([opinion.vector for opinion in opinions])
    table: Floats = np.einsum("ai,bi->ab", vectors, vectors)
    return table


def shared_subject(a: Opinion, b: Opinion) -> tuple[float, float]:
    """The share of the narrower subject, and of the wider one, that both have."""
    shared = len(a.subject & b.subject)
    narrow, wide = sorted((len(a.subject), len(b.subject)))
    return shared / max(narrow, 1), shared / max(wide, 1)


def point_elsewhere(a: Opinion, b: Opinion) -> bool:
    """One is about Figure 2 and the other about Figure 5."""
    return bool(a.places and b.places) and a.places.isdisjoint(b.places)


def amounts_differ(a: Opinion, b: Opinion) -> bool:
    """Both give an amount, and they have none in common."""
    ours, theirs = ({(amount.low, amount.high, amount.unit) for amount in side.amounts} for side in (a, b))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def do_and_dont(a: Opinion, b: Opinion) -> bool:
    """One asks for the very act that the other forbids."""
    one_act = any(dont.forbidden in do.terms and not do.forbidden for do, dont in ((a, b), (b, a)))
    return a.is_request and b.is_request and one_act and a.direction != b.direction


def opposed_verdicts(a: Opinion, b: Opinion) -> list[str]:
    return [aspect for aspect, sign in a.verdicts.items() if b.verdicts.get(aspect) == -sign]


def inferences(judges: Judges, pairs: Sequence[Pair]) -> Floats:
    """The probability of entailment, then the log odds of entailment and of contradiction against neither.

    The longer text is the premise. Asking the other way round as well doubles the cost, and gained nothing.
    """
    asked = [sorted((a.text, b.text), key=lambda text: (-len(text), text)) for a, b in pairs]
    logs = np.log(
        np.array(judges.entailment([(long, short) for long, short in asked]), dtype=np.float32) + 1e-6
    )
    return np.hstack([np.exp(logs[:, [0]]), logs[:, [0, 2]] - logs[:, [1]]])
