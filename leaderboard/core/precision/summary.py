"""One entry's precision, from its drawn statements. The site, `score` and `verify` use this.

It estimates supported ÷ (supported + false) if every statement were checked, with each book
weighted by the share of it that was drawn. So a long book counts no more than a short one,
unless the short one has fewer statements than the sample.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from leaderboard.core.human_recall.estimator import Stratum, estimate
from leaderboard.core.stats.scoring import percent

# A figure needs this many statements that are supported or false,
FEWEST_CHECKED = 20
# and a verdict for all but this share of the drawn ones.
MOST_UNANSWERED = 0.1

ROW_KEYS = ("estimate", "ci95", "supported", "false", "unknown")


@dataclass(frozen=True)
class BookSample:
    statements: int  # how many distinct ones the book has
    verdicts: Sequence[str | None]  # one for each drawn statement; None if it waits or failed


def summarise(books: Sequence[BookSample]) -> dict[str, Any]:
    """The published totals. Shares are percentages, and `estimate` is None without a figure."""
    counts = Counter(verdict for book in books for verdict in book.verdicts)
    supported, false, unknown = counts["supported"], counts["false"], counts["unknown"]
    checked, unanswered = supported + false, counts[None]
    totals = {
        "estimate": None,
        "ci95": None,
        "supported": supported,
        "false": false,
        "unknown": unknown,
        "not_a_statement": counts["not_a_statement"],
        "unanswered": unanswered,
        "drawn": counts.total(),
        "statements": sum(book.statements for book in books),
        "unchecked": percent(unknown / (checked + unknown)) if checked + unknown else None,
    }
    if checked < FEWEST_CHECKED or unanswered > MOST_UNANSWERED * counts.total():
        return totals
    # Treating the books as one, drawn as thinly as the longest, can only widen the interval.
    thinnest = max(book.statements / len(book.verdicts) for book in books if book.verdicts)
    size = round((checked + unanswered) * thinnest)
    found = estimate([Stratum(size, supported, false, unanswered)], exact=True)
    return totals | {
        "estimate": percent(supported / checked),
        "ci95": [percent(found.low), percent(found.high)],
    }


def for_row(totals: Mapping[str, Any] | None) -> dict[str, Any] | None:
    """The key `precision` of a row."""
    return {key: totals[key] for key in ROW_KEYS} if totals else None
