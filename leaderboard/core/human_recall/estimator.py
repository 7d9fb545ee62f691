"""A share of a finite set of items, and its 95% interval, from a stratified random sample."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_TAIL = 0.025
# Jeffreys' prior adds half a yes and half a no to each stratum. Over several small strata that
# pulls both ends towards the middle, and coverage falls to 91%. So each end gets less of the half
# that would pull it inwards.
_OUTWARDS, _INWARDS = 1 / 2, 1 / 3
# This prior gives Clopper and Pearson's interval, which is wider but holds near 0 and 1 too.
_EXACT = 1, 0


@dataclass(frozen=True)
class Stratum:
    """Of `size` items, `yes + no + skipped` were drawn, each as likely as any other."""

    size: int
    # An item may count partly for each.
    yes: float = 0
    no: float = 0
    skipped: int = 0
    guess: float = 0.0  # used for the estimate only if no item has an answer

    @property
    def share(self) -> float:
        return self.yes / (self.yes + self.no) if self.yes + self.no else self.guess


@dataclass(frozen=True)
class Estimate:
    share: float
    low: float
    high: float


def estimate(strata: Sequence[Stratum], *, exact: bool = False) -> Estimate:
    """Weigh each stratum's share by its size. Without skipped items this is unbiased.

    Items may be skipped because they are hard. So the lower end counts every skipped item as a
    no, and the upper end as a yes. A stratum with nothing drawn counts as all skipped.
    """
    size = sum(each.size for each in strata)
    share = sum(each.size * each.share for each in strata) / size
    drawn = [(s, s.skipped if s.yes + s.no else s.size) for s in strata]
    prior = _EXACT if exact else (_OUTWARDS, _INWARDS)
    low = _fewest(_totals(s.size, s.yes, s.no + skipped, *prior) for s, skipped in drawn)
    high = size - _fewest(_totals(s.size, s.no, s.yes + skipped, *prior) for s, skipped in drawn)
    # The prior pulls towards a half, which can leave out the estimate when all answers agree.
    return Estimate(share, min(low / size, share), max(high / size, share))


def _totals(
    size: int, yeses: float, noes: float, outwards: float, inwards: float
) -> NDArray[np.float64]:
    """The chance of each total of yeses in a stratum, for the interval's lower end.

    Only the items that were not drawn are uncertain. Their number of yeses is beta-binomial.
    """
    yes = math.floor(yeses)
    no = round(yeses + noes) - yes
    if not yes + inwards:
        return np.ones(1)
    rest = size - yes - no
    at = np.arange(rest)
    ratios = (rest - at) * (at + yes + inwards) / ((at + 1) * (rest - at - 1 + no + outwards))
    logs = np.concatenate([[0.0], np.cumsum(np.log(ratios))])
    chances = np.exp(logs - logs.max())
    return np.concatenate([np.zeros(yes), chances / chances.sum()])


def _fewest(parts: Iterable[NDArray[np.float64]]) -> int:
    """The lower end for a sum of counts. It is exact, so any machine gives the same answer."""
    total: NDArray[np.floating] = np.ones(1)
    for part in parts:
        total = np.convolve(total, part)
    return int(np.searchsorted(np.cumsum(total), _TAIL - 1e-9))
