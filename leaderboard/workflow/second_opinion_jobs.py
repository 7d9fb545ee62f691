"""Opening and ending the jobs of second opinions. Callers hold the benchmark's lock."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from judging import benchmarks, jobs
from judging.models import Benchmark, ClaimSet, Job, Judge
from leaderboard.boards import counting_boards, ensure_board, second_opinions
from leaderboard.entries import judgeable, start_judging
from leaderboard.models import Board, Entry, Run, Score
from leaderboard.scores import standings
from leaderboard.scores.rescore import rescore


def due(benchmark: Benchmark) -> QuerySet[Entry]:
    """A submission's turn comes once it has the score that counts.

    By then it uses its quota and needs no more judging, so a second opinion cannot change either.
    """
    counting = Score.objects.filter(entry=OuterRef("pk"), board__in=counting_boards(benchmark))
    return judgeable(benchmark).filter(Q(state=Entry.State.PUBLISHED) | Exists(counting))


def own_jobs(benchmark: Benchmark, judge: Judge) -> QuerySet[Job]:
    priority = Job.Priority.SECOND_OPINION
    return Job.objects.filter(claim_set__benchmark=benchmark, judge=judge, priority=priority)


def queue(board: Board) -> None:
    """Open a job for each entry that is due. It waits for approval if the benchmark asks for it."""
    benchmark = board.claim_set.benchmark
    started = Run.objects.filter(book__jobs__in=board.jobs.exclude(state=Job.State.CANCELLED))
    entries = due(benchmark).exclude(pk__in=board.scores.values("entry"))
    has_new_scores = False
    for entry in entries.exclude(pk__in=started.values("entry")):
        if rescore(entry, board, rank=False):
            has_new_scores = True
        else:
            start_judging(entry, board, priority=Job.Priority.SECOND_OPINION)
    if has_new_scores:
        standings.rerank(board)
        benchmarks.touch(benchmark)


def keep_up(benchmark: Benchmark) -> None:
    for board in second_opinions(benchmark).filter(second_opinion=Board.SecondOpinion.STANDING):
        queue(board)


def cancel(benchmark: Benchmark, judge: Judge) -> None:
    for job in own_jobs(benchmark, judge).filter(state__in=Job.UNFINISHED):
        jobs.cancel(job)


def follow_release(claim_set: ClaimSet, carried: list[Board]) -> None:
    """Move the standing second opinions, and those among the `carried` boards, to a new version."""
    benchmark = claim_set.benchmark
    for old in second_opinions(benchmark):
        cancel(benchmark, old.judge)
        if old.second_opinion == Board.SecondOpinion.STANDING or old in carried:
            new = ensure_board(claim_set, old.judge)
            new.second_opinion, old.second_opinion = old.second_opinion, Board.SecondOpinion.ONCE
            new.is_only_second_opinion = old.is_only_second_opinion
            for board in (old, new):
                board.save(update_fields=["second_opinion", "is_only_second_opinion"])


def promote(board: Board) -> None:
    """The board is about to be official, so its judge stops being a second opinion."""
    benchmark = board.claim_set.benchmark
    second_opinions(benchmark).filter(judge=board.judge).update(second_opinion="")
    Board.objects.filter(pk=board.pk).update(is_only_second_opinion=False)
    own = own_jobs(benchmark, board.judge)
    # They paused at a second opinion's share of the cap. A worker pauses them again at the whole.
    jobs.resume_all(own.filter(pause_kind=Job.Pause.MONTH_CAP))
    own.update(priority=Job.Priority.BACKGROUND)
