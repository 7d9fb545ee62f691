"""Ranks, and the range of ranks that each entry could have, given the noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leaderboard.core.stats.resampling import LOWER_POSITION, RESAMPLES, resampled_totals
from leaderboard.core.stats.scoring import Tally

_ROWS_AT_ONCE = 32
_FIRST_DRAWS = 640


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


def _resampled(tallies: Sequence[Tally]) -> NDArray[np.float32]:
    totals = resampled_totals([tally.counts for tally in tallies])
    totals /= np.array([[tally.runs] for tally in tallies], dtype=np.float32)
    return totals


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
    own = _resampled([entry])
    better: list[int] = []
    worse: list[int] = []
    for start in range(0, len(others), _ROWS_AT_ONCE):
        block = _resampled(others[start : start + _ROWS_AT_ONCE])
        better += (start + np.flatnonzero(_resolved(block > own))).tolist()
        worse += (start + np.flatnonzero(_resolved(block < own))).tolist()
    mean, means = entry.mean_recall, [other.mean_recall for other in others]
    standing = Standing(sum(other > mean for other in means), len(better), len(worse))
    return Placing(standing, [i for i, other in enumerate(means) if other < mean], better, worse)


def standings(tallies: Sequence[Tally]) -> list[Standing]:
    """Every entry's standing on one board, in the order given."""
    if not tallies:
        return []
    means = np.array([tally.mean_recall for tally in tallies])
    draws = _compact_draws(tallies)
    first_draws = np.ascontiguousarray(draws[:, :_FIRST_DRAWS])
    lows, highs = _tails(draws)
    better = np.zeros(len(tallies), dtype=np.int64)
    worse = np.zeros(len(tallies), dtype=np.int64)
    for index, row in enumerate(draws):
        # Most pairs need no full comparison. Where only their tails overlap, too few draws can
        # be lost to matter; and the first draws already show a close or stronger entry.
        wins = highs < lows[index]
        unsure = np.flatnonzero(~wins & (lows < highs[index]))
        unsure = unsure[_count(first_draws[unsure] >= row[:_FIRST_DRAWS]) <= LOWER_POSITION]
        for start in range(0, len(unsure), _ROWS_AT_ONCE):
            block = unsure[start : start + _ROWS_AT_ONCE]
            wins[block] = _resolved(draws[block] < row)
        better += wins
        worse[index] = wins.sum()
    return [
        Standing(int((means > mean).sum()), int(above), int(below))
        for mean, above, below in zip(means, better, worse, strict=True)
    ]


def _tails(draws: NDArray[Any]) -> NDArray[Any]:
    """For each entry, a low and a high bound that contain almost all of its draws."""
    # Easy claims raise every entry. Subtracting the mean narrows the bounds and keeps the order.
    shared = draws.mean(axis=0).astype(np.int16)
    tail = LOWER_POSITION // 2
    return np.array([np.sort(row - shared, kind="stable")[[tail, -1 - tail]] for row in draws]).T


def _compact_draws(tallies: Sequence[Tally]) -> NDArray[Any]:
    """Resamples in the smallest type that compares exactly: usually a byte each."""
    if len({tally.runs for tally in tallies}) > 1:
        return _resampled(tallies)
    draws = np.empty((len(tallies), RESAMPLES), dtype=np.min_scalar_type(tallies[0].cells))
    for start in range(0, len(tallies), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        draws[block] = resampled_totals([tally.counts for tally in tallies[block]])
    return draws
