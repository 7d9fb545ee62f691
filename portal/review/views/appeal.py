"""The team's side of an appeal: choose a cell or a false statement, then say why."""

import re
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from judging.core.errors import Conflict, InputError
from judging.models import Verdict
from judging.models.statements import Statement
from leaderboard.access import Viewer
from leaderboard.display.cells import Reader, verdict_or_404
from leaderboard.models import Entry
from leaderboard.quota_use import readable_by
from portal.forms import bind, showing_refusals
from portal.review import appeals
from portal.review.forms import AppealForm, StatementAppealForm


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def appeal(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    viewer.require_owner(entry)
    if entry.benchmark.is_sealed:
        raise Conflict(appeals.obstacle(entry))
    context: dict[str, Any] = {
        "benchmark": entry.benchmark,
        "entry": entry,
        "left": appeals.appeals_left(entry),
    }
    if "statement" in request.GET:
        return _of_a_statement(request, viewer, entry, context)
    readable = readable_by(viewer, entry, Verdict.objects.filter(book__run__entry=entry))
    cell_id = request.GET.get("cell", "")
    if not cell_id:
        if request.method == "POST":
            raise InputError("Choose the cell to appeal.")
        cells = appeals.appealable(entry).filter(pk__in=readable)
        cells = cells.select_related("claim", "book__run").defer("book__text")
        misses = sorted(cells, key=lambda miss: (miss.claim.code, miss.book.run.number))
        context |= {"obstacle": appeals.obstacle(entry), "misses": misses}
        context["statements"] = (
            appeals.false_statements(entry)
            .select_related("book__run")
            .defer("book__text")
            .order_by("book__run__number", "start")
        )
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
            return _sent(request, entry)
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


def _of_a_statement(
    request: HttpRequest, viewer: Viewer, entry: Entry, context: dict[str, Any]
) -> HttpResponse:
    wanted = request.GET["statement"]
    own = Statement.objects.filter(
        Q(pk__in=appeals.false_statements(entry)) | Q(appeal__entry=entry)
    )
    if not re.fullmatch("[0-9]{1,18}", wanted) or not (statement := own.filter(pk=wanted).first()):
        raise Http404("This submission has no such false statement. It may have been corrected.")
    earlier = appeals.correctable(entry).filter(statement=statement).first()
    if not earlier and entry.appeals.filter(statement=statement).exists():
        raise Conflict("Your appeal on this statement is answered or closed. See your submission.")
    said = earlier and {"argument": earlier.argument, "corrects": earlier.version}
    form = bind(StatementAppealForm, request, initial=said)
    if form.is_valid():
        with showing_refusals(form):
            appeals.appeal_statement(entry, statement, viewer, **form.cleaned_data)
            return _sent(request, entry)
    context |= {
        "form": form,
        "statement": statement,
        "is_correction": bool(form["corrects"].value()),
        "obstacle": "" if form.is_bound else appeals.obstacle(entry, correcting=bool(earlier)),
    }
    status = 400 if form.is_bound else 200
    return render(request, "precision/appeal.html", context, status=status)


def _sent(request: HttpRequest, entry: Entry) -> HttpResponse:
    messages.success(request, "Your appeal was sent to the reviewers.")
    return redirect(reverse("submission", args=[entry.pk]) + "#appeals")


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
