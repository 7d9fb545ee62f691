"""Starting, stopping and removing a second opinion."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from judging import claimsets
from judging.costs.spend import SECOND_OPINION_PERCENT
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.boards import second_opinions
from leaderboard.models import Board
from leaderboard.workflow import second_opinion
from portal.decorators import for_maintainers
from portal.hosting.boards.views import asked_judge, estimate_context, render_page


@for_maintainers
def start(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    """Show the cost estimate. A POST to the same URL approves it."""
    judge = asked_judge(request, viewer, benchmark)
    if request.method == "POST":
        second_opinion.start(benchmark, judge, viewer, standing="standing" in request.POST)
        messages.success(request, f"{judge.name} gives a second opinion.")
        return redirect("manage_boards", benchmark.slug)
    claim_set = claimsets.require_current(benchmark)
    second_opinion.require_suitable(benchmark, judge)
    standing = second_opinions(benchmark).filter(second_opinion=Board.SecondOpinion.STANDING)
    return render_page(
        request,
        "second_opinion",
        benchmark,
        cap_percent=SECOND_OPINION_PERCENT,
        is_standing=standing.filter(judge=judge).exists(),
        **estimate_context(claim_set, judge, second_opinion.covered(benchmark)),
    )


@for_maintainers
@require_POST
def stop(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    name = request.POST.get("judge", "")
    second_opinion.stop(benchmark, name, viewer)
    messages.success(request, f"The second opinion of {name} is stopped. Its board stays.")
    return redirect("manage_boards", benchmark.slug)


@for_maintainers
@require_POST
def remove(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    name = request.POST.get("judge", "")
    second_opinion.remove(benchmark, name, viewer)
    messages.success(
        request, f"The second opinion of {name} is removed. Starting it again reuses its votes."
    )
    return redirect("manage_boards", benchmark.slug)
