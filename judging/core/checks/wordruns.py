"""Hashes of runs of consecutive words. They are stored, so never change how they are computed."""

import hashlib
import re

import numpy as np
from numpy.typing import NDArray

from judging.core.masking.spellings import fold

Hashes = NDArray[np.int64]

# Accents and invisible characters do not end a word. Chinese and Japanese have no spaces, so
# each character counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WITHIN = "\u00ad\u0300-\u036f\u200b-\u200f\u2060-\u2064\ufeff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}](?:[^\W{_UNSPACED}]|[{_WITHIN}])*+")
_ESCAPED_SPACE = re.compile(r"\\[nrt]")
_MULTIPLIER = np.int64(0x5851F42D4C957F2D)


def without_escaped_spaces(text: str) -> str:
    """Replace JSON's escaped line ends and tabs with spaces. Offsets stay the same."""
    return _ESCAPED_SPACE.sub("  ", text)


class Words:
    """A text's words, without case, accents or the marks between them."""

    def __init__(self, text: str) -> None:
        known: dict[str, int] = {}
        hashes, self.starts, self.ends = [], [], []
        for match in _WORD.finditer(without_escaped_spaces(text)):
            word = match[0]
            if word not in known:
                digest = hashlib.blake2b(fold(word).encode(), digest_size=8).digest()
                known[word] = int.from_bytes(digest, "big", signed=True)
            hashes.append(known[word])
            self.starts.append(match.start())
            self.ends.append(match.end())
        self._hashes = np.array(hashes, dtype=np.int64)

    def __len__(self) -> int:
        return len(self._hashes)

    def runs(self, length: int) -> Hashes:
        """One number for each run of `length` words, by the position of its first word."""
        count = max(0, len(self) - length + 1)
        runs = np.zeros(count, dtype=np.int64)
        for offset in range(length):
            runs = runs * _MULTIPLIER + self._hashes[offset : offset + count]
        return runs
