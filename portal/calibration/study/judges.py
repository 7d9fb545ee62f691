"""The page where maintainers run judges for the study, import votes, and remove either."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from judging import calibration, claimsets
from judging.core.humanize import listed
from judging.costs import spend
from judging.models import Benchmark, ClaimSet, Judge
from judging.models.judges import JudgeQuerySet
from leaderboard.access import Viewer
from leaderboard.checks import run as checks
from leaderboard.judge_study import importing, running
from leaderboard.judge_study.contenders import contenders, ratings_on, removed_judges
from portal.calibration.study.forms import RunForm, VotesForm
from portal.decorators import for_maintainers
from portal.forms import bind, showing_refusals
from portal.review.views.jobs import describe_jobs


@for_maintainers
@require_http_methods(["GET", "HEAD", "POST"])
def judges(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    """Sending the form shows the estimate. Sending it back with that starts the jobs."""
    claim_set = claimsets.require_current(benchmark)
    form = bind(RunForm, request, judges=_offered(viewer, benchmark))
    if not form.is_valid():
        return _page(request, viewer, claim_set, run_form=form)
    chosen, cells = list(form.cleaned_data["judges"]), form.cleaned_data["estimated_cells"]
    if cells is not None:
        with showing_refusals(form):
            running.start(claim_set, chosen, viewer, estimated_cells=cells)
            messages.success(request, f"Added to the study: {listed([j.name for j in chosen])}.")
            return redirect("study_judges", benchmark.slug)
    context = _estimate(claim_set, chosen) | {"form": form}
    return render(request, "study/estimate.html", context, status=409 if form.errors else 200)


def _offered(viewer: Viewer, benchmark: Benchmark) -> JudgeQuerySet:
    """Also the removed ones: an imported record cannot be run, but it can be added again."""
    removed = Judge.objects.filter(pk__in=removed_judges(benchmark))
    return viewer.judges_for(benchmark) | removed.exclude(kind=Judge.Kind.REMOVED)


def _estimate(claim_set: ClaimSet, chosen: list[Judge]) -> dict[str, Any]:
    benchmark, work = claim_set.benchmark, running.plan(claim_set, chosen)
    return {
        "benchmark": benchmark,
        "tab": "labelling",
        "work": [(each, checks.prompt_warning(each.judge.prompt, benchmark)) for each in work],
        "cells": sum(len(each.cells) for each in work),
        "estimate": calibration.total_estimate(work),
        "month": spend.this_month(benchmark),
    }


@for_maintainers
@require_POST
def import_votes(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    claim_set, form = claimsets.require_current(benchmark), bind(VotesForm, request)
    if form.is_valid():
        with showing_refusals(form):
            imported = importing.import_files(claim_set, viewer, **form.cleaned_data)
            messages.success(request, str(imported))
            return redirect("judge_study", benchmark.slug)
    return _page(request, viewer, claim_set, votes_form=form)


@for_maintainers
@require_POST
def remove(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    keys = [key for ticked in request.POST.getlist("remove") for key in ticked.split()]
    names = running.remove(claimsets.require_current(benchmark), keys, viewer)
    messages.success(request, f"Removed from the study: {listed(names)}.")
    return redirect("study_judges", benchmark.slug)


def _page(request: HttpRequest, viewer: Viewer, claim_set: ClaimSet, **forms: Any) -> HttpResponse:
    benchmark, ratings = claim_set.benchmark, ratings_on(claim_set)
    present = contenders(benchmark, ratings)
    imported = [each for each in present if not each.judge]
    context = {
        "benchmark": benchmark,
        "tab": "labelling",
        "maintains": True,
        "maintains_site": viewer.maintains_site,
        "rated": ratings.values("book", "claim").distinct().count(),
        "here": [each for each in present if each.judge],
        "imported": imported,
        "jobs": describe_jobs(running.unfinished_jobs(benchmark), benchmark, viewer),
        "run_form": RunForm(judges=_offered(viewer, benchmark)),
        "votes_form": VotesForm(),
    }
    status = 400 if any(form.errors for form in forms.values()) else 200
    return render(request, "study/judges.html", context | forms, status=status)
