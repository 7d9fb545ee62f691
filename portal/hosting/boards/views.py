"""The maintainers' pages for a benchmark's judges and boards."""

import uuid

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from judging import claimsets
from judging.core.errors import InputError
from judging.costs import estimates, spend
from judging.judges import OFFLINE, find_judge, offline_judge
from judging.models import Benchmark, Book
from leaderboard import boards
from leaderboard.access import Viewer
from leaderboard.checks import run as checks
from leaderboard.display.responses import page_of, saved_as
from leaderboard.models import Entry
from leaderboard.workflow import switch_judge
from portal.decorators import for_maintainers
from portal.forms import bind, showing_refusals
from portal.hosting.boards import harness
from portal.hosting.claim_uploads import read_within_limit

SUBMISSIONS_A_PAGE = 25


class RecordForm(forms.Form):
    record = forms.FileField(
        label="Judge record",
        help_text="JSON with books.LABEL.pass1.verdicts.CLAIM, and judge.name or judge_model.",
        widget=forms.FileInput({"accept": ".json"}),
    )


def _render(request: HttpRequest, name: str, benchmark: Benchmark, **more: object) -> HttpResponse:
    context = {"benchmark": benchmark, "tab": "manage_boards", **more}
    return render(request, f"hosting/boards/{name}.html", context)


@for_maintainers
@require_safe
def overview(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    offline_judge()
    released = boards.released_boards(benchmark)
    successor = next((board for board in released if board.is_successor), None)
    with_books = switch_judge.judgeable(benchmark).order_by("-created_at")
    return _render(
        request,
        "overview",
        benchmark,
        boards=released,
        leading=boards.by_precedence(released),
        official=boards.official_board(benchmark),
        successor=successor,
        awaited=switch_judge.awaited(successor).count() if successor else 0,
        published=benchmark.entries.filter(state=Entry.State.PUBLISHED).count(),
        judges=viewer.judges_for(benchmark).order_by("-pk"),
        page=page_of(request, with_books, SUBMISSIONS_A_PAGE),
    )


@for_maintainers
def judge_again(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    """Show the cost estimate. A POST to the same URL approves it."""
    name = request.GET.get("judge", "")
    known = {board.judge.name for board in boards.released_boards(benchmark)}
    known |= {OFFLINE, *(judge.name for judge in viewer.judges_for(benchmark))}
    # The answer must not show whether another benchmark has a judge of that name.
    if name not in known and not viewer.maintains_site:
        raise InputError(f"This benchmark may not use a judge {name!r}. Ask a site maintainer.")
    judge = find_judge(name)
    claim_set = claimsets.require_current(benchmark)
    if request.method == "POST":
        board = switch_judge.make_official(benchmark, judge, viewer, approved=True)
        outcome = "is the official judge" if board.is_official else "has started judging"
        messages.success(request, f"{judge.name} {outcome}.")
        return redirect("manage_boards", benchmark.slug)
    covered = switch_judge.covered_by_approval(benchmark)
    published = benchmark.entries.filter(state=Entry.State.PUBLISHED)
    books = list(Book.objects.filter(run__entry__in=covered).defer("text"))
    return _render(
        request,
        "judge_again",
        benchmark,
        judge=judge,
        entries=covered.count(),
        left_behind=published.exclude(pk__in=covered).order_by("slug"),
        estimate=estimates.for_books(claim_set, judge, books),
        spending=spend.this_month(benchmark),
        warning=checks.prompt_warning(judge.prompt, benchmark),
    )


@for_maintainers
@require_POST
def show_first(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    name = request.POST.get("judge", "")
    board = boards.board_or_404(boards.released_boards(benchmark), name) if name else None
    switch_judge.show_first(benchmark, board, viewer)
    messages.success(request, "Saved.")
    return redirect("manage_boards", benchmark.slug)


@for_maintainers
def own_harness(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, entry_id: uuid.UUID
) -> HttpResponse:
    entry = get_object_or_404(switch_judge.judgeable(benchmark), pk=entry_id)
    form = bind(RecordForm, request)
    if form.is_valid():
        with showing_refusals(form):
            file = form.cleaned_data["record"]
            board = harness.attach(entry, read_within_limit(file, file.name), file.name, viewer)
            messages.success(request, f"{entry.reference} has a score under {board.judge.name}.")
            return redirect("manage_boards", benchmark.slug)
    is_masked = not viewer.sight(entry).identity
    return _render(request, "own_harness", benchmark, entry=entry, form=form, is_masked=is_masked)


@for_maintainers
@require_safe
def download_books(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, entry_id: uuid.UUID
) -> HttpResponse:
    entry = get_object_or_404(switch_judge.judgeable(benchmark), pk=entry_id)
    headers = saved_as(f"books-{entry.reference}.zip")
    return HttpResponse(harness.pack_books(entry, viewer), "application/zip", headers=headers)
