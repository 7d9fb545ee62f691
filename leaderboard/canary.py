"""Withholding files until `leaderboard.checks` has searched them for the canary."""

from django.db.models import QuerySet

from judging import benchmarks
from judging.enqueue import wake
from judging.models import Benchmark, Book
from leaderboard.models import Attachment, Entry


def current(benchmark: Benchmark) -> str:
    """The canary as it is now, not as it was when `benchmark` was loaded."""
    return Benchmark.objects.values_list("canary", flat=True).get(pk=benchmark.pk)


def withhold_until_searched(entry: Entry) -> None:
    """Call under the benchmark's lock, in the transaction that stores the entry's files."""
    if current(entry.benchmark):
        _mark(Entry.objects.filter(pk=entry.pk), holds_canary=None)


def changed(benchmark: Benchmark) -> None:
    """Call in the transaction that sets, replaces or removes the canary, after saving it."""
    benchmarks.lock(benchmark)
    has_canary = bool(current(benchmark))
    _mark(benchmark.entries.all(), holds_canary=None if has_canary else False)
    if has_canary:
        benchmark.entries.exclude(state=Entry.State.PUBLISHED).update(checked_at=None)
        wake("leaderboard.tasks.sweep")
    benchmarks.touch(benchmark)


def _mark(entries: QuerySet[Entry], *, holds_canary: bool | None) -> None:
    books = Book.objects.filter(run__entry__in=entries).stored()
    books.update(holds_canary=holds_canary)
    Attachment.objects.filter(entry__in=entries).update(holds_canary=holds_canary)
