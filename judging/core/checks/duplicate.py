"""Finding books that share much of their text.

An index of fingerprints finds a few likely books; `overlap` then compares those in full.
"""

from dataclasses import dataclass

import numpy as np

from judging.core.checks.passages import Passage
from judging.core.checks.wordruns import Hashes, Words

# Short runs survive light editing: with every tenth word changed, half of them are intact.
_RUN = 5
_ONE_FINGERPRINT_IN = 32
_FEWEST_FINGERPRINTS = 96
_LARGELY = 0.5
# In words. A very short book is not a copy just because a long one contains one of its sentences.
_MORE_THAN_A_PHRASE = 40
_WORTH_COMPARING = 0.03


@dataclass(frozen=True)
class Overlap:
    share: float  # the fraction of words in common, in the book where it is larger
    passages: list[Passage]

    @property
    def is_large(self) -> bool:
        return self.share >= _LARGELY


def fingerprints(text: str) -> list[int]:
    """The smallest hashes of a book's word runs, as signed 64-bit numbers.

    Keeping the smallest means that two books tend to keep the same shared runs, in any position.
    """
    runs = np.unique(Words(text).runs(_RUN))
    kept: list[int] = runs[: max(_FEWEST_FINGERPRINTS, len(runs) // _ONE_FINGERPRINT_IN)].tolist()
    return kept


def worth_comparing(shared: int, count: int, other_count: int) -> bool:
    """Whether two books with these numbers of fingerprints could be largely the same."""
    return shared >= max(1, _WORTH_COMPARING * min(count, other_count))


def overlap(text: str, other: str, *, given: str = "") -> Overlap:
    """What `text` shares with `other`, apart from what every team was `given`, such as a brief."""
    words, other_words = Words(text), Words(other)
    runs, other_runs = words.runs(_RUN), other_words.runs(_RUN)
    common = np.setdiff1d(np.intersect1d(runs, other_runs), Words(given).runs(_RUN))
    if not len(common):
        return Overlap(0.0, [])
    covered, other_covered = _covered(runs, common), _covered(other_runs, common)
    edges = np.flatnonzero(np.diff(covered, prepend=0, append=0)).reshape(-1, 2).tolist()
    passages = [Passage(words.starts[first], words.ends[after - 1]) for first, after in edges]
    shares = sorted([float(covered.mean()), float(other_covered.mean())])
    return Overlap(shares[-1] if covered.sum() >= _MORE_THAN_A_PHRASE else shares[0], passages)


def _covered(runs: Hashes, common: Hashes) -> Hashes:
    """For each word, 1 if it lies in one of the common runs."""
    starts = np.isin(runs, common).astype(np.int64)
    return (np.convolve(starts, np.ones(_RUN, dtype=np.int64)) > 0).astype(np.int64)
