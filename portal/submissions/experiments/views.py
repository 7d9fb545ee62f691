"""The pages of an experiment, and what a team does to an experiment or a submission alike."""

from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.display.responses import saved_as
from portal.accounts.models import signed_in
from portal.accounts.teams import teams_of
from portal.forms import bind, showing_refusals
from portal.submissions import quotas, scorecard_files
from portal.submissions.create import Order
from portal.submissions.experiments import actions, limits, own_work, previews, private_metadata
from portal.submissions.experiments.forms import (
    ExperimentForm,
    PrivateMetadataForm,
    UploadForm,
    private_values,
)
from portal.submissions.experiments.results import judge_of
from portal.submissions.forms import values_from
from portal.submissions.scorecard import Scorecard, claims_shown, scorecard_of
from portal.submissions.upload.multipart import Received, receive


def _with_files(request: HttpRequest, act: Callable[[Received], HttpResponse]) -> HttpResponse:
    """For a `csrf_exempt` view: the usual check would read the body without our limits."""
    with receive(request) as received:
        if received.refusal and not received.fields:
            raise received.refusal
        request.POST = received.fields  # type: ignore[assignment]
        return csrf_protect(lambda _: act(received))(request)


@csrf_exempt
@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def new_experiment(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    benchmark, teams = Viewer(user).benchmark_or_404(slug), list(teams_of(user))

    def upload(received: Received) -> HttpResponse:
        form = UploadForm(received.fields, own_teams=teams)
        if form.is_valid():
            with showing_refusals(form):
                quotas.count_attempt(request)
                if received.refusal:
                    raise received.refusal
                votes = received.by_field.get("votes")
                typed = {key: value for key, value in form.cleaned_data.items() if value}
                files = [file for file in received.files if file is not votes]
                order = Order(files, typed, typed.pop("team", ""))
                return redirect("experiment", actions.create(benchmark, user, order, votes).pk)
        return _upload_page(request, benchmark, form)

    if request.method == "POST":
        return _with_files(request, upload)
    return _upload_page(request, benchmark, UploadForm(own_teams=teams))


def _upload_page(request: HttpRequest, benchmark: Benchmark, form: UploadForm) -> HttpResponse:
    context = {
        "benchmark": benchmark,
        "tab": "submit",
        "form": form,
        "closed": limits.why_none(benchmark),
        "usages": [limits.usage_of(team, benchmark) for team in teams_of(signed_in(request))],
        "most_books": limits.MOST_BOOKS,
    }
    return render(request, "experiments/new.html", context, status=400 if form.errors else 200)


@login_required
@require_safe
@never_cache
def experiment(request: HttpRequest, experiment_id: UUID) -> HttpResponse:
    viewer = Viewer(request.user)
    found = viewer.experiment_or_404(experiment_id)
    # Read before the scorecard, so that a page without the new score always asks again.
    is_waiting = previews.status_of(found) == "judging"
    if "progress" in request.GET:
        return render(request, "experiments/progress.html", {"is_waiting": is_waiting})
    card = scorecard_of(viewer, found.entry, request.GET.get("judge", ""))
    missed_by = request.GET.get("missed", "")
    reported = found.results.filter(judge=None).defer("votes").first()
    context = {
        "benchmark": found.benchmark,
        "tab": "submit",
        "entry": found.entry,
        "is_waiting": is_waiting,
        "failure": previews.FAILED if found.preview_failed else "",
        "card": card,
        "missed_by": missed_by,
        "claims": claims_shown(card, missed_by) if card else [],
        "books": found.books.defer("text"),
        "reported": reported,
        "reported_judge": judge_of(reported) if reported else None,
    }
    return render(request, "experiments/experiment.html", context)


@login_required
@require_safe
@never_cache
def book(request: HttpRequest, experiment_id: UUID, number: int) -> HttpResponse:
    found = Viewer(request.user).experiment_or_404(experiment_id)
    text = get_object_or_404(found.books, number=number).text
    return HttpResponse(text, "text/plain; charset=utf-8", headers=saved_as(f"book_r{number}.md"))


def _card(request: HttpRequest, experiment_id: UUID) -> Scorecard:
    viewer = Viewer(request.user)
    entry = viewer.experiment_or_404(experiment_id).entry
    return scorecard_files.require_scorecard(viewer, entry, request.GET.get("judge", ""))


@login_required
@require_safe
@never_cache
def scorecard_json(request: HttpRequest, experiment_id: UUID) -> HttpResponse:
    card = _card(request, experiment_id)
    options = {"indent": 2, "ensure_ascii": False}
    headers = saved_as(f"scorecard-{card.entry.reference}.json")
    return JsonResponse(scorecard_files.as_json(card), json_dumps_params=options, headers=headers)


@login_required
@require_safe
@never_cache
def scorecard_markdown(request: HttpRequest, experiment_id: UUID) -> HttpResponse:
    card = _card(request, experiment_id)
    return scorecard_files.markdown_response(card, saved_as(f"scorecard-{card.entry.reference}.md"))


@csrf_exempt
@login_required
@require_POST
def votes(request: HttpRequest, experiment_id: UUID) -> HttpResponse:
    found = Viewer(request.user).experiment_or_404(experiment_id)

    def change(received: Received) -> HttpResponse:
        if received.fields.get("action") == "remove":
            actions.remove_votes(found)
            messages.success(request, "The votes are removed.")
        else:
            quotas.count_attempt(request)
            if received.refusal:
                raise received.refusal
            actions.attach_votes(found, received.by_field.get("votes"))
            messages.success(request, "The votes are attached.")
        return redirect("experiment", found.pk)

    return _with_files(request, change)


@login_required
@require_POST
def delete(request: HttpRequest, experiment_id: UUID) -> HttpResponse:
    found = Viewer(request.user).experiment_or_404(experiment_id)
    actions.delete(found)
    messages.success(request, f"Experiment {found} is deleted, with its books and votes.")
    return redirect("submissions")


@login_required
@require_POST
def delete_hidden(request: HttpRequest) -> HttpResponse:
    actions.hidden_from_their_team(Viewer(request.user)).delete()
    messages.success(request, "The hidden experiments are deleted.")
    return redirect("submissions")


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def edit(request: HttpRequest, work_id: UUID) -> HttpResponse:
    """All of an experiment's metadata, or the private part of a submission's."""
    viewer = Viewer(request.user)
    entry = own_work.own_or_404(viewer, work_id)
    found = viewer.experiment_or_404(work_id) if entry.is_experiment else None
    form: PrivateMetadataForm
    if found:
        initial = values_from(actions.metadata_of(found)) | private_values(entry)
        form = bind(ExperimentForm, request, run_count=found.books.count(), initial=initial)
    else:
        form = bind(PrivateMetadataForm, request, initial=private_values(entry))
    if form.is_valid():
        with showing_refusals(form):
            if found:
                actions.correct(found, form.changes())
            else:
                private_metadata.change(entry, form.changes())
            messages.success(request, "The metadata is saved.")
            return redirect(entry.kind, entry.pk)
    context = {"benchmark": entry.benchmark, "entry": entry, "form": form}
    return render(request, "experiments/edit.html", context, status=400 if form.errors else 200)


@login_required
@require_POST
def baseline(request: HttpRequest, work_id: UUID) -> HttpResponse:
    entry = own_work.own_or_404(Viewer(request.user), work_id)
    if request.POST.get("action") == "unpin":
        own_work.unpin(entry)
        messages.success(request, "The baseline is unpinned.")
    else:
        own_work.pin(entry)
        messages.success(request, f"Your team's scorecards now compare with this {entry.kind}.")
    return redirect(entry.kind, entry.pk)
