"""The maintainers' pages for a benchmark's judges and boards."""

import uuid

from django import forms
from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from judging import claimsets, sources
from judging.core.errors import InputError
from judging.costs import estimates, spend
from judging.judges import OFFLINE, find_judge, offline_judge
from judging.models import AnsweringModel, Benchmark, Book, ClaimSet, Judge
from leaderboard import boards
from leaderboard.access import Viewer
from leaderboard.checks import run as checks
from leaderboard.display.responses import page_of, saved_as
from leaderboard.entries import has_books
from leaderboard.importing import record_changes
from leaderboard.models import Board, Entry
from leaderboard.takeover import steps
from leaderboard.workflow import second_opinion, switch_judge
from leaderboard.workflow.records_due import awaiting_record
from leaderboard.workflow.successor import left_behind, taken_down
from portal.decorators import for_maintainers
from portal.forms import bind, showing_refusals
from portal.hosting.boards import harness
from portal.hosting.claim_uploads import read_within_limit
from portal.submissions.progress import MAX_REASON

SUBMISSIONS_A_PAGE = 25


class RecordForm(forms.Form):
    record = forms.FileField(
        label="Judge record",
        help_text="JSON with books.LABEL.pass1.verdicts.CLAIM, and judge.name or judge_model.",
        widget=forms.FileInput({"accept": ".json"}),
    )
    replace = forms.BooleanField(
        label="Replace this judge’s earlier record",
        help_text="Rulings and appeals stay. The team is told.",
        required=False,
    )
    reason = forms.CharField(
        label="Reason for replacing it",
        help_text="Shown with the entry. A published entry needs one.",
        required=False,
        max_length=MAX_REASON,
    )


def posted_reason(request: HttpRequest) -> str:
    reason = request.POST.get("reason", "")
    if len(reason) > MAX_REASON:
        raise InputError(f"Write at most {MAX_REASON:,} characters.", place="reason")
    return reason


def left_behind_context(board: Board) -> dict[str, object]:
    """The context of hosting/boards/left_behind.html."""
    entries = left_behind(board)
    return {"left_behind": entries, "taken_down": set(taken_down(entries))}


def asked_judge(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> Judge:
    name = request.GET.get("judge", "")
    known = {board.judge.name for board in boards.released_boards(benchmark)}
    known |= {OFFLINE, *(judge.name for judge in viewer.judges_for(benchmark))}
    # The answer must not show whether another benchmark has a judge of that name.
    if name not in known and not viewer.maintains_site:
        raise InputError(f"This benchmark may not use a judge {name!r}. Ask a site maintainer.")
    return find_judge(name)


def estimate_context(
    claim_set: ClaimSet, judge: Judge, entries: QuerySet[Entry]
) -> dict[str, object]:
    """The context of hosting/boards/judge_cost.html."""
    judge.require_runnable()
    sources.require_for(claim_set, judge)
    books = Book.objects.filter(run__entry__in=entries)
    return {
        "judge": judge,
        "entries": entries.count(),
        "estimate": estimates.for_books(claim_set, judge, books),
        "spending": spend.this_month(claim_set.benchmark),
        "warning": checks.prompt_warning(judge.prompt, claim_set.benchmark),
    }


def render_page(
    request: HttpRequest, name: str, benchmark: Benchmark, **more: object
) -> HttpResponse:
    context = {"benchmark": benchmark, "tab": "manage_boards", **more}
    return render(request, f"hosting/boards/{name}.html", context)


@for_maintainers
@require_safe
def overview(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    offline_judge()
    released = boards.released_boards(benchmark)
    successor = next((board for board in released if board.is_successor), None)
    uploaded = Q(is_imported=False, state__in=Entry.LIVE)
    with_books = benchmark.entries.filter(uploaded | Q(pk__in=switch_judge.judgeable(benchmark)))
    leading = boards.by_precedence(released)
    judges = viewer.judges_for(benchmark).with_trial_result().order_by("has_failed_trial", "-pk")
    in_use = [board.judge for board in boards.boards_in_use(claimsets.current(benchmark))]
    return render_page(
        request,
        "overview",
        benchmark,
        boards=released,
        leading=[board for board in leading if not board.is_only_second_opinion],
        second_opinions=[board for board in leading if board.second_opinion],
        at_work=second_opinion.at_work(benchmark),
        second_judges=[judge for judge in judges if judge.is_paid and judge not in in_use],
        official=boards.official_board(benchmark),
        successor=successor,
        takeovers=benchmark.takeovers.select_related("judge", "imported"),
        has_new_models=AnsweringModel.objects.filter(benchmark=benchmark).exists(),
        imported=steps.imported_judges(benchmark),
        due=set(awaiting_record(benchmark).values_list("pk", flat=True)),
        awaited=switch_judge.awaited(successor).count() if successor else 0,
        published=benchmark.entries.filter(state=Entry.State.PUBLISHED).count(),
        judges=judges,
        page=page_of(request, with_books.order_by("-created_at"), SUBMISSIONS_A_PAGE),
    )


@for_maintainers
def judge_again(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    """Show the cost estimate. A POST to the same URL approves it."""
    judge = asked_judge(request, viewer, benchmark)
    claim_set = claimsets.require_current(benchmark)
    if request.method == "POST":
        board = switch_judge.make_official(benchmark, judge, viewer, approved=True)
        outcome = "is the official judge" if board.is_official else "has started judging"
        messages.success(request, f"{judge.name} {outcome}.")
        return redirect("manage_boards", benchmark.slug)
    return render_page(
        request,
        "judge_again",
        benchmark,
        **estimate_context(claim_set, judge, switch_judge.covered_by_approval(benchmark)),
        **left_behind_context(Board(claim_set=claim_set, judge=judge)),
    )


@for_maintainers
@require_POST
def cancel_switch(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    board = switch_judge.cancel_switch(benchmark, viewer)
    messages.success(
        request, f"The change to {board.judge.name} is cancelled. Its verdicts are kept."
    )
    return redirect("manage_boards", benchmark.slug)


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
    entry = get_object_or_404(benchmark.entries, pk=entry_id)
    records = record_changes.recorded_scores(entry)
    form = bind(RecordForm, request)
    if form.is_valid():
        with showing_refusals(form):
            file = form.cleaned_data.pop("record")
            data = read_within_limit(file, file.name)
            board = harness.attach(entry, data, file.name, viewer, **form.cleaned_data)
            messages.success(request, f"{entry.reference} has a score under {board.judge.name}.")
            return redirect("manage_boards", benchmark.slug)
    if not (records or form.errors):
        del form.fields["replace"], form.fields["reason"]
    return render_page(
        request,
        "own_harness",
        benchmark,
        entry=entry,
        form=form,
        records=records,
        has_books=has_books(entry),
        is_masked=not viewer.sight(entry).identity,
    )


@for_maintainers
@require_POST
def detach_record(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, entry_id: uuid.UUID
) -> HttpResponse:
    entry = get_object_or_404(benchmark.entries, pk=entry_id)
    judge = request.POST.get("judge", "")
    harness.detach(entry, judge, viewer, posted_reason(request))
    messages.success(request, f"The record from {judge} is detached.")
    return redirect("own_harness", benchmark.slug, entry.pk)


@for_maintainers
@require_safe
def download_books(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, entry_id: uuid.UUID
) -> HttpResponse:
    entry = get_object_or_404(switch_judge.judgeable(benchmark), pk=entry_id)
    headers = saved_as(f"books-{entry.reference}.zip")
    return HttpResponse(harness.pack_books(entry, viewer), "application/zip", headers=headers)
