"""A book's drawn statements with the verdicts that count, as pages and exports have them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt

from leaderboard.core.precision.summary import BookSample, summarise

Verdict = Literal["supported", "false", "unknown", "not_a_statement"]
Checker = Literal["judge", "reviewer", "ruling", "model-labelled"]


class SourceQuote(BaseModel):
    quote: str
    path: str = ""


class Check(BaseModel):
    id: int = Field(default=0, exclude=True)  # the stored statement's
    # Its place in the book's text, in characters.
    start: int
    end: int
    verdict: Verdict | None
    by: Checker | None
    # As for a ruling on a cell. A blind check hides the submitter, so it has only the second.
    after_unsealing: bool = False
    on_own_books: bool = False
    # These two give away the sources.
    quotes: list[SourceQuote] = []
    reasoning: str = ""


class CheckedBook(BaseModel):
    statements: NonNegativeInt = 0  # how many distinct ones it has
    drawn: list[Check] = []  # in the order of the draw


def totals_of(books: Sequence[CheckedBook]) -> dict[str, Any] | None:
    """`summarise`, and who gave how many verdicts. None if nothing was drawn."""
    if not any(book.drawn for book in books):
        return None
    samples = [BookSample(book.statements, [each.verdict for each in book.drawn]) for book in books]
    checkers = Counter(each.by for book in books for each in book.drawn if each.by)
    return summarise(samples) | {"checked_by": dict(sorted(checkers.items()))}
