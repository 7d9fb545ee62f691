"""What keeps intervals and gaps honest where there is too little to resample."""

from enum import StrEnum

# Five items that all favour one entry do so by chance once in 16 times, which is over 5%.
FEWEST_DIFFERING = 6


class Method(StrEnum):
    """How intervals and rank ranges are computed. An export names its method."""

    BOOTSTRAP = "bootstrap"  # alone, as in release 1.0.0 and in NovaMart's files
    SMALL_SAMPLES = "bootstrap+exact"


def _unseen(units: int) -> float:
    """The Clopper-Pearson limit on the share of other values, if all `units` had the same one."""
    return float(1 - 0.025 ** (1 / units))


def exact_interval(mean: float, units: int) -> tuple[float, float]:
    """For items or clusters that all have the same value. Unseen ones could have 0 or 1."""
    unseen = _unseen(units)
    return mean - unseen * mean, mean + unseen * (1 - mean)


def exact_gap_interval(gap: float, units: int) -> tuple[float, float]:
    """For items or clusters that all have the same gap.

    Unseen ones could have the reverse gap, or the widest. So the interval excludes zero just
    when a sign test does, from FEWEST_DIFFERING units on.
    """
    unseen = _unseen(units)
    least, most = -gap if gap > 0 else -1, -gap if gap < 0 else 1
    return gap + unseen * (least - gap), gap + unseen * (most - gap)
