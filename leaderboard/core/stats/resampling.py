"""The protocol's bootstrap over claims: 10,000 resamples drawn by `random.Random(0)`."""

import random
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 10_000
LOWER_POSITION = 250
UPPER_POSITION = 9_749
# A matrix is turned into floats in blocks of about this many numbers.
_BLOCK = 1_000_000
# Older matrices are dropped to stay under this. One that is larger is kept alone.
_KEPT_BYTES = 200_000_000

# Float32 is quicker, but holds whole numbers exactly only up to this.
EXACT_IN_FLOAT32 = 2**24

_kept: dict[int, NDArray[np.uint8]] = {}
_building = threading.Lock()


def _multiplicities(claims: int) -> NDArray[np.uint8]:
    """How often each resample draws each claim, as a resamples × claims matrix.

    Replays `randrange(claims)` in bulk: the same Mersenne Twister words, cut to the same bits,
    with the same rejections. A claim is drawn once on average, so a byte is plenty.
    """
    *key, position = random.Random(0).getstate()[1]
    twister = np.random.MT19937()
    twister.state = {
        "bit_generator": "MT19937",
        "state": {"key": np.array(key, dtype=np.uint32), "pos": position},
    }
    draws = np.empty(0, dtype=np.uint32)
    matrix = np.empty((RESAMPLES, claims), dtype=np.uint8)
    for resample in matrix:
        while len(draws) < claims:
            words = twister.random_raw(4_096 + claims).astype(np.uint32)
            words >>= 32 - claims.bit_length()
            draws = np.concatenate([draws, words.compress(words < claims)])
        resample[:] = np.bincount(draws[:claims], minlength=claims)
        draws = draws[claims:]
    return matrix


@lru_cache(maxsize=8)
def _small_matrix(claims: int) -> NDArray[np.float32]:
    """A matrix of one block, ready to multiply by."""
    return np.ascontiguousarray(_multiplicities(claims).T, dtype=np.float32)


def _large_matrix(claims: int) -> NDArray[np.uint8]:
    """Threads that need the same matrix wait for one of them to build it, and then share it."""
    if (matrix := _kept.get(claims)) is not None:
        return matrix
    with _building:
        if claims not in _kept:
            while _kept and (sum(_kept) + claims) * RESAMPLES > _KEPT_BYTES:
                del _kept[next(iter(_kept))]
            _kept[claims] = _multiplicities(claims)
        return _kept[claims]


def resampled_totals(values: ArrayLike) -> NDArray[np.floating[Any]]:
    """Each resample's sum of `values`, one for each claim in id order, or rows of them.

    Sums of whole numbers are exact.
    """
    array = np.asarray(values, dtype=np.float64)
    claims = array.shape[-1]
    if np.abs(array).max(initial=0) * claims <= EXACT_IN_FLOAT32:
        array = array.astype(np.float32)
    totals: NDArray[np.floating[Any]]
    if claims * RESAMPLES <= _BLOCK:
        totals = array @ _small_matrix(claims)
        return totals
    matrix = _large_matrix(claims)
    totals = np.empty((*array.shape[:-1], RESAMPLES), dtype=array.dtype)
    step = max(1, _BLOCK // claims)
    for start in range(0, RESAMPLES, step):
        block = slice(start, start + step)
        totals[..., block] = array @ matrix[block].astype(array.dtype).T
    return totals


def by_cluster(values: ArrayLike, clusters: Sequence[int] | None) -> NDArray[np.int64]:
    """The sum of `values`, or of each row of them, in each cluster. None leaves every one alone."""
    array = np.asarray(values, dtype=np.int64)
    if clusters is None:
        return array
    order = np.argsort(clusters)
    _, starts = np.unique(np.asarray(clusters)[order], return_index=True)
    return np.add.reduceat(array[..., order], starts, axis=-1)


def mean_bounds(
    values: Sequence[int], full: int, clusters: Sequence[int] | None = None
) -> tuple[float, float]:
    """The 95% interval of the mean of `values`, as a share of `full`. Clusters are drawn whole."""
    if clusters is None:
        low, high = total_bounds(values)
        return low / (len(values) * full), high / (len(values) * full)
    totals, most = resampled_totals(by_cluster([values, [full] * len(values)], clusters))
    means = np.sort(totals.astype(np.float64) / most)
    return float(means[LOWER_POSITION]), float(means[UPPER_POSITION])


def total_bounds(values: Sequence[int]) -> tuple[int, int]:
    """The 95% interval of the sum of `values`."""
    ordered = np.sort(resampled_totals(values))
    return int(ordered[LOWER_POSITION]), int(ordered[UPPER_POSITION])
