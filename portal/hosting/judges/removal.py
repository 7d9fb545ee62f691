"""Removing a mistyped judge, with its empty boards and its unfinished work."""

from django.db import transaction
from django.db.models import Q

from judging import benchmarks, claimsets, jobs, judges
from judging.core.errors import Conflict
from judging.models import Benchmark, Job, Judge, Ruling, Vote
from judging.models.statements import Statement
from leaderboard.access import Viewer
from leaderboard.models import Entry, Score, Takeover
from leaderboard.workflow.publish import advance
from portal.hosting.models import SelfCheck


def obstacle(judge: Judge) -> str:
    """Why the judge cannot be removed; "" if it can."""
    votes = Vote.objects.filter(verdict__judge=judge)
    setups = judge.precision_setups.filter(is_scratch=False)
    results = (
        Score.objects.filter(board__judge=judge),
        Takeover.objects.accepted().filter(judge=judge),
        votes.filter(Q(verdict__job=None) | Q(verdict__job__state=Job.State.DONE)),
        Ruling.objects.filter(verdict__judge=judge),
        Statement.objects.filter(~Q(value="") | Q(labels__isnull=False), setup__in=setups),
    )
    if any(each.exists() for each in results):
        return f"{judge.name} has results, so it cannot be removed."
    if setup := setups.filter(is_current=True).first():
        return f"{setup.benchmark.name} checks statements with {judge.name}. Change that first."
    for benchmark in official_for(judge):
        # Without an official judge, they could be published with only the preview's scores.
        if Entry.objects.filter(benchmark=benchmark, state=Entry.State.RECEIVED).exists():
            return (
                f"Submissions to {benchmark.name} wait for {judge.name}. To remove it, first "
                "choose another official judge there."
            )
    return ""


def official_for(judge: Judge) -> list[Benchmark]:
    boards = judge.boards.filter(is_official=True).select_related("claim_set__benchmark")
    versions = (board.claim_set for board in boards)
    return [each.benchmark for each in versions if each == claimsets.current(each.benchmark)]


@transaction.atomic
def remove(judge: Judge, by: Viewer) -> None:
    by.require_site_maintainer()
    versions = Q(claim_sets__in=judge.boards.values("claim_set"))
    versions |= Q(claim_sets__in=judge.jobs.values("claim_set"))
    affected = list(Benchmark.objects.filter(versions).distinct().order_by("pk"))
    for benchmark in affected:
        benchmarks.lock(benchmark)
    if cause := obstacle(judge):
        raise Conflict(cause)
    for job in judge.jobs.all():
        jobs.cancel(job)
    Takeover.objects.filter(judge=judge).delete()
    SelfCheck.objects.filter(judge=judge).delete()
    Benchmark.objects.filter(first_judge=judge).update(first_judge=None)
    judge.precision_setups.all().delete()
    judge.boards.all().delete()
    judge.verdicts.all().delete()
    judges.remove_judge(judge, actor=by.user)
    for benchmark in affected:
        benchmarks.touch(benchmark)
        advance(benchmark)
