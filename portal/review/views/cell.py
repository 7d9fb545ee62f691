"""One screen for one cell: read it, rule on it, move on."""

from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from judging.core.errors import Conflict, InputError
from judging.core.masking.mask import Mask
from judging.models import Job, Verdict
from leaderboard.access import Viewer
from leaderboard.boards import second_opinions
from leaderboard.display.cells import Quote, Reader
from leaderboard.display.name_mask import emails_of, mask_for
from leaderboard.models import Entry
from portal.error_responses import status_for
from portal.forms import bind
from portal.review import ruling
from portal.review.dashboard_items import publishes_by_itself
from portal.review.forms import LONGEST_REASON, STOCK_REASONS, RulingForm, filters_of, query_of
from portal.review.models import Appeal
from portal.review.queue_place import place_of


@dataclass(frozen=True)
class ShownAppeal:
    argument: str
    passage: Quote
    is_open: bool
    version: int = 1
    why_closed: str = ""


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def review_cell(request: HttpRequest, verdict_id: int) -> HttpResponse:
    viewer = Viewer(request.user)
    entry = get_object_or_404(viewer.submissions(), runs__book__verdicts__id=verdict_id)
    viewer.require_reviewer(entry.benchmark)
    verdict = Verdict.objects.select_related("book", "claim", "judge").get(pk=verdict_id)
    filters = filters_of(request)
    after = request.GET.get("after", "")
    place = place_of(verdict, viewer, filters, moving_on=bool(after) or request.method == "POST")
    if place.next_id:
        onward_url = reverse("review_cell", args=[place.next_id])
        onward_url += query_of(filters, after=verdict.pk)
    else:
        onward_url = reverse("queue", args=[entry.benchmark.slug]) + query_of(filters)

    form = bind(RulingForm, request)
    status = 400 if form.is_bound else 200
    if form.is_valid():
        try:
            made = ruling.rule(verdict, viewer, **form.cleaned_data)
        except (Conflict, InputError) as refused:
            form.add_error(None, str(refused))
            status = status_for(refused)
        else:
            said = f"Ruled {made.value}: {verdict.claim} in {verdict.book}."
            back = request.path + query_of(filters)
            messages.success(request, format_html('{} <a href="{}">Change it</a>', said, back))
            return redirect(onward_url)

    context = _what_to_read(viewer, entry, verdict) | {
        "benchmark": entry.benchmark,
        "entry": entry,
        "form": form,
        "longest_reason": LONGEST_REASON,
        "stock_reasons": STOCK_REASONS,
        "refusal": ruling.refusal(entry, viewer),
        "is_own": entry.team_id in ruling.own_teams(viewer, entry.benchmark),
        "will_publish": verdict.is_unanswered and publishes_by_itself(entry),
        "is_judging": verdict.job is not None and verdict.job.state in Job.UNFINISHED,
        "reasons": place.reasons,
        "waiting": place.waiting,
        "query": query_of(filters),
        "onward_url": onward_url,
        "previous_id": after if after.isascii() and after.isdigit() else "",
    }
    return render(request, "review/cell.html", context, status=status)


def _what_to_read(viewer: Viewer, entry: Entry, verdict: Verdict) -> dict[str, Any]:
    reader = Reader(viewer, entry)
    cell = reader.cell(verdict)
    under_other_judges = verdict.book.verdicts.filter(claim=verdict.claim).exclude(pk=verdict.pk)
    appeal = Appeal.objects.filter(verdict=verdict).first()
    shown = shown_appeal(appeal, reader.mask, viewer) if appeal else None
    appealed = [shown.passage.span] if shown and shown.passage.span else []
    seconds = under_other_judges.filter(judge__in=second_opinions(entry.benchmark).values("judge"))
    opinions = reader.cells_among(seconds.exclude(value=""))
    return {
        "cell": cell,
        "opinions": opinions,
        "text": reader.text(verdict.book),
        "spans": sorted({span for each in (cell, *opinions) for span in each.spans}) + appealed,
        "appeal": shown,
        "last_error": "" if cell.absence else reader.mask.apply(verdict.last_error),
        "ruled_elsewhere": reader.cells_among(under_other_judges.exclude(ruled_value="")),
    }


def shown_appeal(appeal: Appeal, book_mask: Mask, viewer: Viewer) -> ShownAppeal:
    entry, book, closed = appeal.entry, appeal.book, appeal.why_closed
    state = (not (appeal.answer or closed), appeal.version, closed)
    if appeal.withdrawn_at or not book.is_servable:
        return ShownAppeal("", Quote("", None), *state)
    masked = book_mask.masked(book.text)
    span = masked.span(appeal.start, appeal.end)
    argument = book_mask.apply(appeal.argument)
    if not viewer.sight(entry).identity:
        # People sign what they write, so their emails are masked as well as the declared names.
        argument = mask_for(entry, emails_of([entry])).apply(appeal.argument)
    return ShownAppeal(argument, Quote(masked.text[slice(*span)], span), *state)
