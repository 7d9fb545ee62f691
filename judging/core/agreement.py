"""How well two raters agree on the same cells."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from judging.core.verdicts import Outcome

_RESAMPLES = 10_000


@dataclass(frozen=True)
class Agreement:
    """Kappa and `raw` compare correct with not correct, like a score. `exact` uses all outcomes.

    Kappa is None (undefined) if both raters call every cell correct, or both call none correct.
    """

    cells: int
    kappa: float | None
    kappa_ci95: tuple[float, float] | None
    raw: float
    exact: float
    # Cells by the first rater's outcome, then the second's.
    confusion: dict[Outcome, dict[Outcome, int]]
    only_first_correct: int
    only_second_correct: int


def measure_agreement(pairs: Iterable[tuple[str, str]]) -> Agreement:
    """Compare two outcomes for each cell. The result doesn't depend on the cells' order."""
    counts = Counter({(Outcome(a), Outcome(b)): n for (a, b), n in Counter(pairs).items()})
    cells = counts.total()
    if not cells:
        raise ValueError("Agreement needs at least one cell.")
    table = _two_by_two((a is Outcome.CORRECT, b is Outcome.CORRECT) for a, b in counts.elements())
    both, only_first, only_second, neither = table
    kappa = _kappa(table)
    return Agreement(
        cells=cells,
        kappa=kappa,
        kappa_ci95=None if kappa is None else _interval(tuple(table)),
        raw=(both + neither) / cells,
        exact=sum(counts[outcome, outcome] for outcome in Outcome) / cells,
        confusion={a: {b: counts[a, b] for b in Outcome} for a in Outcome},
        only_first_correct=only_first,
        only_second_correct=only_second,
    )


def cohens_kappa(pairs: Iterable[tuple[bool, bool]]) -> float | None:
    """Agreement beyond chance on a yes-or-no question."""
    return _kappa(_two_by_two(pairs))


def kappas(tables: ArrayLike) -> NDArray[np.float64]:
    """NaN where undefined. The first axis counts yes from both, the first, the second, neither."""
    both, only_first, only_second, neither = np.asarray(tables, dtype=np.float64)
    by_chance = (both + only_first) * (only_first + neither)
    by_chance += (both + only_second) * (only_second + neither)
    with np.errstate(invalid="ignore"):
        return np.asarray(2 * (both * neither - only_first * only_second) / by_chance)


def _two_by_two(pairs: Iterable[tuple[bool, bool]]) -> list[int]:
    counts = Counter(pairs)
    return [counts[first, second] for first in (True, False) for second in (True, False)]


def _kappa(table: list[int]) -> float | None:
    return None if np.isnan(kappa := float(kappas(table))) else kappa


@lru_cache(maxsize=1024)
def _interval(table: tuple[int, ...]) -> tuple[float, float] | None:
    """A percentile bootstrap over cells. None if its width is zero, which would mislead."""
    cells = sum(table)
    # RandomState's numbers never change, so the interval stays the same after a numpy upgrade.
    draws = np.random.RandomState(0).multinomial(cells, np.divide(table, cells), _RESAMPLES)
    low, high = np.nanquantile(kappas(draws.T), [0.025, 0.975])
    return (float(low), float(high)) if low < high else None
