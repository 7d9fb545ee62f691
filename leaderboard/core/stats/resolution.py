"""How large a gap must be to be resolved, and how far more runs would lower that.

The variance of a paired gap has two parts. One comes from runs that differ, and falls in
proportion to their number. The other comes from the systems being good at different claims, and
only more claims lower it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from judging.core.humanize import counted
from leaderboard.core.stats.scoring import Difference, percent
from leaderboard.core.stats.small_samples import FEWEST_DIFFERING

_Z = 1.96
_ROUNDING = 1e-12

# For each run, each claim's value from 0 to 1, in claim id order.
Runs = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Resolution:
    """Gaps are shares, from 0 to 1. Forecasts are None unless both sides have several runs."""

    units: int  # the claims, or their clusters
    runs: tuple[int, int]
    margin: float  # a smaller gap is not resolved
    too_few_differ: bool
    with_twice_the_runs: float | None = None
    with_endless_runs: tuple[float, float] | None = None  # a 95% interval
    claims_are_the_limit: bool = False

    def advice(self, noun: str = "claim") -> str:
        """`noun` is what the units are called."""
        units = counted(self.units, noun)
        if self.units < FEWEST_DIFFERING:
            return (
                f"With only {units}, no gap can be resolved: at least {FEWEST_DIFFERING} must "
                f"differ. More runs will not help; the benchmark needs more {noun}s."
            )
        margin = f"about {_points(self.margin)} points"
        if self.too_few_differ:
            now = (
                f"At least {FEWEST_DIFFERING} {noun}s must differ to resolve a gap, and here fewer "
                f"do. {FEWEST_DIFFERING} whole {noun}s of these {self.units:,} are {margin}."
            )
        else:
            now = f"With {units} and these runs, a gap must be {margin} to be resolved."
        return f"{now} {self._forecast(noun)}"

    def _forecast(self, noun: str) -> str:
        if self.with_twice_the_runs is None or self.with_endless_runs is None:
            return (
                f"With one run {'each' if max(self.runs) == 1 else 'on one side'}, luck in a run "
                f"looks the same as a real difference on a {noun}, so it cannot be known how far "
                "more runs would help. Two runs each would give an estimate."
            )
        low, high = map(_points, self.with_endless_runs)
        if low == _points(self.margin):
            return f"The runs hardly vary, so more will not help: the {noun}s are the limit."
        forecast = (
            f"Twice the runs would bring that to about {_points(self.with_twice_the_runs)}, and "
            f"unlimited runs to {f'about {low}' if low == high else f'between {low} and {high}'}."
        )
        if self.claims_are_the_limit:
            return (
                f"{forecast} So more runs would help little: the {noun}s are the limit. "
                f"Four times as many {noun}s would halve it."
            )
        return f"{forecast} So more runs would help."


def resolution(
    gap: Difference, a: Runs, b: Runs, clusters: Sequence[int] | None = None
) -> Resolution:
    """For the `gap` between `a` and `b`. `clusters` numbers each claim's cluster, from 0."""
    claims, runs = len(a[0]), (len(a), len(b))
    groups = np.arange(claims) if clusters is None else np.asarray(clusters)
    sides = [np.array([np.bincount(groups, run) for run in side]) / claims for side in (a, b)]
    sizes = np.bincount(groups) / claims
    too_few = gap.has_too_few
    needed = FEWEST_DIFFERING / len(sizes) if too_few else (gap.ci95[1] - gap.ci95[0]) / 2
    # An interval can be lopsided, and a gap that was not resolved was not large enough.
    margin = needed if gap.resolved else max(needed, abs(gap.delta))
    if min(runs) == 1:
        return Resolution(len(sizes), runs, margin, too_few)
    # However many runs there are, units on which every run of both sides agrees will not differ.
    if np.count_nonzero(np.ptp(np.vstack(sides), axis=0) > _ROUNDING) < FEWEST_DIFFERING:
        return Resolution(len(sizes), runs, margin, too_few, margin, (margin, margin), True)
    total, luck, error = _variances(sides, sizes)
    if not too_few:  # a part can be estimated as larger than the whole
        luck = min(luck, total)
    lasting = max(total - luck, 0)

    def at(variance: float) -> float:
        return min(margin, _Z * sqrt(max(variance, 0)))

    return Resolution(
        len(sizes),
        runs,
        margin,
        too_few,
        with_twice_the_runs=at(lasting + luck / 2),
        with_endless_runs=(at(lasting - _Z * error), at(lasting + _Z * error)),
        claims_are_the_limit=lasting > luck,
    )


def _variances(
    sides: list[NDArray[np.float64]], sizes: NDArray[np.float64]
) -> tuple[float, float, float]:
    """The gap's variance, the part that comes from runs, and the standard error of the rest."""
    # A run that is better on every claim moves the interval, but does not widen it.
    a, b = (side - side.sum(axis=1, keepdims=True) * sizes for side in sides)
    luck = sum(side.var(axis=0, ddof=1) / len(side) for side in (a, b))
    total = (a.mean(axis=0) - b.mean(axis=0)) ** 2
    error = (total - luck).std(ddof=1) * sqrt(len(sizes))
    return float(total.sum()), float(np.sum(luck)), float(error)


def _points(share: float) -> str:
    """These are estimates, so only a small one gets a decimal."""
    points = percent(share)
    return f"{points:.0f}" if points >= 10 else f"{points:g}"
