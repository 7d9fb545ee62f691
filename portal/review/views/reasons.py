"""The page where staff redact the reasons given on one submission."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from judging.core.redacting import redacted
from leaderboard.display.name_mask import mask_seen_by
from leaderboard.display.responses import page_of
from portal.review import reasons
from portal.review.forms import LONGEST_REASON, typed_reason
from portal.review.views.staff import reviewed_entry


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def review_reasons(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = reviewed_entry(request, entry_id)
    if request.method == "POST":
        why, replacement = typed_reason(request), typed_reason(request, "replacement")
        reasons.redact(entry, request.POST.get("key", ""), viewer, why, replacement)
        messages.success(request, "The reason is redacted. The decision stands.")
        return redirect("review_reasons", entry.pk)

    quoting = set(entry.quoting_reasons.values_list("key", flat=True))
    found = reasons.redactable(entry, viewer)
    if cell := request.GET.get("cell", ""):
        found = [each for each in found if cell in (str(use.verdict_id) for use in each.uses)]
    page = page_of(request, sorted(found, key=lambda each: quoting.isdisjoint(each.keys)))
    mask, canary = mask_seen_by(viewer, entry), entry.benchmark.canary
    context = {
        "benchmark": entry.benchmark,
        "tab": "review_submissions",
        "entry": entry,
        "maintains": viewer.maintains(entry.benchmark),
        "cell": cell,
        "page": page,
        "rows": [
            (each, mask.apply(redacted(each.text, canary)), not quoting.isdisjoint(each.keys))
            for each in page
        ],
        "longest_reason": LONGEST_REASON,
    }
    return render(request, "review/reasons.html", context)
