"""`score --precision`: checking the statements of local books, and keeping nothing."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone

from judging import benchmarks, cli
from judging.core.errors import InputError
from judging.core.statements.draw import draw_order
from judging.models import Benchmark, Book, Job, Judge
from judging.models.statements import PrecisionSetup, Truth
from judging.statements import drawn, sources
from leaderboard.core.precision.summary import BookSample, for_row, summarise
from leaderboard.precision.checking import DEFAULT_PER_BOOK, new_setup


@contextmanager
def scratch_setup(
    benchmark: Benchmark, judge: Judge, books: Sequence[Book], pack_file: Path | None
) -> Iterator[PrecisionSetup]:
    """With the statements drawn. Without `pack_file`, it uses the benchmark's own sources."""
    current = PrecisionSetup.current(benchmark)
    pack = current.pack if current else None
    known = set(benchmark.source_packs.stored())
    if pack_file and pack_file.is_dir():
        cause = "This is a folder. Pack it with `claimboard pack_sources`, and give that file."
        raise InputError(cause, file=str(pack_file))
    if pack_file:
        file = io.BytesIO(cli.read_file(pack_file))
        pack = sources.store_pack(benchmark, file, pack_file.name, logged=False)
    elif pack and pack not in known:
        raise InputError("This site lacks the benchmark's sources. Give them with --sources.")
    setup = new_setup(benchmark, pack, judge)
    setup.is_scratch, setup.per_book = True, current.per_book if current else DEFAULT_PER_BOOK
    try:
        # Seeded by the text, so that two runs on one book check the same statements.
        orders = {book: draw_order(book.text, book.sha256, 1) for book in books}
        with transaction.atomic():
            benchmarks.lock(benchmark)
            setup.save()
            for book, order in orders.items():
                drawn.store(setup, book, order)
        yield setup
    finally:
        scratch = benchmark.precision_setups.filter(is_scratch=True)
        # Also what a command that was killed has left.
        old = scratch.filter(created_at__lt=timezone.now() - timedelta(days=1))
        done = old | scratch.filter(pk=setup.pk)
        with transaction.atomic():
            Job.objects.filter(statements__setup__in=done).delete()
            done.delete()
        if pack and pack not in known and not pack.setups.filter(sources.IN_USE).exists():
            sources.remove_pack(pack, logged=False)
        sources.forget_unused_indexes()


def check(setup: PrecisionSetup, named: Sequence[tuple[str, Book]]) -> dict[str, Any]:
    """Ask the judge, and give the keys to add to the report of `score`."""
    with transaction.atomic():
        job = drawn.queue(setup, setup.statements.all(), approved=True)
    if job:
        cli.run(job)
    samples = []
    false: list[dict[str, Any]] = []
    for book, name in {book: name for name, book in reversed(named)}.items():
        rows = list(setup.statements.filter(book=book).order_by("start"))
        size = rows[0].drawn_from if rows else 0
        samples.append(BookSample(size, [row.value or None for row in rows]))
        false[:0] = [
            {
                "file": name,
                "statement": row.text,
                "heading": row.heading,
                "quotes": row.quotes,
                "justification": row.justification,
            }
            for row in rows
            if row.value == Truth.FALSE
        ]
    totals = summarise(samples)
    return {
        "precision": for_row(totals),
        "precision_details": {
            **{key: totals[key] for key in ("drawn", "unchecked", "not_a_statement", "unanswered")},
            "requests": job.attempts.count() if job else 0,
            "cost_usd": round(float(job.spent_usd), 4) if job and not job.spent_tokens else None,
            "sources": setup.pack.digest if setup.pack else None,
            "prompt_digest": setup.prompt_digest,
            "false_statements": false,
        },
    }
