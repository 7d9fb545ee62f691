"""Running this site's judges on the rated cells only, and taking any judge out of the study."""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import QuerySet

from judging import audit, benchmarks, calibration, jobs, sources
from judging.calibration import Outstanding
from judging.core.errors import Conflict
from judging.core.humanize import listed
from judging.models import Benchmark, ClaimSet, Job, Judge
from judging.models.study import StudiedJudge
from leaderboard.access import Viewer
from leaderboard.judge_study.contenders import contenders, ratings_on
from leaderboard.workflow import switch_judge


def plan(claim_set: ClaimSet, judges: Iterable[Judge]) -> list[Outstanding]:
    """What each judge has still to do."""
    cells = set(ratings_on(claim_set).values_list("book", "claim"))
    if not cells:
        raise Conflict("No cell has a rating yet. Import ratings, or rate a sample first.")
    work = [calibration.outstanding(claim_set, judge, cells) for judge in judges]
    for each in work:
        if each.cells:
            sources.require_for(claim_set, each.judge)
    return work


def include(benchmark: Benchmark, judge: Judge) -> StudiedJudge:
    rows = benchmark.studied_judges
    studied = rows.update_or_create(judge=judge, defaults={"is_removed": False})[0]
    benchmarks.touch(benchmark)
    return studied


@transaction.atomic
def start(claim_set: ClaimSet, judges: list[Judge], by: Viewer, *, estimated_cells: int) -> None:
    """Queue a job for each judge. Accepting the estimate is the approval, and the caps apply."""
    benchmark = claim_set.benchmark
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    work = plan(claim_set, judges)
    if (cells := sum(len(each.cells) for each in work)) > estimated_cells:
        raise Conflict("There are more cells to judge now. Check the new estimate.")
    for each in work:
        studied = include(benchmark, each.judge)
        if each.cells:
            switch_judge.adopt(benchmark, each.judge, by)
            studied.jobs.add(_open_job(each))
    names = listed([judge.name for judge in judges])
    audit.record(
        "study.started", benchmark, benchmark=benchmark, actor=by.user, judges=names, cells=cells
    )


def _open_job(work: Outstanding) -> Job:
    """With no books of its own, the job is not taken for an entry's, and it scores nothing."""
    return jobs.open_job(
        work.claim_set,
        work.judge,
        [],
        cells=work.cells,
        approved=True,
        priority=Job.Priority.BACKGROUND,
    )


def unfinished_jobs(benchmark: Benchmark) -> QuerySet[Job]:
    return Job.objects.filter(studies__benchmark=benchmark, state__in=Job.UNFINISHED).order_by("pk")


@transaction.atomic
def remove(claim_set: ClaimSet, keys: Collection[str], by: Viewer) -> list[str]:
    """Imported votes are deleted. A judge of this site stops, and keeps its votes."""
    benchmark = claim_set.benchmark
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    chosen = [each for each in contenders(benchmark, ratings_on(claim_set)) if each.key in keys]
    if not chosen:
        raise Conflict("Tick at least one judge that is still in the study.")
    for each in chosen:
        if each.judge is None:
            each.source.delete()
            continue
        benchmark.studied_judges.update_or_create(judge=each.judge, defaults={"is_removed": True})
        for job in unfinished_jobs(benchmark).filter(judge=each.judge):
            jobs.cancel(job)
    benchmarks.touch(benchmark)
    names = [each.name for each in chosen]
    audit.record(
        "study.judges_removed", benchmark, benchmark=benchmark, actor=by.user, judges=listed(names)
    )
    return names
