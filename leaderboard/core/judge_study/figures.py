"""A judge's kappa by number of passes, and its paired difference from another judge."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from judging.core.agreement import cohens_kappa, kappas
from leaderboard.core.judge_study.grid import Grid, Votes, are_correct, two_by_two
from leaderboard.core.stats import resampling

_JUDGES_AT_ONCE = 50


@dataclass(frozen=True)
class Difference:
    """A judge's kappa minus the baseline's, both on the `cells` that the two have judged."""

    cells: int
    delta: float
    ci95: tuple[float, float] | None

    @property
    def is_resolved(self) -> bool:
        return self.ci95 is not None and not self.ci95[0] <= 0 <= self.ci95[1]


def kappa_by_passes(grid: Grid, cells: Sequence[Votes]) -> list[float | None]:
    """With the first vote, the first two, and so on. A cell that ended early keeps its verdict."""
    rated = [is_correct for is_correct, votes in zip(grid.rated, cells, strict=True) if votes]
    judged = [votes for votes in cells if votes]
    return [
        cohens_kappa(zip(map(bool, rated), are_correct(judged, passes), strict=True))
        for passes in range(1, max(map(len, judged), default=0) + 1)
    ]


def differences(grid: Grid, baseline: int) -> dict[int, Difference]:
    """By judge, where both kappas exist. Both judges get the same resamples of the cells."""
    alike: dict[bytes, list[int]] = defaultdict(list)
    for judge, shared in enumerate(grid.judged & grid.judged[baseline]):
        if judge != baseline and shared.any():
            alike[shared.tobytes()].append(judge)
    found: dict[int, Difference] = {}
    for judges in alike.values():
        for start in range(0, len(judges), _JUDGES_AT_ONCE):
            found |= _on_the_same_cells(grid, baseline, judges[start : start + _JUDGES_AT_ONCE])
    return found


def _on_the_same_cells(grid: Grid, baseline: int, judges: list[int]) -> dict[int, Difference]:
    shared = grid.judged[baseline] & grid.judged[judges[0]]
    tables = two_by_two(grid.rated[shared], grid.credited[[baseline, *judges]][:, shared])
    observed = kappas(tables.sum(axis=-1))
    cells = int(shared.sum())
    totals = resampling.resampled_totals(tables.reshape(-1, cells).tolist())
    resampled = kappas(totals.reshape(4, len(observed), -1))
    return {
        judge: Difference(cells, delta, _interval(resampled[at] - resampled[0]))
        for at, judge in enumerate(judges, 1)
        if not np.isnan(delta := float(observed[at] - observed[0]))
    }


def _interval(resampled: NDArray[np.float64]) -> tuple[float, float] | None:
    """Over the resamples that have both kappas. None if its width is zero, which would mislead."""
    ordered = np.sort(resampled[~np.isnan(resampled)])
    low, high = (
        float(ordered[position * len(ordered) // resampling.RESAMPLES])
        for position in (resampling.LOWER_POSITION, resampling.UPPER_POSITION)
    )
    return (low, high) if low < high else None
