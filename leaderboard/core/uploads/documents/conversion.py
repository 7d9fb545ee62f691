"""What the steps of a conversion share: the limits, and what the Markdown does not keep."""

from collections import Counter
from dataclasses import dataclass, field

from judging.core.errors import InputError, Problem
from judging.core.formats.text import MAX_BOOK_BYTES, MEGABYTE, describe_size
from judging.core.formats.warnings import warn

# For all the pages of one book together. Markup is HTML, or a Word file's XML when unpacked.
MAX_MARKUP_BYTES = 20 * MEGABYTE
MAX_ELEMENTS = 300_000
MAX_PARAGRAPHS = 30_000  # in Word files, where each is costly
MAX_DEPTH = 100
_EXAMPLE = 60


@dataclass
class Conversion:
    """One book's conversion. `name` is the file that is being read."""

    name: str = ""
    markup_bytes: int = 0
    elements: int = 0
    paragraphs: int = 0
    _counts: Counter[str] = field(default_factory=Counter)
    _examples: dict[str, str] = field(default_factory=dict)

    def refuse(self, cause: str) -> InputError:
        return InputError(cause, file=self.name)

    def too_large(self, limit: str) -> InputError:
        return self.refuse(
            f"This document is too large to convert: the limit is {limit} for one book. "
            "Remove long tables or data dumps, or send the book as Markdown."
        )

    def count(self, *, markup_bytes: int = 0, elements: int = 0, paragraphs: int = 0) -> None:
        self.markup_bytes += markup_bytes
        self.elements += elements
        self.paragraphs += paragraphs
        if self.paragraphs > MAX_PARAGRAPHS:
            raise self.too_large(f"{MAX_PARAGRAPHS:,} paragraphs and table cells")
        if self.markup_bytes > MAX_MARKUP_BYTES:
            raise self.too_large(f"{describe_size(MAX_MARKUP_BYTES)} of HTML or unpacked XML")
        if self.elements > MAX_ELEMENTS:
            raise self.too_large(f"{MAX_ELEMENTS:,} HTML or XML elements")

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self.too_large(f"{MAX_DEPTH} levels of elements inside each other")

    def check_length(self, length: int) -> None:
        if length > MAX_BOOK_BYTES:
            raise self.too_large(f"{describe_size(MAX_BOOK_BYTES)} of text")

    def note(self, change: str, example: str = "") -> None:
        """Record one place where the Markdown differs from the document."""
        self._counts[change] += 1
        if change not in self._examples and (words := " ".join(example.split())):
            self._examples[change] = words[:_EXAMPLE] + "…" * (len(words) > _EXAMPLE)

    def report(self) -> None:
        """Warn of the changes to this file, and begin again for the next."""
        for change, count in self._counts.items():
            example = f", such as “{self._examples[change]}”" if change in self._examples else ""
            warn([Problem(f"{change} ({count:,}{example}).", self.name)])
        self._counts.clear()
        self._examples.clear()
