"""The public record of a benchmark's versions and errata."""

from dataclasses import dataclass, replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from judging.core.claim_diff import Change, changes
from judging.models import ClaimSet
from leaderboard.access import Viewer
from leaderboard.boards import released_boards
from leaderboard.display.caching import public_page
from leaderboard.display.responses import page_of
from leaderboard.models import Board
from leaderboard.workflow.carry_over import has_carried_verdicts


@dataclass(frozen=True)
class Version:
    claim_set: ClaimSet
    boards: list[Board]
    # Empty for viewers who may not see the claims.
    erratum: str
    changes: list[Change]
    has_new_estate: bool
    is_carried_over: bool = False


@public_page
def versions(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    is_open = viewer.sees_claims(benchmark)
    boards = released_boards(benchmark)
    released = list(benchmark.claim_sets.exclude(released_at=None).order_by("version"))
    listed = [
        Version(
            claim_set,
            [board for board in boards if board.claim_set_id == claim_set.pk],
            erratum=claim_set.erratum if is_open else "",
            changes=changes(earlier.tagged, claim_set.tagged) if earlier and is_open else [],
            has_new_estate=earlier is not None and earlier.estate != claim_set.estate,
            is_carried_over=earlier is not None and has_carried_verdicts(earlier, claim_set),
        )
        for earlier, claim_set in zip([None, *released], released, strict=False)
    ]
    listed.reverse()
    # Every version is on each page, but their changed claims are paged together.
    page = page_of(request, [(v.claim_set, change) for v in listed for change in v.changes])
    context = {
        "benchmark": benchmark,
        "tab": "about",
        "versions": [
            replace(v, changes=[change for of, change in page if of == v.claim_set]) for v in listed
        ],
        "page": page,
        "is_open": is_open,
    }
    return render(request, "hosting/versions.html", context)
