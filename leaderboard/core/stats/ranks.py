"""Ranks, and the range of ranks that each entry could have, given the noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leaderboard.core.stats.resampling import LOWER_POSITION, RESAMPLES, resampled_totals
from leaderboard.core.stats.scoring import Tally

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
    order = np.argsort(means)
    draws = _Draws([tallies[index] for index in order])
    ahead = len(means) - np.searchsorted(means[order], means, side="right")
    better, worse = np.zeros((2, len(means)), dtype=np.int64)
    for position, index in enumerate(order):
        beaten = order[draws.beaten_by(position)]
        better[beaten] += 1
        worse[index] = len(beaten)
    return [Standing(*map(int, counts)) for counts in zip(ahead, better, worse, strict=True)]


class _Draws:
    """The resamples of entries in order of their means, so that close entries are neighbours.

    An entry beats another if it fails to win at most LOWER_POSITION draws. Exact bounds on that
    count decide almost every pair without looking at most of the draws.
    """

    def __init__(self, tallies: Sequence[Tally]) -> None:
        self.by_entry = _compact_draws(tallies)
        self.by_draw = np.ascontiguousarray(self.by_entry.T)
        # Easy claims raise every entry. Subtracting the mean tightens the bounds and keeps order.
        self.shared = self.by_entry.mean(axis=0).astype(np.int32)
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


def _compact_draws(tallies: Sequence[Tally]) -> NDArray[Any]:
    """Resamples in the smallest type that compares exactly: usually a byte each."""
    if len({tally.runs for tally in tallies}) > 1:
        return _resampled(tallies)
    draws = np.empty((len(tallies), RESAMPLES), dtype=np.min_scalar_type(tallies[0].cells))
    for start in range(0, len(tallies), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        draws[block] = resampled_totals([tally.counts for tally in tallies[block]])
    return draws
