"""How far an answer can be trusted, and why."""

from datetime import date
from statistics import mean, median

from app.answers.draft import AnswerDraft, DraftDisagreement, independent_count
from app.answers.schemas import Confidence, Factors, Level
from app.sources.source import Source

_WEIGHTS = {"support": 0.3, "corroboration": 0.35, "authority": 0.15, "recency": 0.05, "agreement": 0.15}
_TIMELY_RECENCY_WEIGHT = 0.3
_HALF_LIFE_DAYS = {False: 5 * 365, True: 180}  # by whether the query asks for the present state
_CORROBORATION = (0.0, 0.25, 0.7, 0.9, 1.0)  # by the number of independent sources
_LEVELS: tuple[tuple[float, Level], ...] = (
    (0.8, "high"),
    (0.55, "medium"),
    (0.25, "low"),
    (0.0, "uncertain"),
)
_BELOW_HIGH, _BELOW_MEDIUM = 0.79, 0.54
_CLEAR_ANSWER, _ENOUGH_ALONE, _LIKELY_ANSWER = 0.75, 0.65, 0.55


def no_confidence(reason: str) -> Confidence:
    unknown = Factors(support=None, corroboration=None, authority=None, recency=None, agreement=None)
    return Confidence(level="uncertain", score=0.0, reasons=[reason], factors=unknown)


def weigh(draft: AnswerDraft, *, as_of: date, timely: bool) -> Confidence:
    cited = tuple(dict.fromkeys(source for claim in draft.claims for source in claim.cited))
    parts = {
        "support": _support(draft),
        "corroboration": _corroboration(draft),
        "authority": _authority(cited),
        "recency": _recency(cited, as_of, timely),
        "agreement": _agreement(draft),
    }
    weights = _WEIGHTS | ({"recency": _TIMELY_RECENCY_WEIGHT} if timely else {})
    known = {name: value for name, (value, _) in parts.items() if value is not None}
    average = sum(weights[name] * value for name, value in known.items()) / sum(
        weights[name] for name in known
    )
    caps = _caps(draft, timely)
    score = round(min([average, *(cap for cap, _ in caps)]), 2)
    return Confidence(
        level=next(level for floor, level in _LEVELS if score >= floor),
        score=score,
        reasons=[reason for _, reason in (*parts.values(), *caps) if reason],
        factors=Factors(
            **{name: None if value is None else round(value, 2) for name, (value, _) in parts.items()}
        ),
    )


def outdated_by(found: DraftDisagreement) -> date | None:
    """The date of a minority's source that is newer than every source of the consensus."""
    leading, *others = ([source.published_at for source in side.cited] for side in found.positions)
    newest = max((day for days in others for day in days if day), default=None)
    behind = newest and all(day and day < newest for day in leading)
    return newest if behind and found.positions[0].standing == "consensus" else None


def _support(draft: AnswerDraft) -> tuple[float | None, str]:
    checked = [claim for claim in draft.claims if claim.verdict != "unchecked"]
    if not checked:
        return None, "No claim could be checked against the text of a source."
    supported = sum(claim.verdict == "supported" for claim in checked)
    share = (supported + sum(claim.verdict == "uncertain" for claim in checked) / 2) / len(draft.claims)
    if supported == len(draft.claims):
        return share, "Every claim is supported by a quote from its source."
    return share, f"{supported} of {len(draft.claims)} claims are supported by a quote."


def _confirmations(draft: AnswerDraft) -> int:
    """The independent sources of the direct answer, not those of some aside."""
    leading = [found.positions[0].cited for found in draft.disagreements] + [
        claim.cited for claim in draft.claims
    ]
    return independent_count(draft.agreeing or next(filter(None, leading), ()))


def _corroboration(draft: AnswerDraft) -> tuple[float | None, str]:
    count = _confirmations(draft)
    value = _CORROBORATION[min(count, len(_CORROBORATION) - 1)]
    if count > 1:
        return value, f"{count} independent sources give this answer."
    return value, "No second, independent source confirms it."


def _authority(cited: tuple[Source, ...]) -> tuple[float | None, str]:
    rated = [(source.authority, source.site) for source in cited if source.authority is not None]
    if not rated:
        return None, "The authority of the cited sources is unknown."
    best, site = max(rated, key=lambda entry: entry[0])
    value = (best + mean(authority for authority, _ in rated)) / 2
    word = "high" if best >= 0.75 else "ordinary" if best >= 0.45 else "low"
    return value, f"The best cited source{f', {site},' if site else ''} has {word} authority."


def _recency(cited: tuple[Source, ...], as_of: date, timely: bool) -> tuple[float | None, str]:
    dates = [source.published_at for source in cited if source.published_at]
    if not dates:
        return None, "The query asks for the present state, and the sources have no dates." if timely else ""
    ages = [max(0, (as_of - day).days) for day in dates]
    age = (min(ages) + median(ages)) / 2
    return 0.5 ** (
        age / _HALF_LIFE_DAYS[timely]
    ), f"The newest cited source is from {max(dates).isoformat()}."


def _agreement(draft: AnswerDraft) -> tuple[float | None, str]:
    if not draft.disagreements:
        checked = any(claim.verdict != "unchecked" for claim in draft.claims)
        return (1.0, "No disagreement between the sources was found.") if checked else (None, "")
    counts = [[independent_count(side.cited) for side in found.positions] for found in draft.disagreements]
    closest = min(counts, key=lambda sides: max(sides) / max(1, sum(sides)))
    tally = " against ".join(str(count) for count in closest)
    return max(closest) / max(1, sum(closest)), f"The sources disagree, {tally}."


def _caps(draft: AnswerDraft, timely: bool) -> list[tuple[float, str]]:
    """What no strength elsewhere can make up for. An empty reason is one that a factor has given."""
    verdicts = {claim.verdict for claim in draft.claims}
    split = any(found.positions[0].standing == "split" for found in draft.disagreements)
    certainty = 1.0 if draft.certainty is None else draft.certainty
    caps = [
        (bool(draft.disagreements) or verdicts != {"supported"}, _BELOW_HIGH, ""),
        (split or "supported" not in verdicts or "contradicted" in verdicts, _BELOW_MEDIUM, ""),
        (
            timely and any(map(outdated_by, draft.disagreements)),
            _BELOW_MEDIUM,
            "A newer source says otherwise.",
        ),
        (_LIKELY_ANSWER <= certainty < _CLEAR_ANSWER, _BELOW_HIGH, "No source answers the query squarely."),
        (certainty < _ENOUGH_ALONE and _confirmations(draft) < 2, _BELOW_MEDIUM, ""),
        (certainty < _LIKELY_ANSWER, _BELOW_MEDIUM, "The sources may speak of something near to the query."),
    ]
    return [(cap, reason) for applies, cap, reason in caps if applies]
