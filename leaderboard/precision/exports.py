"""Precision in an export."""

from collections.abc import Container, Iterator
from uuid import UUID

from judging.models import Benchmark
from judging.models.statements import PrecisionSetup
from leaderboard.core.export_format.packing import File
from leaderboard.core.export_format.precision import Setup, write_precision
from leaderboard.precision.figures import checked_books


def export_precision(
    benchmark: Benchmark, entry_ids: Container[UUID], *, figures_only: bool
) -> Iterator[File]:
    """An export is passed on, so even one made by staff has nothing from private sources."""
    setup = PrecisionSetup.current(benchmark)
    if setup is None:
        return
    described = Setup(
        method=int(setup.method),
        per_book=setup.per_book,
        judge=setup.judge.name if setup.judge else None,
        model=setup.judge.model if setup.judge else None,
        prompt_digest=setup.prompt_digest or None,
        claim_set_version=setup.claim_set.version,
        sources_digest=setup.pack.digest if setup.pack else None,
        sources_are_public=setup.sources_are_public,
    )
    # For a moment after the sample has grown, some books still have the smaller one.
    waiting = benchmark.books.stored().exclude(pk__in=setup.drawn_books.values("pk"))
    drawn = benchmark.entries.filter(precision__isnull=False).exclude(runs__book__in=waiting)
    entries = (
        (entry.slug, checked_books(setup, entry, with_sources=setup.sources_are_public))
        for entry in sorted(drawn, key=lambda entry: entry.slug)
        if entry.pk in entry_ids
    )
    yield from write_precision(described, entries, figures_only=figures_only)
