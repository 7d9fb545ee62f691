"""Running another judge over the board, once or for every submission, without making it count."""

from django.db import transaction
from django.db.models import Q, QuerySet

from judging import audit, benchmarks, claimsets, jobs
from judging.core.errors import Conflict, InputError
from judging.models import Benchmark, Job, Judge
from leaderboard.access import Viewer
from leaderboard.boards import boards_in_use, counting_boards, first_board, second_opinions
from leaderboard.ledger import record
from leaderboard.models import Board, Entry
from leaderboard.workflow import second_opinion_jobs as work
from leaderboard.workflow import switch_judge


def covered(benchmark: Benchmark) -> QuerySet[Entry]:
    """The entries that starting a second opinion pays for."""
    entries = work.due(benchmark)
    if benchmark.needs_approval:
        return entries.filter(pk__in=switch_judge.covered_by_approval(benchmark))
    return entries


def require_suitable(benchmark: Benchmark, judge: Judge) -> None:
    if not judge.is_paid:
        raise InputError("Only an LLM judge can give a second opinion.")
    counting = counting_boards(benchmark)
    if benchmark.kind != Benchmark.Kind.BOOKS or not counting:
        raise Conflict("A second opinion needs a board of books to check. There is none here.")
    in_use = [*counting, *boards_in_use(claimsets.current(benchmark)), first_board(benchmark)]
    if any(board and board.judge == judge for board in in_use):
        raise Conflict(
            f"The board of {judge.name} counts, is about to count, or is shown first. "
            "Choose another judge for a second opinion."
        )
    # Such a job has no books of its own, and it holds cells that the entries' jobs need.
    samples = judge.jobs.filter(claim_set__benchmark=benchmark, books=None, is_local=False)
    if samples.filter(state__in=Job.UNFINISHED).exclude(priority=Job.Priority.STATEMENTS).exists():
        raise Conflict(
            f"{judge.name} is judging a sample here, for the judge study or a takeover. "
            "Wait for it, or stop it there."
        )


@transaction.atomic
def start(benchmark: Benchmark, judge: Judge, by: Viewer, *, standing: bool) -> Board:
    """Approve judging the `covered` entries. Repeat it to judge those that have come since."""
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    switch_judge.adopt(benchmark, judge, by)
    require_suitable(benchmark, judge)
    claim_set = claimsets.require_current(benchmark)
    board, is_new = Board.objects.get_or_create(claim_set=claim_set, judge=judge)
    board.is_only_second_opinion |= is_new
    board.second_opinion = Board.SecondOpinion.STANDING if standing else Board.SecondOpinion.ONCE
    board.save(update_fields=["second_opinion", "is_only_second_opinion"])
    record.judges(benchmark)
    work.queue(board)
    waiting = work.own_jobs(benchmark, judge).filter(state=Job.State.WAITING)
    for job in waiting.filter(books__run__entry__in=covered(benchmark)).distinct():
        jobs.approve(job, actor=by.user)
    _record("started", benchmark, judge, by, standing=standing)
    return board


@transaction.atomic
def stop(benchmark: Benchmark, judge_name: str, by: Viewer) -> None:
    """Judge nothing more. Its board stays, and so do its cells in the review queue."""
    judge = _locked(benchmark, judge_name, by)
    work.cancel(benchmark, judge)
    second_opinions(benchmark).filter(judge=judge).update(second_opinion=Board.SecondOpinion.ONCE)
    _record("stopped", benchmark, judge, by)


@transaction.atomic
def remove(benchmark: Benchmark, judge_name: str, by: Viewer) -> None:
    """Stop it, and delete the boards that were made for it. Its votes stay, to be used again."""
    judge = _locked(benchmark, judge_name, by)
    work.cancel(benchmark, judge)
    boards = second_opinions(benchmark).filter(judge=judge)
    made = boards.filter(is_only_second_opinion=True)
    # A finished job would keep a later board of this judge from scoring its entry.
    done = work.own_jobs(benchmark, judge).filter(claim_set__in=made.values("claim_set"))
    done.update(state=Job.State.CANCELLED)
    scored = list(benchmark.entries.filter(scores__board__in=made).distinct())
    made.delete()
    for entry in scored:
        record.changed_votes(entry, judge)
    boards.update(second_opinion="")
    _record("removed", benchmark, judge, by)


def at_work(benchmark: Benchmark) -> list[Judge]:
    """The judges whose second opinions are standing, or have unfinished jobs."""
    unfinished = Job.objects.filter(
        claim_set__benchmark=benchmark,
        priority=Job.Priority.SECOND_OPINION,
        state__in=Job.UNFINISHED,
    )
    working = Q(second_opinion=Board.SecondOpinion.STANDING)
    working |= Q(judge__in=unfinished.values("judge"))
    return [board.judge for board in second_opinions(benchmark).filter(working)]


def _locked(benchmark: Benchmark, judge_name: str, by: Viewer) -> Judge:
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    for board in second_opinions(benchmark):
        if board.judge.name == judge_name:
            return board.judge
    raise Conflict(f"{judge_name!r} is not a second opinion here. Reload the page.")


def _record(action: str, benchmark: Benchmark, judge: Judge, by: Viewer, **detail: bool) -> None:
    benchmarks.touch(benchmark)
    audit.record(
        f"second_opinion.{action}",
        benchmark,
        benchmark=benchmark,
        actor=by.user,
        reason="",
        judge=judge.name,
        **detail,
    )
