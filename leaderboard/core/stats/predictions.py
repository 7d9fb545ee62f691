"""Whether the figures that a team registered held, and whether the data can tell."""

from dataclasses import dataclass
from typing import Literal

from leaderboard.core.stats.scoring import Tally, difference, percent


@dataclass(frozen=True)
class Check:
    """Figures are percentages. They are None, like `held`, if the board lacks what is needed."""

    kind: Literal["above", "better_than"]
    held: bool | None = None
    # False if the result is within the noise, whichever way it went.
    resolved: bool = False
    # The entry's mean, or its gap to the other entry.
    value: float | None = None
    ci95: tuple[float, float] | None = None


def check_above(own: Tally | None, threshold: float) -> Check:
    """The rounded figures are compared, so that the result agrees with what a reader sees."""
    if own is None:
        return Check("above")
    mean, (low, high) = percent(own.mean_recall), map(percent, own.interval())
    return Check("above", mean > threshold, not low <= threshold <= high, mean, (low, high))


def check_better(own: Tally | None, rival: Tally | None) -> Check:
    if own is None or rival is None:
        return Check("better_than")
    gap = difference(own, rival)
    low, high = map(percent, gap.ci95)
    return Check("better_than", gap.delta > 0, gap.resolved, percent(gap.delta), (low, high))
