"""Figures that come from a judge's replies rather than its votes. None without replies."""

from collections.abc import Sequence
from typing import Any

from judging.core.claims import ClaimSpec

# For each of an entry's cells: its claim, and the reply of each vote that has one.
Cells = Sequence[tuple[ClaimSpec, Sequence[dict[str, Any]]]]


def evidence_coverage(cells: Cells) -> float | None:
    """The share of cells where most votes found a specific source cited."""
    rated = [[r["book_evidence"] for r in replies if r["book_evidence"]] for _, replies in cells]
    if not any(rated):
        return None
    # Replies under a protocol file may not say. Their cells are left out.
    said = [words for words, (_, replies) in zip(rated, cells, strict=True) if words or not replies]
    return sum(_most([word == "specific" for word in words]) for words in said) / len(said)


def trap_rate(cells: Cells) -> float | None:
    """The share of traps, over all books, that most votes found repeated."""
    sprung = [
        _most(answers)
        for claim, replies in cells
        for index in range(len(claim.forbidden), len(claim.must_not_say))
        if (answers := [r["forbidden"][index]["found"] for r in replies if r["forbidden"][index:]])
    ]
    return sum(sprung) / len(sprung) if sprung else None


def _most(answers: list[bool]) -> bool:
    return 2 * sum(answers) > len(answers)
