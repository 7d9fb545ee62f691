"""Differences between stored precision and what the checked statements give."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet

from judging import benchmarks
from judging.models import Benchmark
from judging.models.statements import PrecisionSetup, Statement
from judging.statements import drawn
from leaderboard.precision import figures


def _checked() -> QuerySet[Benchmark]:
    return Benchmark.objects.filter(precision_setups__isnull=False).distinct()


def in_figures() -> Iterator[str]:
    for benchmark in _checked():
        setup = PrecisionSetup.current(benchmark)
        # The figure is stored when the judge's job ends.
        busy = drawn.unfinished_jobs(Statement.objects.filter(setup=setup))
        for entry in benchmark.entries.exclude(runs__book__statements__job__in=busy).iterator():
            if entry.precision != figures.compute(setup, entry):
                yield f"{benchmark}, entry {entry.reference}: its precision is out of date."


def rebuild() -> None:
    for benchmark in _checked():
        with transaction.atomic():
            benchmarks.lock(benchmark)
            figures.store(benchmark, benchmark.entries.all())
