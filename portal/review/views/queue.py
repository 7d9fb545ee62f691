from collections import Counter
from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from judging import claimsets
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.boards import released_boards
from leaderboard.display.responses import page_of
from portal.decorators import for_reviewers
from portal.review.forms import filters_of, query_of
from portal.review.queue import Reason, appealed_statements, queued


@for_reviewers
@require_safe
def queue(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    filters = filters_of(request)
    for_any_reason = queued(benchmark, viewer, replace(filters, reason=""))
    counts = Counter(reason for item in for_any_reason for reason in item.reasons)
    counts[Reason.APPEAL] += len(
        appealed_statements(benchmark, viewer, replace(filters, reason=""))
    )
    items = [item for item in for_any_reason if item.matches(filters)]
    claim_set = claimsets.current(benchmark)
    context = {
        "benchmark": benchmark,
        "tab": "queue",
        "filters": filters,
        "query": query_of(filters),
        "statement_appeals": appealed_statements(benchmark, viewer, filters),
        "page": page_of(request, items),
        "reasons": [(reason, counts[reason]) for reason in Reason],
        "codes": [claim.code for claim in claim_set.claims] if claim_set else [],
        "judges": sorted({board.judge.name for board in released_boards(benchmark)}),
    }
    return render(request, "review/queue.html", context)
