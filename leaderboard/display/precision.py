"""An entry's precision and its false statements, as one viewer may see them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rest_framework import serializers

from judging.core.statements.sentences import plain, without_emphasis
from judging.models import Book
from judging.models.statements import PrecisionSetup
from leaderboard.access import Viewer
from leaderboard.core.precision.checks import Check, SourceQuote
from leaderboard.display.cells import Quote, Reader
from leaderboard.models import Entry, Score
from leaderboard.precision.figures import checked_books

_COUNTS = ("supported", "false", "unknown")
CSV_COLUMNS = (
    *("precision", "precision_ci95_low", "precision_ci95_high"),
    *(f"precision_{count}" for count in _COUNTS),
)


class PrecisionSerializer(serializers.Serializer[Any]):
    """A random sample of the books' statements, checked against the benchmark's sources."""

    estimate = serializers.FloatField(
        allow_null=True,
        help_text="Supported, as a percentage of supported plus false. Null with too few of them.",
    )
    ci95 = serializers.ListField(
        child=serializers.FloatField(),
        min_length=2,
        max_length=2,
        allow_null=True,
        help_text="The 95% interval over the choice of statements to check.",
    )
    supported = serializers.IntegerField()
    false = serializers.IntegerField()
    unknown = serializers.IntegerField(help_text="Statements that could not be checked.")


def for_csv(figure: dict[str, Any] | None) -> list[float | None]:
    """A row's `precision`, in `CSV_COLUMNS`."""
    if figure is None:
        return [None] * len(CSV_COLUMNS)
    return [figure["estimate"], *(figure["ci95"] or (None, None)), *map(figure.get, _COUNTS)]


@dataclass(frozen=True)
class FalseStatement:
    id: int
    book: Book
    run: int
    passage: Quote
    by: str | None
    after_unsealing: bool
    on_own_books: bool
    # Empty unless the viewer may see the sources.
    quotes: list[SourceQuote]
    reasoning: str

    @property
    def text(self) -> str:
        return plain(without_emphasis(self.passage.text)).replace("`", "")


def false_statements(viewer: Viewer, entry: Entry) -> list[FalseStatement]:
    """By run, in the order of the book. Empty for a viewer who may not read the books."""
    sight = viewer.sight(entry)
    has_any = entry.precision and entry.precision["false"] and sight.contents
    setup = PrecisionSetup.current(entry.benchmark_id) if has_any else None
    if setup is None:
        return []
    reader = Reader(viewer, entry)
    checked = checked_books(setup, entry, with_sources=viewer.sees_sources(setup))

    def shown(check: Check, book: Book, run: int) -> FalseStatement:
        passage = reader.passage(book, check.start, check.end)
        reasoning = reader.mask.apply(check.reasoning)
        return FalseStatement(
            id=check.id,
            book=book,
            run=run,
            passage=passage,
            by=check.by,
            after_unsealing=check.after_unsealing,
            # While it is blind, this would reveal the team.
            on_own_books=check.on_own_books and sight.identity,
            quotes=check.quotes,
            reasoning=reasoning,
        )

    return [
        shown(check, book, run)
        for run, (book, own) in enumerate(zip(entry.books, checked, strict=True), 1)
        for check in sorted(own.drawn, key=lambda check: check.start)
        if check.verdict == "false" and book.is_servable
    ]


def has_figure(score: Score) -> bool:
    return bool(score.entry.precision and score.entry.precision["ci95"])


def who_checked(scores: Iterable[Score]) -> str:
    """A sentence about these entries' figures; "" if none of them has one."""
    entries = [score.entry for score in scores if has_figure(score)]
    setup = PrecisionSetup.current(entries[0].benchmark_id) if entries else None
    if setup is None:
        return ""
    words = {
        "judge": f"by the judge {setup.judge}",
        "model-labelled": "model-labelled",
        "reviewer": "by reviewers",
        "ruling": "by reviewers",
    }
    checkers = {by for entry in entries for by in (entry.precision or {})["checked_by"]}
    return f"The verdicts are {' or '.join(sorted({words[by] for by in checkers}))}."
