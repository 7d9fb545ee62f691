"""The pages where one person rates cells. A rater sees no votes, book labels or names."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from judging.core.verdicts import Outcome
from judging.models import Benchmark
from judging.models.calibration import Label, Sample, SampledCell
from leaderboard import labelling, rating_withdrawals
from leaderboard.access import Viewer
from leaderboard.display.name_mask import mask_for
from leaderboard.display.responses import page_of
from leaderboard.human_recall import figures
from portal.calibration.forms import LONGEST_NOTE, LabelForm
from portal.decorators import for_reviewers
from portal.forms import bind
from portal.review.ruling import barred_teams

_MEANINGS = {
    Outcome.CORRECT: "The book states the claim, as the rubric asks.",
    Outcome.PARTIAL: "It states some of it, but not enough.",
    Outcome.MISSING: "It does not state the claim.",
    Outcome.CONTRADICTED: "It says the opposite, or a forbidden point.",
}


@for_reviewers
@require_http_methods(["GET", "HEAD", "POST"])
def label_cell(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, sample_id: int, position: int
) -> HttpResponse:
    sample = get_object_or_404(Sample, claim_set__benchmark=benchmark, pk=sample_id)
    if sample.is_withdrawn:
        messages.warning(request, f"Sample {sample_id} has been withdrawn, so it cannot be rated.")
        return redirect("labelling", benchmark.slug)
    cells = cells_to_rate(viewer, benchmark).filter(sample=sample)
    cell = get_object_or_404(cells, position=position)
    not_rated = cells.filter(is_labelled=False).exclude(pk=cell.pk)
    waiting = not_rated.exclude(figures.is_done_in_open_round())
    is_last = not waiting.exists()
    onward = _url(benchmark.slug, waiting.filter(position__gt=position).first() or waiting.first())

    if "remove" in request.POST:
        rating_withdrawals.withdraw_own_rating(cell, viewer)
        messages.success(request, "Your rating is removed.")
        return redirect(request.path)
    own = _own(viewer).filter(book=cell.book_id, claim=cell.claim_id).last()
    form = bind(LabelForm, request, initial={"note": own.note if own else ""})
    if form.is_valid():
        labelling.add_label(cell, viewer, **form.cleaned_data)
        if cell.is_labelled:
            messages.success(
                request, f"Your rating of cell {position} is now {form['value'].data}."
            )
        elif is_last:
            who = "Other people have rated the rest" if not_rated else "You have rated all"
            messages.success(request, f"{who} of sample {sample_id}.")
        return redirect(onward)

    books = list(sample.cells.values_list("book", flat=True))
    in_order = list(dict.fromkeys(books))
    previous = cells.filter(position__lt=position).last()
    context = {
        "benchmark": benchmark,
        "sampled": cell,
        "cell": {"claim": cell.claim},
        "spans": [],
        # Masked even once published: knowing the system could also bias a rating.
        "text": mask_for(cell.book.run.entry).apply(cell.book.text),
        "size": len(books),
        "book": {
            "number": in_order.index(cell.book_id) + 1,
            "of": len(in_order),
            "is_new": position == 1 or books[position - 2] != cell.book_id,
        },
        "own": own,
        "form": form,
        "longest_note": LONGEST_NOTE,
        "meanings": _MEANINGS,
        "onward_url": onward,
        "previous_url": _url(benchmark.slug, previous) if previous else "",
    }
    return render(request, "calibration/label.html", context, status=400 if form.errors else 200)


@for_reviewers
@require_safe
def own_ratings(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, sample_id: int
) -> HttpResponse:
    sample = get_object_or_404(Sample, claim_set__benchmark=benchmark, pk=sample_id)
    cells = cells_to_rate(viewer, benchmark).filter(sample=sample).select_related("claim")
    page = page_of(request, cells)
    labels = _own(viewer).filter(book__in={cell.book_id for cell in page})
    own = {(label.book_id, label.claim_id): label for label in labels}
    context = {
        "benchmark": benchmark,
        "tab": "labelling",
        "sample": sample,
        "page": page,
        "rows": [(cell, own.get((cell.book_id, cell.claim_id))) for cell in page],
    }
    return render(request, "calibration/own_ratings.html", context)


def cells_to_rate(viewer: Viewer, benchmark: Benchmark) -> QuerySet[Any]:
    """As with rulings, nobody rates their own team's books while someone else can."""
    barred = barred_teams(viewer, benchmark)
    return labelling.cells_for(viewer, benchmark).exclude(book__run__entry__team__in=barred)


def _own(viewer: Viewer) -> QuerySet[Label]:
    return Label.objects.counted().made_by(viewer.user).order_by("pk")


def _url(slug: str, cell: SampledCell | None) -> str:
    if cell is None:
        return reverse("labelling", args=[slug])
    return reverse("label_cell", args=[slug, cell.sample_id, cell.position])
