"""The protocol's bootstrap over claims: 10,000 resamples drawn by `random.Random(0)`."""

import random
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 10_000
LOWER_POSITION = 250
UPPER_POSITION = 9_749
_RESAMPLES_AT_ONCE = 500


@lru_cache(maxsize=4)
def _multiplicities(claims: int) -> NDArray[np.float32]:
    """How often each resample draws each claim, as a claims × resamples matrix.

    Replays `randrange(claims)` in bulk: the same Mersenne Twister words, cut to the same bits,
    with the same rejections. Float32 holds these small integers, and their sums, exactly.
    """
    *key, position = random.Random(0).getstate()[1]
    twister = np.random.MT19937()
    twister.state = {
        "bit_generator": "MT19937",
        "state": {"key": np.array(key, dtype=np.uint32), "pos": position},
    }
    needed = _RESAMPLES_AT_ONCE * claims
    offsets = np.repeat(np.arange(_RESAMPLES_AT_ONCE) * claims, claims)
    draws = np.empty(0, dtype=np.int64)
    matrix = np.empty((claims, RESAMPLES), dtype=np.float32)
    for start in range(0, RESAMPLES, _RESAMPLES_AT_ONCE):
        while len(draws) < needed:
            words = twister.random_raw(needed).astype(np.int64) >> (32 - claims.bit_length())
            draws = np.concatenate([draws, words[words < claims]])
        tally = np.bincount(offsets + draws[:needed], minlength=needed)
        matrix[:, start : start + _RESAMPLES_AT_ONCE] = tally.reshape(-1, claims).T
        draws = draws[needed:]
    return matrix


def resampled_totals(values: Sequence[int] | Sequence[Sequence[int]]) -> NDArray[np.float32]:
    """Each resample's sum of `values`, one for each claim in id order, or rows of them."""
    array = np.asarray(values, dtype=np.float32)
    totals: NDArray[np.float32] = array @ _multiplicities(array.shape[-1])
    return totals


def total_bounds(values: Sequence[int]) -> tuple[int, int]:
    """The 95% interval of the sum of `values`."""
    ordered = np.sort(resampled_totals(values))
    return int(ordered[LOWER_POSITION]), int(ordered[UPPER_POSITION])
