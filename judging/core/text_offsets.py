"""Rewrite a text character by character, remembering where each new character came from."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


class Retyped:
    def __init__(self, original: str, retype: Callable[[str], str]) -> None:
        self._original = original
        self._table = {ord(char): retype(char) for char in set(original)}
        self.text = original.translate(self._table)

    @cached_property
    def origins(self) -> NDArray[np.intp]:
        """For each character of `text`, its offset in the original."""
        widths = self._original.translate({code: len(new) for code, new in self._table.items()})
        return np.repeat(np.arange(len(widths)), np.frombuffer(widths.encode(), dtype=np.uint8))

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return int(self.origins[start]), int(self.origins[end - 1]) + 1
