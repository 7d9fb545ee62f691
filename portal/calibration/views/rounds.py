"""The page where a maintainer plans and draws a round for human-checked recall."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from judging import claimsets
from judging.core.humanize import counted
from judging.models import Benchmark
from judging.models.calibration import Sample
from leaderboard.access import Viewer
from leaderboard.human_recall import sampling
from portal.calibration.forms import RoundForm
from portal.decorators import for_maintainers
from portal.forms import bind, showing_refusals


@for_maintainers
@require_http_methods(["GET", "HEAD", "POST"])
def draw_round(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    claim_set = claimsets.require_current(benchmark)
    offered = sampling.entries_to_check(claim_set)
    slugs = list(offered.values_list("slug", flat=True))
    form = bind(RoundForm, request, slugs=slugs)
    plans: list[sampling.Plan] = []
    if form.is_valid():
        entries = list(offered.filter(slug__in=form.cleaned_data["entries"]))
        margin = form.cleaned_data["margin"] / 100
        with showing_refusals(form):
            if "draw" in request.POST:
                sample = sampling.draw_round(benchmark, viewer, entries, margin)
                messages.success(request, f"Drew sample {sample.pk}. Any reviewer can now rate it.")
                return redirect("labelling", benchmark.slug)
            plans = sampling.plan_round(claim_set, entries, margin)
    context = {
        "benchmark": benchmark,
        "tab": "labelling",
        "form": form,
        "has_entries": bool(slugs),
        "plans": plans,
        "size": sum(plan.size for plan in plans),
    }
    return render(request, "calibration/round.html", context, status=400 if form.errors else 200)


@for_maintainers
@require_POST
def finish_round(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, sample_id: int
) -> HttpResponse:
    sample = get_object_or_404(Sample, claim_set__benchmark=benchmark, pk=sample_id)
    skipped = counted(sampling.finish_round(sample, viewer), "skipped cell")
    said = (
        f"Sample {sample.pk} is finished, with {skipped}. Rating them later narrows the interval."
    )
    messages.success(request, said)
    return redirect("labelling", benchmark.slug)
