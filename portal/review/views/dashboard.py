from collections import Counter

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from judging.costs import spend
from judging.models import Benchmark
from judging.models.statements import PrecisionSetup
from leaderboard.access import Viewer
from leaderboard.boards import record_board
from leaderboard.display.responses import page_of
from leaderboard.display.search import containing
from leaderboard.models import Entry, Run
from leaderboard.workflow.records_due import awaiting_record
from portal.decorators import for_reviewers
from portal.ops.monitoring import heartbeat
from portal.review import dashboard_items
from portal.review.queue import Reason, appealed_statements, queued
from portal.review.views.jobs import describe_jobs


@for_reviewers
@require_safe
def dashboard(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    maintains = viewer.maintains(benchmark)
    queue = queued(benchmark, viewer)
    reasons = Counter(reason for item in queue for reason in item.reasons)
    statement_appeals = appealed_statements(benchmark, viewer)
    reasons[Reason.APPEAL] += len(statement_appeals)
    waiting = dashboard_items.awaiting_staff(benchmark, queue, statement_appeals)
    to_review = [each for each in waiting if not each.entry.review_closed_at]
    to_publish = [each for each in waiting if each.entry.review_closed_at]
    jobs = dashboard_items.unfinished_jobs(benchmark).prefetch_related("judge", "claim_set")
    context = {
        "benchmark": benchmark,
        "tab": "dashboard",
        "maintains": maintains,
        "jobs": describe_jobs(jobs, benchmark, viewer),
        "awaiting_record": awaiting_record(benchmark),
        "record_board": record_board(benchmark),
        "queue": queue,
        "statement_appeals": statement_appeals,
        "precision": PrecisionSetup.current(benchmark),
        "reasons": [(reason, reasons[reason]) for reason in Reason if reasons[reason]],
        "to_review": to_review,
        "to_publish": to_publish,
        "review_page": page_of(request, to_review),
        "publish_page": Paginator(to_publish, 50).get_page(request.GET.get("publish_page")),
        "workers": heartbeat.live_workers(),
        "last_sweep": heartbeat.last_sweep(),
        "spending": spend.this_month(benchmark) if maintains else None,
    }
    return render(request, "review/dashboard.html", context)


@for_reviewers
@require_safe
def review_submissions(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    entries = benchmark.entries.order_by("-created_at", "pk")
    if state := request.GET.get("state", ""):
        entries = entries.filter(state=state)
    if words := request.GET.get("q", "").strip():
        labelled = Run.objects.filter(book__label__istartswith=words).values("entry")
        # Search only revealed names. Otherwise a right guess would reveal a submitter.
        named = containing("system_name", words) & Q(unsealed_at__isnull=False)
        entries = entries.filter(Q(pk__istartswith=words) | Q(pk__in=labelled) | named)
    page = page_of(request, entries)
    context = {
        "benchmark": benchmark,
        "tab": "review_submissions",
        "states": Entry.State.values,
        "state": state,
        "words": words,
        "page": page,
        "rows": [(entry, viewer.sight(entry).identity) for entry in page],
    }
    return render(request, "review/submissions.html", context)
