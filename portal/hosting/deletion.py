"""Deleting a benchmark with all that belongs to it."""

import uuid
from contextlib import suppress

from django.db import transaction
from django.db.models import ProtectedError

from judging import audit, benchmarks, jobs
from judging.core.errors import Conflict
from judging.models import Benchmark, FormerSlug, Job, Judge
from judging.statements.sources import forget_unused_indexes
from leaderboard.access import Viewer
from leaderboard.importing.loose_ends import discard_unpublished
from leaderboard.importing.steps import only_import
from leaderboard.models import Attachment, LooseEnd
from portal.submissions.models import Draft


def obstacle(benchmark: Benchmark, by: Viewer) -> str:
    """Why it can only be archived, or "" if it can be deleted."""
    others = benchmark.entries.filter(is_imported=False, team__isnull=False)
    if by.is_operator:  # a command has no teams, so those of the maintainers count as its own
        others = others.filter(by_maintainers=False)
    if benchmark.is_demo or not others.exclude(team__in=by.team_ids).exists():
        return ""
    return f"Another team has submitted to {benchmark.name}, so it can only be archived."


def delete_benchmark(benchmark: Benchmark, by: Viewer) -> None:
    """It is gone for everyone at once. If this is killed later, the sweeper deletes the rest."""
    by.require_maintainer(benchmark)
    imported = Judge.objects.filter(kind=Judge.Kind.IMPORTED)
    judges = list(imported.filter(boards__claim_set__benchmark=benchmark).distinct())
    try:
        with only_import(wait=False):
            _hide(benchmark, by)
            discard_unpublished()
    except BlockingIOError:
        raise Conflict("An import is running. Try again when it has ended.") from None
    for judge in judges:
        with suppress(ProtectedError):  # another benchmark has its records too
            judge.delete()


@transaction.atomic
def _hide(benchmark: Benchmark, by: Viewer) -> None:
    benchmarks.lock(benchmark)
    benchmark.refresh_from_db()
    if cause := obstacle(benchmark, by):
        raise Conflict(cause)
    for job in Job.objects.filter(claim_set__benchmark=benchmark, state__in=Job.UNFINISHED):
        jobs.cancel(job)
    benchmark.precision_setups.update(is_current=False)
    forget_unused_indexes()  # the sweeper may run on another machine
    named = {"name": benchmark.name, "slug": benchmark.slug}
    audit.record("benchmark.deleted", benchmark, benchmark=None, actor=by.user, reason="", **named)
    FormerSlug.objects.update_or_create(slug=benchmark.slug, defaults={"benchmark": None})
    FormerSlug.objects.filter(benchmark=benchmark).update(benchmark=None)
    Benchmark.objects.filter(pk=benchmark.pk).update(
        slug=f"deleting-{uuid.uuid4().hex}", is_archived=True, revision=uuid.uuid4()
    )
    files = [
        *Attachment.objects.filter(entry__benchmark=benchmark).only("storage_name"),
        *Draft.objects.filter(benchmark=benchmark).only("storage_name"),
        *benchmark.source_packs.all(),
    ]
    LooseEnd.objects.bulk_create(
        [
            LooseEnd(benchmark=benchmark),
            *(LooseEnd(book_id=pk) for pk in benchmark.books.values_list("pk", flat=True)),
            *(LooseEnd(storage_name=file.storage_name) for file in files if file.storage_name),
        ]
    )
    benchmark.entries.all().delete()
