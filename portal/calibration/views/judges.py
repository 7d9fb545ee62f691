"""The public pages that say how well each judge agrees with people."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, QuerySet, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from judging import claimsets
from judging.calibration import Calibration, calibrate, raters_of
from judging.models import Benchmark, ClaimSet, Judge, Verdict
from judging.models.calibration import Label, RatingWithdrawal
from leaderboard.access import Viewer
from leaderboard.boards import by_precedence, listed_scores, released_boards
from leaderboard.checks import run as checks
from leaderboard.display.answering_models import models_of
from leaderboard.display.caching import public_page
from leaderboard.display.protocols import shown_protocol
from leaderboard.judge_study.contenders import removed_judges
from leaderboard.models import Board, Entry, Score
from leaderboard.takeover import sample


@dataclass(frozen=True)
class Measured:
    judge: Judge
    claim_set: ClaimSet
    board: Board | None  # None for a judge that has only been calibrated
    calibration: Calibration


@public_page
def judges(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    labels = _labels(viewer, benchmark)
    rows = _measured(benchmark, labels)
    context = _context(viewer, benchmark, labels)
    context |= {"rows": rows, "is_measured": any(row.calibration.agreement for row in rows)}
    return render(request, "calibration/judges.html", context)


@public_page
def judge(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    labels = _labels(viewer, benchmark)
    found = _measured(benchmark, labels, name)
    if not found:
        raise Http404("This benchmark has no judge of that name.")
    measured = found[0]
    context = _context(viewer, benchmark, labels) | vars(measured)
    context["takeovers"] = sample.history(benchmark, measured.judge)
    runner = measured.board.runner if measured.board else measured.judge
    context["protocol"] = shown_protocol(runner, benchmark, viewer)
    context["board_splits"] = _splits(measured.board, benchmark)
    context["answering"] = models_of(measured.judge, benchmark)
    if viewer.maintains(benchmark):
        context["maintains"] = True
        context["prompt_warning"] = checks.prompt_warning(measured.judge.prompt, benchmark)
    return render(request, "calibration/judge.html", context)


def _labels(viewer: Viewer, benchmark: Benchmark) -> QuerySet[Label]:
    """Only staff see ratings of unpublished books, since the figures would reveal verdicts."""
    labels = Label.objects.counted().filter(claim__benchmark=benchmark).defer("note")
    if viewer.reviews(benchmark):
        return labels
    return labels.filter(book__run__entry__state=Entry.State.PUBLISHED)


def _context(viewer: Viewer, benchmark: Benchmark, labels: QuerySet[Label]) -> dict[str, object]:
    is_staff = viewer.reviews(benchmark)
    unpublished = labels.exclude(book__run__entry__state=Entry.State.PUBLISHED)
    return {
        "benchmark": benchmark,
        "tab": "judges",
        "is_staff": is_staff,
        "counts_unpublished": is_staff and unpublished.exists(),
        "has_repository_ratings": labels.filter(imports__from_repository=True).exists(),
        "has_withdrawn": benchmark.rating_withdrawals.exclude(
            kind=RatingWithdrawal.Kind.RATING
        ).exists(),
    }


def _measured(benchmark: Benchmark, labels: QuerySet[Label], name: str = "") -> list[Measured]:
    """The judges that have a board or have judged a rated book; with `name`, only that judge."""
    boards = {board.judge: board for board in by_precedence(released_boards(benchmark))}
    claim_sets = {judge: board.claim_set for judge, board in boards.items()}
    if current := claimsets.current(benchmark):
        for takeover in benchmark.takeovers.accepted():
            claim_sets.setdefault(takeover.judge, current)
        decided = Verdict.objects.filter(judge=OuterRef("pk"), book__in=labels.values("book"))
        tried = Judge.objects.filter(Exists(decided.exclude(value="")))
        for judge in tried.exclude(pk__in=removed_judges(benchmark)).order_by("name"):
            claim_sets.setdefault(judge, current)
    rows = []
    for judge, claim_set in claim_sets.items():
        if name in ("", judge.name):
            raters = raters_of(labels.filter(claim__listings__claim_set=claim_set))
            rows.append(Measured(judge, claim_set, boards.get(judge), calibrate(judge, raters)))
    return rows


def _splits(board: Board | None, benchmark: Benchmark) -> dict[str, float] | None:
    """How often the votes disagreed over the whole board, from the stored scores."""
    if board is None or board.judge.passes < 2 or board.judge.stop_after_agreeing:
        return None
    scores = listed_scores(board, Score.Basis.JUDGE)
    sums = scores.aggregate(split=Sum("split_cells"), entries=Count("pk"))
    cells = sums["entries"] * benchmark.run_count * board.claim_set.listed_claims.count()
    return sums | {"cells": cells, "share": sums["split"] / cells} if cells else None
