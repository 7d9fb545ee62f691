"""The pages where staff collect ratings. A rater sees no votes, book labels or names."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Min, Q, QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from judging import calibration, claimsets
from judging.core.verdicts import Outcome
from judging.models import Benchmark
from judging.models.calibration import Label, Sample, SampledCell
from leaderboard import labelling
from leaderboard.access import Viewer
from leaderboard.display.name_mask import mask_for
from portal.accounts.models import signed_in
from portal.calibration.forms import LONGEST_NOTE, ImportForm, LabelForm, SampleForm
from portal.decorators import for_maintainers, for_reviewers
from portal.forms import bind, showing_refusals
from portal.review.ruling import barred_teams

_USUAL_SAMPLE = 250
_MEANINGS = {
    Outcome.CORRECT: "The book states the claim, as the rubric asks.",
    Outcome.PARTIAL: "It states some of it, but not enough.",
    Outcome.MISSING: "It does not state the claim.",
    Outcome.CONTRADICTED: "It says the opposite, or a forbidden point.",
}


@for_reviewers
@require_safe
def overview(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    return _overview(request, viewer, benchmark)


@for_maintainers
@require_POST
def draw_sample(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    form = bind(SampleForm, request)
    if form.is_valid():
        with showing_refusals(form):
            sample = labelling.draw_sample(benchmark, viewer, **form.cleaned_data)
            messages.success(request, f"Drew sample {sample.pk}. Any reviewer can now rate it.")
            return redirect("labelling", benchmark.slug)
    return _overview(request, viewer, benchmark, sample_form=form)


@for_maintainers
@require_POST
def import_labels(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    form = bind(ImportForm, request)
    if form.is_valid():
        file, rater = form.cleaned_data["file"], form.cleaned_data["rater"]
        with showing_refusals(form):
            claim_set = claimsets.require_current(benchmark)
            read = labelling.import_labels(claim_set, viewer, file.read(), file.name, rater=rater)
            messages.success(request, str(read))
            return redirect("labelling", benchmark.slug)
    return _overview(request, viewer, benchmark, import_form=form)


@for_reviewers
@require_http_methods(["GET", "HEAD", "POST"])
def label_cell(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, sample_id: int, position: int
) -> HttpResponse:
    cells = _cells(viewer, benchmark).filter(sample=sample_id)
    cell = get_object_or_404(cells, position=position)
    waiting = cells.filter(is_labelled=False).exclude(pk=cell.pk)
    onward = _url(benchmark.slug, waiting.filter(position__gt=position).first() or waiting.first())

    form = bind(LabelForm, request)
    if form.is_valid():
        labelling.add_label(cell, viewer, **form.cleaned_data)
        if not waiting.exists():
            messages.success(request, f"You have rated all of sample {sample_id}.")
        return redirect(onward)

    own = Label.objects.filter(book=cell.book_id, claim=cell.claim_id, user=signed_in(request))
    previous = cells.filter(position__lt=position).last()
    context = {
        "benchmark": benchmark,
        "sampled": cell,
        "cell": {"claim": cell.claim},
        "spans": [],
        # Masked even once published: knowing the system could also bias a rating.
        "text": mask_for(cell.book.run.entry).apply(cell.book.text),
        "size": cell.sample.cells.count(),
        "own": own.order_by("pk").last(),
        "form": form,
        "longest_note": LONGEST_NOTE,
        "meanings": _MEANINGS,
        "onward_url": onward,
        "previous_url": _url(benchmark.slug, previous) if previous else "",
    }
    return render(request, "calibration/label.html", context, status=400 if form.errors else 200)


def _cells(viewer: Viewer, benchmark: Benchmark) -> QuerySet[Any]:
    """As with rulings, nobody rates their own team's books while someone else can."""
    barred = barred_teams(viewer, benchmark)
    return labelling.cells_for(viewer, benchmark).exclude(book__run__entry__team__in=barred)


def _url(slug: str, cell: SampledCell | None) -> str:
    if cell is None:
        return reverse("labelling", args=[slug])
    return reverse("label_cell", args=[slug, cell.sample_id, cell.position])


def _overview(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, **refused: BaseForm
) -> HttpResponse:
    of_benchmark = Sample.objects.filter(claim_set__benchmark=benchmark)
    samples = of_benchmark.annotate(size=Count("cells")).order_by("-pk")
    by_sample = _cells(viewer, benchmark).order_by().values("sample")
    counts = by_sample.annotate(
        total=Count("pk"),
        done=Count("pk", filter=Q(is_labelled=True)),
        first=Min("position"),
        next=Min("position", filter=Q(is_labelled=False)),
    )
    progress = {row["sample"]: row for row in counts}
    raters = calibration.raters_of(Label.objects.filter(claim__benchmark=benchmark).defer("note"))
    claim_set = claimsets.current(benchmark)
    cells = labelling.readable_books(benchmark).count() * len(claim_set.claims if claim_set else [])
    usual = {"size": min(_USUAL_SAMPLE, cells) or _USUAL_SAMPLE, "seed": len(samples) + 1}
    context = {
        "benchmark": benchmark,
        "tab": "labelling",
        "samples": [(sample, progress.get(sample.pk)) for sample in samples],
        "labelled": len(calibration.labelled_cells(raters)),
        "raters": len(raters),
        "maintains": viewer.maintains(benchmark),
        "sample_form": SampleForm(initial=usual),
        "import_form": ImportForm(),
    }
    status = 400 if refused else 200
    return render(request, "calibration/labelling.html", context | refused, status=status)
