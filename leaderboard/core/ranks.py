"""Ranks, and the range of ranks that the evidence leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from leaderboard.core.resampling import LOWER_POSITION, RESAMPLES, resampled_totals
from leaderboard.core.scoring import Tally

_ROWS_AT_ONCE = 32


@dataclass(frozen=True)
class Standing:
    """Counts of the other entries: with a higher mean, resolved better, and resolved worse."""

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
    """One entry against others: its own standing, and the positions of those it bears on."""

    standing: Standing
    behind: list[int]
    better: list[int]
    worse: list[int]


def _resampled(tallies: Sequence[Tally]) -> NDArray[np.float32]:
    totals = resampled_totals([tally.counts for tally in tallies])
    totals /= np.array([[tally.runs] for tally in tallies], dtype=np.float32)
    return totals


def _resolved(wins: NDArray[np.bool_]) -> NDArray[np.bool_]:
    # A paired interval lies above zero exactly when the resample at LOWER_POSITION is a win.
    counts = np.bitwise_count(np.packbits(wins, axis=1)).sum(axis=1)
    resolved: NDArray[np.bool_] = counts >= RESAMPLES - LOWER_POSITION
    return resolved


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
    better = np.zeros(len(tallies), dtype=np.int64)
    worse = np.zeros(len(tallies), dtype=np.int64)
    # Blocks keep memory flat however long the board is.
    for first in range(0, len(tallies), _ROWS_AT_ONCE):
        rows = _resampled(tallies[first : first + _ROWS_AT_ONCE])
        for start in range(0, len(tallies), _ROWS_AT_ONCE):
            block = _resampled(tallies[start : start + _ROWS_AT_ONCE])
            for index, row in enumerate(rows, first):
                wins = _resolved(block > row)
                better[index] += wins.sum()
                worse[start : start + len(block)] += wins
    means = np.array([tally.mean_recall for tally in tallies])
    return [
        Standing(int((means > mean).sum()), int(above), int(below))
        for mean, above, below in zip(means, better, worse, strict=True)
    ]
