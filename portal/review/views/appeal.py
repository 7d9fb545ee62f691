"""The team's side of an appeal: choose a cell, then quote a passage of the book."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from judging.core.errors import Conflict, InputError
from judging.models import Verdict
from leaderboard.access import Viewer
from leaderboard.display.cells import Reader, verdict_or_404
from leaderboard.quota_use import readable_by
from portal.forms import bind, showing_refusals
from portal.review import appeals
from portal.review.forms import AppealForm


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def appeal(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    viewer.require_owner(entry)
    if entry.benchmark.is_sealed:
        raise Conflict(appeals.obstacle(entry))
    context = {"benchmark": entry.benchmark, "entry": entry, "left": appeals.appeals_left(entry)}
    readable = readable_by(viewer, entry, Verdict.objects.filter(book__run__entry=entry))
    cell_id = request.GET.get("cell", "")
    if not cell_id:
        if request.method == "POST":
            raise InputError("Choose the cell to appeal.")
        cells = appeals.appealable(entry).filter(pk__in=readable)
        cells = cells.select_related("claim", "book__run").defer("book__text")
        misses = sorted(cells, key=lambda miss: (miss.claim.code, miss.book.run.number))
        context |= {"obstacle": appeals.obstacle(entry), "misses": misses}
        return render(request, "review/appeal_choice.html", context)

    verdict = verdict_or_404(readable, cell_id)
    earlier = appeals.correctable(entry).filter(verdict=verdict).first()
    said = earlier and {
        "passage": earlier.passage,
        "argument": earlier.argument,
        "corrects": earlier.version,
    }
    form = bind(AppealForm, request, initial=said)
    if form.is_valid():
        with showing_refusals(form):
            appeals.file_appeal(entry, verdict, viewer, **form.cleaned_data)
            messages.success(request, "Your appeal was sent to the reviewers.")
            return redirect(reverse("submission", args=[entry.pk]) + "#appeals")
    reader = Reader(viewer, entry)
    cell = reader.cell(verdict)
    context |= {
        "form": form,
        "is_correction": bool(form["corrects"].value()),
        "obstacle": ""
        if form.is_bound
        else appeals.obstacle(entry, verdict, correcting=bool(earlier)),
        "cell": cell,
        "text": reader.text(verdict.book),
        "spans": cell.spans,
    }
    return render(request, "review/appeal.html", context, status=400 if form.is_bound else 200)


@login_required
@require_POST
def withdraw_appeal(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    viewer.require_owner(entry)
    for filed in entry.appeals.all():
        if str(filed.pk) == request.POST.get("appeal"):
            appeals.withdraw(filed, viewer)
            messages.success(request, "The appeal is withdrawn. You can still send it again.")
            return redirect(reverse("submission", args=[entry.pk]) + "#appeals")
    raise InputError("Choose one of this submission's appeals.")
