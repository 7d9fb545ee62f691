import uuid

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.display.responses import page_of
from leaderboard.models import Entry
from portal.decorators import for_reviewers
from portal.review import audit_log


@for_reviewers
@require_safe
def audit(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    """There is no filter by actor or text: guessing with one could reveal a submitter."""
    events = audit_log.events_of(benchmark, viewer)
    entry = _entry_or_404(benchmark, request.GET.get("submission", ""))
    if entry:
        events = audit_log.concerning(events, entry)
    actions = sorted(events.order_by().values_list("action", flat=True).distinct())
    if action := request.GET.get("action", ""):
        events = events.filter(action=action)
    page = page_of(request, events)
    context = {
        "benchmark": benchmark,
        "tab": "audit",
        "entry": entry,
        "actions": actions,
        "action": action,
        "page": page,
        "lines": audit_log.lines(page, benchmark, viewer),
    }
    return render(request, "review/audit.html", context)


def _entry_or_404(benchmark: Benchmark, typed: str) -> Entry | None:
    try:
        return get_object_or_404(benchmark.entries, pk=uuid.UUID(typed)) if typed else None
    except ValueError:
        raise Http404 from None
