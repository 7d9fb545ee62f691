"""Ranks, and the range of ranks that each entry could have, given the noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leaderboard.core.stats.resampling import (
    EXACT_IN_FLOAT32,
    LOWER_POSITION,
    RESAMPLES,
    by_cluster,
    resampled_totals,
)
from leaderboard.core.stats.scoring import Tally
from leaderboard.core.stats.small_samples import FEWEST_DIFFERING, Method

_ROWS_AT_ONCE = 32
_DRAWS_AT_ONCE = 255  # so that a count fits in a byte
_WORST_DRAWS = 8 * _DRAWS_AT_ONCE
_FEW = 96  # so few entries are quicker to compare on all draws


@dataclass(frozen=True)
class Standing:
    """How many other entries have a higher mean, and are significantly better or worse."""

    ahead: int
    better: int
    worse: int

    @property
    def rank(self) -> int:
        return 1 + self.ahead

    def rank_range(self, entries: int) -> tuple[int, int]:
        return 1 + self.better, entries - self.worse


@dataclass(frozen=True)
class Placing:
    """One entry's standing, and the list positions of the entries whose standing it changes."""

    standing: Standing
    behind: list[int]
    better: list[int]
    worse: list[int]


class _Points:
    """A board's points in the smallest whole numbers: a row an entry, a column a claim or cluster.

    A resample's clusters are equally large for every entry, so its totals order them as its means.
    """

    def __init__(self, tallies: Sequence[Tally]) -> None:
        points = by_cluster([tally.counts for tally in tallies], tallies[0].clusters)
        fulls = np.array([[tally.full] for tally in tallies])
        self.shares = points / fulls
        first = tallies[0]
        self.rounding = first.rounding * by_cluster([1] * len(first.counts), first.clusters)
        self.points = points // (np.gcd.reduce(points, axis=None) or 1)
        self.divisors = fulls // np.gcd.reduce(fulls, axis=None)
        self.is_even = self.divisors.max() == 1
        self.most = int(self.points.max()) * self.points.shape[1]  # of any resample
        self.is_small = 4 * self.most * int(self.divisors.max()) < EXACT_IN_FLOAT32
        # A bit for each of the 64 columns that split the entries best: whether it is above the
        # mean. Entries differ wherever their bits do, which settles most pairs at once.
        centred = self.shares - self.shares.mean(axis=0)
        above = (centred > 0) & (np.abs(centred) >= self.rounding).all(axis=0)
        columns = np.argsort(np.abs(above.mean(axis=0) - 0.5))[:64]
        self.bits = above[:, columns] @ (np.uint64(1) << np.arange(len(columns), dtype=np.uint64))

    def resampled(self, rows: slice) -> NDArray[Any]:
        totals = resampled_totals(self.points[rows])
        if self.is_even:
            return totals
        divisors = self.divisors[rows].astype(np.float32 if self.is_small else np.float64)
        return np.asarray(totals / divisors)

    def all_resampled(self) -> NDArray[Any]:
        """In the smallest type that compares exactly: usually a byte each."""
        kind: np.dtype[Any] = np.dtype(np.float32 if self.is_small else np.float64)
        if self.is_even and self.most < 2**32:
            kind = np.min_scalar_type(self.most)
        draws = np.empty((len(self.points), RESAMPLES), dtype=kind)
        for start in range(0, len(draws), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            draws[block] = self.resampled(block)
        return draws

    def differing_enough(self, row: int, marked: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Those of the marked rows that differ from this one in enough claims or clusters."""
        at_least = np.bitwise_count(self.bits ^ self.bits[row])
        near = np.flatnonzero(marked & (at_least < FEWEST_DIFFERING))
        kept = marked.copy()
        differs = np.abs(self.shares[near] - self.shares[row]) > self.rounding
        kept[near] = differs.sum(axis=1) >= FEWEST_DIFFERING
        return np.flatnonzero(kept)


def _count(marks: NDArray[np.bool_]) -> NDArray[np.uint16]:
    """How many are true in each row. Rows are a multiple of 16 long."""
    words = np.packbits(marks, axis=1).view(np.uint16)
    counts: NDArray[np.uint16] = np.bitwise_count(words).sum(axis=1, dtype=np.uint16)
    return counts


def _resolved(wins: NDArray[np.bool_]) -> NDArray[np.bool_]:
    # A paired interval lies above zero exactly when the resample at LOWER_POSITION is a win.
    return _count(wins) >= RESAMPLES - LOWER_POSITION


def place(entry: Tally, others: Sequence[Tally]) -> Placing:
    """Compare one entry with all others, in time linear in their number."""
    points = _Points([*others, entry])
    own = points.resampled(slice(-1, None))
    wins, losses = np.zeros((2, len(others) + 1), dtype=np.bool_)
    for start in range(0, len(others), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        block = points.resampled(rows)
        losses[rows], wins[rows] = _resolved(block > own), _resolved(block < own)
    better, worse = (points.differing_enough(-1, marked).tolist() for marked in (losses, wins))
    mean, means = entry.mean_recall, [other.mean_recall for other in others]
    ahead = sum(other > mean + entry.rounding for other in means)
    behind = [at for at, other in enumerate(means) if mean > other + entry.rounding]
    return Placing(Standing(ahead, len(better), len(worse)), behind, better, worse)


def standings(tallies: Sequence[Tally], method: Method = Method.SMALL_SAMPLES) -> list[Standing]:
    """Every entry's standing on one board, in the order given."""
    if not tallies:
        return []
    means = np.array([tally.mean_recall for tally in tallies])
    order = np.argsort(means)
    points = _Points([tallies[index] for index in order])
    draws = _Draws(points.all_resampled())
    ahead = len(means) - np.searchsorted(means[order], means + tallies[0].rounding, side="right")
    better, worse = np.zeros((2, len(means)), dtype=np.int64)
    for position, index in enumerate(order):
        marked = draws.beaten_by(position)
        is_plain = method == Method.BOOTSTRAP
        beaten = order[marked if is_plain else points.differing_enough(position, marked)]
        better[beaten] += 1
        worse[index] = len(beaten)
    return [Standing(*map(int, counts)) for counts in zip(ahead, better, worse, strict=True)]


class _Draws:
    """The resamples of entries in order of their means, so that close entries are neighbours.

    An entry beats another if it fails to win at most LOWER_POSITION draws. Exact bounds on that
    count decide almost every pair without looking at most of the draws.
    """

    def __init__(self, by_entry: NDArray[Any]) -> None:
        self.by_entry = by_entry
        self.by_draw = np.ascontiguousarray(self.by_entry.T)
        # Easy claims raise every entry. Subtracting the mean tightens the bounds and keeps order.
        self.shared = by_entry.mean(axis=0).round().astype(np.result_type(by_entry, np.int32))
        kept = np.array([RESAMPLES // 2, *range(-1, -2 - LOWER_POSITION, -1)])
        marks = np.array([np.sort(row - self.shared)[kept] for row in self.by_entry])
        self.medians, self.highest = marks[:, 0].copy(), marks[:, 1:]

    def beaten_by(self, position: int) -> NDArray[np.bool_]:
        own = self.by_entry[position]
        # An entry loses mostly in its own worst draws, so those are compared first.
        worst_first = np.argsort(own - self.shared)
        centred = (own - self.shared)[worst_first]
        beaten = np.zeros(len(self.medians), dtype=np.bool_)
        unsure = np.flatnonzero(self.medians < centred[RESAMPLES // 2 + LOWER_POSITION])
        spare = np.full(len(unsure), LOWER_POSITION)  # draws that may still be lost
        for start in range(0, _WORST_DRAWS, _DRAWS_AT_ONCE):
            if len(unsure) <= _FEW:
                break
            block = worst_first[start : start + _DRAWS_AT_ONCE]
            lost = self.by_draw[block, unsure[0] : unsure[-1] + 1] >= own[block, None]
            spare -= lost.view(np.uint8).sum(axis=0, dtype=np.uint8)[unsure - unsure[0]]
            unsure, spare = unsure[spare >= 0], spare[spare >= 0]
            # In each draw that is left, the other entry needs at least this total not to lose.
            is_beaten = self.highest[unsure, spare] < centred[start + _DRAWS_AT_ONCE]
            beaten[unsure[is_beaten]] = True
            unsure, spare = unsure[~is_beaten], spare[~is_beaten]
        for start in range(0, len(unsure), _ROWS_AT_ONCE):
            block = unsure[start : start + _ROWS_AT_ONCE]
            beaten[block] = _resolved(self.by_entry[block] < own)
        return beaten
