"""A submission's statements with what counts for each, and the page for ruling on one."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from judging.models.statements import Statement, Truth
from leaderboard.access import Viewer
from leaderboard.display.name_mask import mask_seen_by
from leaderboard.display.responses import page_of
from portal.forms import bind, showing_refusals
from portal.precision import answers
from portal.precision.forms import RulingForm
from portal.precision.views.reading import beside_sources
from portal.review import ruling
from portal.review.models import Appeal
from portal.review.queue import appealed_statements
from portal.review.views.cell import shown_appeal
from portal.review.views.staff import reviewed_entry


@login_required
@never_cache
@require_safe
def statements(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = reviewed_entry(request, entry_id)
    runs = {book.pk: run for run, book in enumerate(entry.books, 1) if book.is_servable}
    found = Statement.objects.filter(book__in=runs, setup__is_current=True).select_related("setup")
    in_order = sorted(found, key=lambda s: (s.final_value != Truth.FALSE, runs[s.book_id], s.start))
    page, mask = page_of(request, in_order, 100), mask_seen_by(viewer, entry)
    context = {
        "benchmark": entry.benchmark,
        "tab": "review_submissions",
        "entry": entry,
        "page": page,
        "rows": [(each, runs[each.book_id], mask.apply(each.text)) for each in page],
    }
    return render(request, "precision/statements.html", context)


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def statement(request: HttpRequest, statement_id: int) -> HttpResponse:
    viewer = Viewer(request.user)
    entry = get_object_or_404(viewer.submissions(), runs__book__statements__id=statement_id)
    viewer.require_reviewer(entry.benchmark)
    found = Statement.objects.select_related("setup", "book").get(pk=statement_id)
    if not found.setup.is_current:
        raise Http404("Precision has been turned off or set up again since this statement.")
    if not found.book.is_servable:
        raise Http404("This statement's book is taken down or withheld.")
    appeal = Appeal.objects.filter(statement=found).first()
    form = bind(RulingForm, request)
    if form.is_valid():
        with showing_refusals(form):
            answers.rule(found, viewer, **form.cleaned_data)
            said = 'Your ruling on statement {} is saved. <a href="{}">Change it</a>'
            messages.success(request, format_html(said, found.pk, request.path))
            if not form.cleaned_data["appeal_seen"]:
                return redirect("review_statements", entry.pk)
            if waiting := appealed_statements(entry.benchmark, viewer):
                return redirect("review_statement", waiting[0].statement_id)
            return redirect(reverse("queue", args=[entry.benchmark.slug]))
        # What the refusal is about may have arrived since the rows were read.
        appeal = Appeal.objects.filter(statement=found).first()

    mask = mask_seen_by(viewer, entry)
    rulings = list(found.labels.filter(is_ruling=True))
    labels = found.labels.standing().filter(is_ruling=False)
    context = beside_sources(request, found, mask) | {
        "entry": entry,
        "form": form,
        "appeal": appeal and shown_appeal(appeal, mask, viewer),
        "may_share": appeal and not found.setup.sources_are_public,
        "justification": mask.apply(found.justification),
        "last_error": mask.apply(found.last_error),
        "given": [(label, mask.apply(label.reason)) for label in (*labels, *rulings)],
        "sees_identity": viewer.sight(entry).identity,
        "rulings_seen": len(rulings),
        "refusal": ruling.refusal(entry, viewer),
    }
    return render(request, "precision/ruling.html", context, status=400 if form.errors else 200)
