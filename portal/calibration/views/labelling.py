"""The Ratings page, where maintainers draw samples, and import and withdraw ratings."""

from django.contrib import messages
from django.db.models import Count, Min, OuterRef, Q, Subquery
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judging import calibration, claimsets
from judging.core.errors import Conflict, InputError
from judging.core.humanize import counted
from judging.models import Benchmark
from judging.models.calibration import Label, Sample, SampledCell
from judging.models.statements import PrecisionSetup
from leaderboard import labelling, rating_withdrawals
from leaderboard.access import Viewer
from leaderboard.human_recall import figures
from leaderboard.models import RecallRound
from portal.calibration import withdrawing
from portal.calibration.forms import LONGEST_NOTE, ImportForm, SampleForm
from portal.calibration.views.rating import cells_to_rate
from portal.calibration.views.rating import label_cell as label_cell  # it was here in 1.0.0
from portal.decorators import for_maintainers, for_reviewers
from portal.forms import bind, showing_refusals

_USUAL_SAMPLE = 250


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
    left_out: dict[str, object] = {}
    if form.is_valid():
        options = dict(form.cleaned_data)
        file = options.pop("file")
        with showing_refusals(form):
            claim_set = claimsets.require_current(benchmark)
            read = labelling.import_labels(claim_set, viewer, file.read(), file.name, **options)
            if not (read.withdrawn or read.copies):
                messages.success(request, str(read))
                return redirect("labelling", benchmark.slug)
            left_out = {"restore_withdrawn": read.withdrawn, "allow_copies": read.copies}
            advice = "To import what was left out, choose the file again and tick the box."
            form.add_error(None, f"{read} {advice}")
    form.offer(*(name for name, found in left_out.items() if found))
    return _overview(request, viewer, benchmark, import_form=form)


@for_maintainers
@require_POST
def withdraw_ratings(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    for choice in withdrawing.choices(benchmark, _raters(benchmark), _samples(benchmark)):
        if choice.key == request.POST.get("what"):
            done = choice.withdraw(viewer, request.POST.get("reason", ""))
            ratings = counted(done.labels.count(), "rating")
            messages.success(request, f"The {done.kind} is withdrawn, with {ratings}.")
            return redirect("labelling", benchmark.slug)
    raise InputError("Choose an import, a rater or a sample that is not withdrawn yet.")


@for_maintainers
@require_POST
def restore_ratings(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    for withdrawal, _ in withdrawing.withdrawn(benchmark):
        if str(withdrawal.pk) == request.POST.get("withdrawal"):
            rating_withdrawals.restore(withdrawal, viewer)
            messages.success(request, f"The {withdrawal.kind} is restored.")
            return redirect("labelling", benchmark.slug)
    raise Conflict("These ratings are already restored.")


def _raters(benchmark: Benchmark) -> list[calibration.Rater]:
    labels = Label.objects.counted().filter(claim__benchmark=benchmark)
    return calibration.raters_of(labels.defer("note").prefetch_related("user"))


def _samples(benchmark: Benchmark) -> list[Sample]:
    samples = Sample.objects.filter(claim_set__benchmark=benchmark).select_related("withdrawal")
    # Null for a sample that only measures judges.
    state = Subquery(RecallRound.objects.filter(sample=OuterRef("pk")).values("state")[:1])
    waiting = figures.unrated(SampledCell.objects.filter(sample=OuterRef("pk"))).order_by()
    unrated = Subquery(waiting.values("sample").annotate(count=Count("pk")).values("count"))
    return list(samples.annotate(size=Count("cells"), state=state, unrated=unrated).order_by("-pk"))


def _overview(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, **refused: BaseForm
) -> HttpResponse:
    samples, raters = _samples(benchmark), _raters(benchmark)
    by_sample = cells_to_rate(viewer, benchmark).order_by().values("sample")
    counts = by_sample.annotate(
        total=Count("pk"),
        done=Count("pk", filter=Q(is_labelled=True)),
        next=Min("position", filter=Q(is_labelled=False) & ~figures.is_done_in_open_round()),
    )
    progress = {row["sample"]: row for row in counts}
    claim_set = claimsets.current(benchmark)
    cells = labelling.readable_books(benchmark).count() * len(claim_set.claims if claim_set else [])
    usual = {"size": min(_USUAL_SAMPLE, cells) or _USUAL_SAMPLE, "seed": len(samples) + 1}
    context = {
        "benchmark": benchmark,
        "tab": "labelling",
        "samples": [(sample, progress.get(sample.pk)) for sample in samples],
        "labelled": len(calibration.labelled_cells(raters)),
        "raters": len(raters),
        "precision": PrecisionSetup.current(benchmark),
        "maintains": viewer.maintains(benchmark),
        "sample_form": SampleForm(initial=usual),
        "import_form": ImportForm().offer(),
    }
    if viewer.maintains(benchmark):
        context |= {
            "copies": calibration.likely_copies(raters),
            "choices": list(withdrawing.choices(benchmark, raters, samples)),
            "withdrawn": withdrawing.withdrawn(benchmark),
            "longest_note": LONGEST_NOTE,
        }
    status = 400 if refused else 200
    return render(request, "calibration/labelling.html", context | refused, status=status)
