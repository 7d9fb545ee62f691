"""What waits for staff: jobs to approve or resume, and submissions to review or publish."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, UUIDField
from django.db.models.functions import Coalesce

from judging import benchmarks, jobs
from judging.core.errors import Conflict
from judging.models import Benchmark, Job
from leaderboard.access import Viewer
from leaderboard.boards import counting_boards
from leaderboard.models import Entry, Flag, Run, Score
from portal.review.models import Appeal
from portal.review.queue import Item, Reason


@dataclass(frozen=True)
class Waiting:
    entry: Entry
    cells: int
    appeals: int
    open_flags: int
    is_held: bool


def unfinished_jobs(benchmark: Benchmark) -> QuerySet[Job]:
    """The jobs in the order that workers run them, each with the `entry_id` of its books."""
    found = Job.objects.filter(
        claim_set__benchmark=benchmark, state__in=Job.UNFINISHED, is_local=False
    )
    judged = Run.objects.filter(book__jobs=OuterRef("pk")).values("entry")[:1]
    checked = Run.objects.filter(book__statements__job=OuterRef("pk")).values("entry")[:1]
    entry = Coalesce(Subquery(judged), Subquery(checked), output_field=UUIDField())
    return found.annotate(entry_id=entry).order_by("priority", "pk")


def publishes_by_itself(entry: Entry) -> bool:
    """Whether the entry goes on the board without review, once nothing blocks it."""
    is_offered = entry.state == Entry.State.RECEIVED and not entry.keep_private
    return entry.benchmark.auto_publish and is_offered


def leading_to_publication(benchmark: Benchmark, chosen: list[Job]) -> set[int]:
    """The ids of those jobs whose end publishes a submission without review."""
    if not benchmark.auto_publish:
        return set()
    counting = {(board.judge_id, board.claim_set_id) for board in counting_boards(benchmark)}
    counted = [job for job in chosen if (job.board_judge_id, job.claim_set_id) in counting]
    runs = Run.objects.filter(book__jobs__in=counted).annotate(job_id=F("book__jobs"))
    found = runs.select_related("entry__benchmark")
    return {run.job_id for run in found if publishes_by_itself(run.entry)}


def approve(benchmark: Benchmark, job_ids: Iterable[int], by: Viewer) -> int:
    """Approve the given jobs that are still waiting, and return how many there were."""
    if count := _move(benchmark, job_ids, by, Job.State.WAITING):
        return count
    raise Conflict("That judging is no longer waiting for approval.")


def resume(benchmark: Benchmark, job_ids: Iterable[int], by: Viewer) -> None:
    if not _move(benchmark, job_ids, by, Job.State.PAUSED):
        raise Conflict("That judging is no longer paused.")


def stop(benchmark: Benchmark, job_ids: Iterable[int], by: Viewer) -> None:
    if not _move(benchmark, job_ids, by, Job.State.RUNNING):
        raise Conflict("That judging is no longer running.")


_STEPS = {
    Job.State.WAITING: jobs.approve,
    Job.State.PAUSED: jobs.resume,
    Job.State.RUNNING: jobs.take_back_approval,
}


@transaction.atomic
def _move(benchmark: Benchmark, job_ids: Iterable[int], by: Viewer, state: Job.State) -> int:
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    chosen = unfinished_jobs(benchmark).filter(pk__in=job_ids, state=state)
    count = chosen.count()
    # Query again each time, because resuming one job may resume others.
    while job := chosen.first():
        _STEPS[state](job, actor=by.user)
    return count


def awaiting_staff(
    benchmark: Benchmark, queue: list[Item], statement_appeals: Iterable[Appeal] = ()
) -> list[Waiting]:
    """The submissions that are judged, or have a cell for a reviewer; the oldest first."""
    cells = Counter(item.entry_id for item in queue)
    appeals = Counter(item.entry_id for item in queue if Reason.APPEAL in item.reasons)
    appeals.update(appeal.entry_id for appeal in statement_appeals)
    scores = Score.objects.filter(entry=OuterRef("pk"), board__in=counting_boards(benchmark))
    is_open = Q(flags__cleared_at=None)
    # With a book taken down it may never get a score, and would then be listed nowhere.
    lost_book = Exists(Run.objects.filter(entry=OuterRef("pk"), book__taken_down_at__isnull=False))
    is_due = Exists(scores) | Q(pk__in=cells) | lost_book
    entries = (
        benchmark.entries.filter(is_due, state=Entry.State.RECEIVED)
        .annotate(
            lost_book=lost_book,
            open_flags=Count("flags", filter=is_open),
            holding=Count("flags", filter=is_open & Q(flags__kind__in=Flag.HOLDS_PUBLICATION)),
        )
        .order_by("created_at")
    )
    held = {entry.pk for entry in entries if entry.holding and benchmark.flags_hold}
    return [
        Waiting(entry, cells[entry.pk], appeals[entry.pk], entry.open_flags, entry.pk in held)
        for entry in entries
    ]
