"""Finishing an import that was published, and removing what one that was not has stored."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from judging import claimsets, jobs, storage
from judging.models import Benchmark, Book, Job, Judge, Verdict
from leaderboard import boards, entries
from leaderboard.checks import run as checks
from leaderboard.importing.steps import in_steps, only_import
from leaderboard.models import Board, Entry, LooseEnd
from leaderboard.workflow.judge_draft import keep_up

_ROWS_AT_ONCE = 200


def judging_boards(benchmark: Benchmark) -> list[Board]:
    if benchmark.kind != Benchmark.Kind.BOOKS:
        return []
    return boards.boards_for_uploads(claimsets.require_current(benchmark))


def follow_up(on_queued: Callable[[Job, Judge], None] = lambda *_: None) -> None:
    """Search the published files for the canary, and queue the books for judging."""
    boards_of = cache(judging_boards)

    def finish(loose_end: int) -> None:
        entry = Entry.objects.select_related("benchmark").get(loose_ends=loose_end)
        files = Book.objects.filter(run__entry=entry), entry.attachments
        if entry.benchmark.canary and any(f.filter(holds_canary=None).exists() for f in files):
            checks.admit_imported(entry)
        if entry.state in Entry.LIVE and entries.has_books(entry):
            for board in boards_of(entry.benchmark):
                if boards.score_of(entry, board) is None:
                    job = entries.start_judging(entry, board, priority=Job.Priority.BACKGROUND)
                    on_queued(job, job.judge)
                elif board.judge.is_imported and (unneeded := entries.job_on(entry, board)):
                    jobs.cancel(unneeded)  # its record has arrived
            keep_up(entry)
        LooseEnd.objects.filter(pk=loose_end).delete()

    waiting = LooseEnd.objects.exclude(entry=None).order_by("pk")
    in_steps(list(waiting.values_list("pk", flat=True)), finish)


def discard_unpublished() -> None:
    in_steps(_deletions(), lambda rows: rows.delete())


def _deletions() -> Iterator[QuerySet[Any]]:
    """Small sets of rows, each before the rows that it refers to."""
    loose = LooseEnd.objects.filter(entry=None)
    if not loose.exists():
        return
    # A maintainer may have attached a record of the same judge meanwhile.
    judges = Judge.objects.filter(pk__in=loose.values("judge"), boards=None)
    books = Book.objects.filter(pk__in=loose.values("book"))
    yield from _pieces(Verdict.objects.filter(book__in=books))
    for judge in list(judges):
        yield from _pieces(Verdict.objects.filter(judge=judge))
    for piece in _pieces(books):
        for book in piece.only("storage_name"):
            storage.remove(book)
        yield piece
    yield judges
    yield Benchmark.objects.filter(pk__in=loose.values("benchmark"))
    for piece in _pieces(loose):
        for name in piece.exclude(storage_name="").values_list("storage_name", flat=True):
            default_storage.delete(name)
        yield piece


def _pieces(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    ids = list(rows.values_list("pk", flat=True))
    for start in range(0, len(ids), _ROWS_AT_ONCE):
        yield rows.model.objects.filter(pk__in=ids[start : start + _ROWS_AT_ONCE])


def tidy_killed_import() -> None:
    """Do nothing while an import runs."""
    if LooseEnd.objects.exists():
        with suppress(BlockingIOError), only_import(wait=False):
            discard_unpublished()
            follow_up()
