"""Figures that come from a judge's replies rather than its votes. None without replies."""

from collections.abc import Sequence
from typing import Any

from judging.core.claims import ClaimSpec

# For each of an entry's cells: its claim, and the reply of each vote that has one.
Cells = Sequence[tuple[ClaimSpec, Sequence[dict[str, Any]]]]


def evidence_coverage(cells: Cells) -> float | None:
    """The share of cells where most votes found a specific source cited."""
    if not any(replies for _, replies in cells):
        return None
    cited = [_most([r["book_evidence"] == "specific" for r in replies]) for _, replies in cells]
    return sum(cited) / len(cells)


def trap_rate(cells: Cells) -> float | None:
    """The share of traps, over all books, that most votes found repeated."""
    sprung = [
        _most([reply["forbidden"][index]["found"] for reply in replies])
        for claim, replies in cells
        if replies
        for index in range(len(claim.forbidden), len(claim.must_not_say))
    ]
    return sum(sprung) / len(sprung) if sprung else None


def _most(answers: list[bool]) -> bool:
    return 2 * sum(answers) > len(answers)
