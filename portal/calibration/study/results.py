"""The study's table, plot and lists."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judging import claimsets
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.display import table_downloads
from leaderboard.display.parameters import with_query
from leaderboard.judge_study import plot, report, running, second_rating
from leaderboard.judge_study.study import Row, Study
from portal.calibration.study.blindness import hidden_cells
from portal.decorators import for_maintainers, for_reviewers

_MOST_DISPUTED = 25
_FORMATS = {"CSV": "csv", "Markdown": "md", "LaTeX": "tex"}


@for_reviewers
@require_safe
def results(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    study = Study(claimsets.require_current(benchmark))
    baseline = request.GET.get("baseline", "")
    if baseline not in (each.name for each in study.contenders):
        baseline = study.usual_baseline()
    rows = study.rows(baseline)
    hidden = hidden_cells(request, viewer, benchmark)
    disputed = [cell for cell in study.disputed if cell.ids not in hidden]
    claims = {claim.code: claim for claim in study.claim_set.claims}
    query = {"baseline": baseline, "table": "judges"}
    context = {
        "benchmark": benchmark,
        "tab": "labelling",
        "maintains": viewer.maintains(benchmark),
        "study": study,
        "is_measured": any(row.agreement for row in rows),
        "baseline": baseline,
        "downloads": [(name, with_query("", query | {"as": f})) for name, f in _FORMATS.items()],
        "is_judging": running.unfinished_jobs(benchmark).exists(),
        "cells_differ": len({judged.tobytes() for judged in study.grid.judged if judged.any()}) > 1,
        "disputed": disputed[:_MOST_DISPUTED],
        "more_disputed": len(disputed) > _MOST_DISPUTED,
        "hidden": len(study.disputed) - len(disputed),
        "to_hand_over": len(second_rating.not_handed_over(study)),
        "claims": [(each, claims[each.code]) for each in study.wrong_claims[: report.MOST_CLAIMS]],
    }
    page = render(request, "study/results.html", context | _table(rows) | _plot(rows))
    if "table" in request.GET:
        return table_downloads.from_page(request, page, benchmark.slug)
    return page


def _table(rows: list[Row]) -> dict[str, Any]:
    """Only odd numbers of passes get a column: with an even number, ties go against the book."""
    most = max((len(row.by_passes) for row in rows), default=0)
    passes = sorted({*range(1, min(most, 5) + 1, 2), most}) if most > 1 else []
    return {
        "passes": passes,
        "rows": [
            (row, [(n, dict(enumerate(row.by_passes, 1)).get(n)) for n in passes]) for row in rows
        ],
    }


def _plot(rows: list[Row]) -> dict[str, Any]:
    points = plot.priced(rows)
    return {
        "figure": points and plot.kappa_against_cost(points),
        "best_for_cost": plot.best_for_their_cost(points),
        "not_plotted": len(rows) - len(points),
    }


@for_maintainers
@require_POST
def hand_over(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    sample = second_rating.hand_over(claimsets.require_current(benchmark), viewer)
    messages.success(
        request,
        f"The disputed cells are now sample {sample.pk}. Ask another reviewer to rate it on this "
        "page. You have seen the votes, so you are not offered it, and nor is the first rater.",
    )
    return redirect("labelling", benchmark.slug)
