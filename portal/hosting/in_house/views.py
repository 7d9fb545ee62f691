"""The page of a benchmark without teams: its documents, and every change to them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods

from judging import claimsets
from judging.core.errors import Conflict, InputError, summarised
from judging.core.humanize import listed
from judging.costs import estimates
from judging.models import Benchmark, Job
from leaderboard.access import Viewer
from leaderboard.models import Entry, Flag, Run
from leaderboard.workflow.status import Status, statuses_of
from portal.hosting.in_house import documents
from portal.review import dashboard_items
from portal.submissions import quotas
from portal.submissions.upload.multipart import Received, receive

# For a reader who has not met the checks. The review page has the details.
_FLAGS = {
    Flag.Kind.DUPLICATE: "Much of it is the same as another document.",
    Flag.Kind.GOLD_WORDING: "It repeats your facts word for word. Its author may have seen them.",
    Flag.Kind.CANARY: "It may contain the canary, so it cannot be read here.",
    Flag.Kind.ADDRESSES_JUDGE: "It seems to give the judge instructions.",
    Flag.Kind.NAMES_ITSELF: "It names its author, so the judge can tell who wrote it.",
    Flag.Kind.REASONING: "It includes a model's own reasoning, where guesses can earn credit.",
}


@dataclass(frozen=True)
class Row:
    entry: Entry
    status: Status
    may_change: bool
    flags: list[str]


@csrf_exempt  # the usual check would read the files without our limits; it is made below
@never_cache
@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    if benchmark.has_teams:
        return redirect("submit", benchmark.slug)
    if request.method != "POST":
        return _show(request, viewer, benchmark)
    with receive(request) as received:
        if received.refusal and not received.fields:
            raise received.refusal
        request.POST = received.fields  # type: ignore[assignment]
        return csrf_protect(lambda _: _change(request, viewer, benchmark, received))(request)


def _change(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, received: Received
) -> HttpResponse:
    action = request.POST.get("action", "")
    with _telling(request):
        if received.refusal:
            raise received.refusal
        if action == "approve":
            ids = [int(each[:18]) for each in request.POST.getlist("job") if each.isdecimal()]
            dashboard_items.approve(benchmark, ids, viewer)
        elif action == "rename":
            entry = _chosen(request, benchmark)
            documents.rename(entry, viewer, request.POST.get("name", ""))
            messages.success(request, f"It is now called {entry.system_name}.")
        elif action == "remove":
            documents.remove(entry := _chosen(request, benchmark), viewer)
            messages.success(request, f"Removed {entry.system_name}.")
        elif action == "replace":
            quotas.count_attempt(request)
            [files] = documents.split(benchmark, received.files, as_pages=True)
            entry = documents.add(benchmark, viewer, files, _chosen(request, benchmark))
            messages.success(request, f"Replaced the document of {entry.system_name}.")
        else:
            _add(request, viewer, benchmark, received)
    return redirect("documents", benchmark.slug)


def _add(request: HttpRequest, viewer: Viewer, benchmark: Benchmark, received: Received) -> None:
    """A file that cannot be read does not keep the others out."""
    quotas.count_attempt(request)
    added = []
    for files in documents.split(benchmark, received.files, as_pages="pages" in request.POST):
        with _telling(request, "Not added: "):
            added.append(documents.add(benchmark, viewer, files).system_name)
    if added:
        messages.success(request, f"Added {listed(added)}.")


def _chosen(request: HttpRequest, benchmark: Benchmark) -> Entry:
    try:
        entry_id = UUID(request.POST.get("document", ""))
    except ValueError:
        raise InputError("No document was chosen.") from None
    return get_object_or_404(benchmark.entries, pk=entry_id, team=None)


@contextmanager
def _telling(request: HttpRequest, opening: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        for problem in summarised(error.problems):
            messages.error(request, f"{opening}{problem}")
    except Conflict as error:
        messages.error(request, f"{opening}{error}")


def _show(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    maintains = viewer.maintains(benchmark)
    found = documents.documents_of(benchmark).order_by("system_name")
    books = Prefetch("runs", Run.objects.select_related("book").defer("book__text"))
    shown = [each for each in found.prefetch_related("flags", books) if viewer.sight(each).identity]
    rows = [
        Row(entry, status, documents.may_change(viewer, entry), _flags(entry) if maintains else [])
        for entry, status in zip(shown, statuses_of(shown), strict=True)
    ]
    unfinished = dashboard_items.unfinished_jobs(benchmark)
    waiting = list(unfinished.filter(state=Job.State.WAITING)) if maintains else []
    context = {
        "benchmark": benchmark,
        "tab": "documents",
        "rows": rows,
        "maintains": maintains,
        "claim_set": claimsets.current(benchmark),
        "closed": quotas.why_closed(benchmark),
        "is_busy": any(row.status.name == "judging" for row in rows),
        "has_results": any(row.entry.is_published for row in rows),
        "is_offline": any(row.status.board and row.status.board.judge.is_offline for row in rows),
        "waiting": waiting,
        "estimate": estimates.for_jobs(waiting) if waiting else None,
    }
    return render(request, "hosting/in_house/documents.html", context)


def _flags(entry: Entry) -> list[str]:
    kinds = {flag.kind for flag in entry.flags.all() if flag.cleared_at is None}
    return [words for kind, words in _FLAGS.items() if kind in kinds]
