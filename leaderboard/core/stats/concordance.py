"""How well two judges agree on the order of the same entries."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import comb, sqrt


@dataclass(frozen=True)
class Concordance:
    """Counts of pairs of entries."""

    alike: int
    reversed: int
    tied: int  # under either judge
    # Kendall's tau-b; None where a judge ties every pair.
    tau: float | None

    @property
    def pairs(self) -> int:
        return self.alike + self.reversed + self.tied


def concordance(first: Sequence[float], second: Sequence[float]) -> Concordance:
    both = sorted(zip(first, second, strict=True))
    pairs = comb(len(both), 2)
    tied_first, tied_second = _equal_pairs(first), _equal_pairs(second)
    tied = tied_first + tied_second - _equal_pairs(both)
    reversed_ = _inversions([score for _, score in both])
    alike = pairs - tied - reversed_
    scale = sqrt((pairs - tied_first) * (pairs - tied_second))
    return Concordance(alike, reversed_, tied, (alike - reversed_) / scale if scale else None)


def competition_ranks(scores: Sequence[float]) -> list[int]:
    """For each score, 1 plus the number of higher ones."""
    ordered = sorted(scores)
    return [1 + len(ordered) - bisect_right(ordered, score) for score in scores]


def _equal_pairs(values: Iterable[Hashable]) -> int:
    return sum(comb(count, 2) for count in Counter(values).values())


def _inversions(values: list[float]) -> int:
    """How many pairs have the larger value first. This is a merge sort, so it sorts `values`."""
    if len(values) < 2:
        return 0
    left, right = values[: len(values) // 2], values[len(values) // 2 :]
    within = _inversions(left) + _inversions(right)
    values[:] = sorted(left + right)
    return within + sum(len(left) - bisect_right(left, value) for value in right)
