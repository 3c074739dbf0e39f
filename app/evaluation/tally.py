"""Adds rows' results up, in memory that does not grow with their number."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import NormalDist

from app.evaluation.schemas import CheckedClaim, CurvePoint, ErrorRates, EvalSummary, Rate, RowResult
from app.feedback.calibration import LabelledScores, calibrate, own_score, share_passing

_Z = NormalDist().inv_cdf(0.975)
_ROWS_SHOWN = 10
_CURVE_STEPS = 20
SCORE_BINS = 10


class Share:
    """A share of claims that come in rows."""

    def __init__(self) -> None:
        self._rows: Counter[tuple[int, int]] = Counter()

    def add(self, outcomes: Sequence[bool]) -> None:
        self._rows[sum(outcomes), len(outcomes)] += 1

    def rate(self) -> Rate:
        """Returns it with Wilson's interval, widened as far as the claims of one row fare alike."""
        rows = self._rows.items()
        count, total = (sum(row[part] * times for row, times in rows) for part in (0, 1))
        if not total:
            return Rate(count=0, total=0, share=None, interval=None)
        share = count / total
        if 0 < count < total:
            variance = sum((hits - share * size) ** 2 * times for (hits, size), times in rows) / total**2
            effective = min(total, share * (1 - share) / variance) if variance else total
        else:  # nothing shows how alike they are, so each row counts once
            effective = total**2 / sum(size**2 * times for (_, size), times in rows)
        middle = (share * effective + _Z**2 / 2) / (effective + _Z**2)
        half = _Z * math.sqrt(share * (1 - share) * effective + _Z**2 / 4) / (effective + _Z**2)
        interval = round(max(0.0, middle - half), 4), round(min(1.0, middle + half), 4)
        return Rate(count=count, total=total, share=share, interval=interval)


class Tally:
    def __init__(self, min_support: float, max_false_pass: float) -> None:
        self._min_support, self._max_false_pass = min_support, max_false_pass
        self.worst: list[RowResult] = []
        self.bad: list[RowResult] = []  # the first few
        self.score_bins: Counter[tuple[int, bool]] = Counter()  # by bin, and whether they are supported
        self._counts: Counter[str] = Counter()
        self._verdicts: Counter[str] = Counter()
        self._warnings: Counter[str] = Counter()
        self._support = Share()
        self._passing = {True: Share(), False: Share()}  # by label
        self._scores = LabelledScores()

    def falls_short(self, support: float | None) -> bool:
        return support is not None and support < self._min_support

    def add(self, row: RowResult) -> None:
        self._counts["rows"] += 1
        self._warnings.update({notice.code for notice in row.warnings})
        if row.error:
            self._counts["bad"] += 1
            self.bad = [*self.bad, row][:_ROWS_SHOWN]
            return
        self._counts.update(failed=self.falls_short(row.support), empty=not row.claims)
        self._verdicts.update(claim.verdict for claim in row.claims)
        self._support.add([claim.verdict == "supported" for claim in row.claims])
        for claim in row.claims:
            if claim.score is not None:
                place = min(int(claim.score * SCORE_BINS), SCORE_BINS - 1)
                self.score_bins[place, claim.verdict == "supported"] += 1
        if row.failing:
            self.worst = heapq.nsmallest(_ROWS_SHOWN, [*self.worst, row], key=_rank)
        self._add_labels(row)

    def summary(self) -> EvalSummary:
        support = self._support.rate()
        return EvalSummary(
            passed=not (self._counts["bad"] or self.falls_short(support.share)),
            min_support=self._min_support,
            support=support.share,
            interval=support.interval,
            claims=support.total,
            verdicts=dict(self._verdicts.most_common()),
            row_count=self._counts["rows"],
            failed_rows=self._counts["failed"],
            bad_rows=self._counts["bad"],
            rows_without_claims=self._counts["empty"],
            warnings=dict(self._warnings.most_common()),
            error_rates=self._error_rates() if self._counts["labels"] else None,
        )

    def _add_labels(self, row: RowResult) -> None:
        outcomes: dict[bool, list[bool]] = {True: [], False: []}
        for label, claims in _labelled(row):
            self._counts["labels"] += 1
            outcomes[label].append(all(claim.verdict == "supported" for claim in claims))
            scores = [own_score(claim.score, claim.basis) for claim in claims]
            if scores and None not in scores:
                self._scores.add(min(score for score in scores if score is not None), label)
            else:
                self._counts["unscored"] += 1
        for label, passed in outcomes.items():
            self._passing[label].add(passed)

    def _error_rates(self) -> ErrorRates:
        curve = [
            CurvePoint(
                threshold=threshold,
                false_pass=share_passing(self._scores.false, threshold),
                true_pass=share_passing(self._scores.true, threshold),
            )
            for threshold in (step / _CURVE_STEPS for step in range(_CURVE_STEPS + 1))
        ]
        return ErrorRates(
            false_pass=self._passing[False].rate(),
            true_pass=self._passing[True].rate(),
            unscored_labels=self._counts["unscored"],
            curve=curve,
            calibration=calibrate(self._scores, self._max_false_pass),
        )


def _labelled(row: RowResult) -> Iterator[tuple[bool, list[CheckedClaim]]]:
    """Yields each label, with the claims that must all pass for it to pass."""
    if isinstance(row.supported, bool):
        yield row.supported, row.claims
    elif row.supported:
        pairs = zip(row.supported, row.claims, strict=True)
        yield from ((label, [claim]) for label, claim in pairs if label is not None)


def _rank(row: RowResult) -> tuple[float, ...]:
    return row.support or 0, -len(row.failing), min(claim.score or 0 for claim in row.failing)
