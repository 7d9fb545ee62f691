"""The maintainer's page: sources, who checks, the estimate, and how the checking is going."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from judging.core.errors import Conflict, InputError
from judging.core.humanize import counted
from judging.core.source_packs.pack_file import read_pack
from judging.costs import estimates
from judging.models import Benchmark
from judging.models.statements import FINAL_TRUTH, PrecisionSetup, Truth
from judging.statements import drawn, sources
from leaderboard.access import Viewer
from leaderboard.core.precision.summary import FEWEST_CHECKED
from leaderboard.display.name_mask import mask_for
from leaderboard.display.responses import page_of
from leaderboard.labelling import readable_books
from leaderboard.precision import checking
from portal.decorators import for_maintainers
from portal.forms import showing_refusals
from portal.precision import agreement, order
from portal.precision.forms import PackForm, SetupForm
from portal.review.dashboard_items import unfinished_jobs
from portal.review.views.jobs import describe_jobs

_MOST_LISTED = 50


@for_maintainers
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    if not benchmark.has_books:
        raise Conflict("A task board has no books, so it has no precision.")
    setup = PrecisionSetup.current(benchmark)
    action = request.POST.get("action", "")
    here = reverse("manage_precision", args=[benchmark.slug])
    upload = PackForm(request.POST, request.FILES) if action == "upload" else PackForm()
    posted = request.POST if action in ("estimate", "turn_on") else None
    form = SetupForm(posted, benchmark=benchmark, viewer=viewer, initial=_usual(request, benchmark))
    plan = None
    if upload.is_valid():
        with showing_refusals(upload):
            file = upload.cleaned_data["file"]
            pack = sources.store_pack(benchmark, file, file.name, actor=viewer.user)
            messages.success(request, f"{pack} is stored. To use it, see the estimate and confirm.")
            return redirect(f"{here}?pack={pack.pk}")
    elif form.is_valid():
        with showing_refusals(form):
            if action == "turn_on":
                checking.turn_on(benchmark, actor=viewer.user, **form.cleaned_data)
                messages.success(request, "Precision is on.")
                return redirect(here)
            plan = _plan(benchmark, setup, form.cleaned_data)
    elif request.method == "POST" and not (upload.is_bound or form.is_bound):
        messages.success(request, _act(action, request, viewer, benchmark, setup))
        return redirect(here)
    context = {
        "benchmark": benchmark,
        "tab": "manage_boards",
        "maintains": True,
        "setup": setup,
        "packs": benchmark.source_packs.stored().order_by("-pk"),
        "upload": upload,
        "form": form,
        "plan": plan,
        **(_progress(setup, viewer) if setup else {}),
    }
    status = 400 if upload.errors or form.errors else 200
    return render(request, "precision/manage.html", context, status=status)


def _usual(request: HttpRequest, benchmark: Benchmark) -> dict[str, Any]:
    """The settings in use, or else the last ones, with the pack that was just uploaded."""
    last = benchmark.precision_setups.filter(is_scratch=False).order_by("is_current", "pk").last()
    newest = benchmark.source_packs.stored().order_by("pk").last()
    return {
        "pack": request.GET.get("pack") or (last.pack if last and last.is_current else newest),
        "judge": last and last.judge,
        "per_book": last.per_book if last else checking.DEFAULT_PER_BOOK,
    }


def _plan(
    benchmark: Benchmark, setup: PrecisionSetup | None, chosen: dict[str, Any]
) -> dict[str, Any]:
    books, judge = readable_books(benchmark).count(), chosen["judge"]
    for_each_entry = benchmark.run_count * chosen["per_book"]
    is_same = (
        setup
        and (setup.pack, setup.judge) == (chosen["pack"], chosen["judge"])
        and setup.per_book <= chosen["per_book"]
    )
    return chosen | {
        "estimate": checking.estimate(benchmark, **chosen),
        "books": books,
        "fewest": FEWEST_CHECKED,
        "next_estimate": judge and estimates.for_statements(judge, for_each_entry),
        "statements": books * chosen["per_book"],
        "for_each_entry": for_each_entry,
        "starts_again": setup and not is_same,
    }


def _act(
    action: str,
    request: HttpRequest,
    viewer: Viewer,
    benchmark: Benchmark,
    setup: PrecisionSetup | None,
) -> str:
    """Do what a button asks, and say what happened."""
    if action == "remove":
        for pack in benchmark.source_packs.stored():
            if str(pack.pk) == request.POST.get("pack"):
                sources.remove_pack(pack, actor=viewer.user)
                return f"{pack} is removed."
        raise Conflict("These sources are already removed.")
    # An old page must not publish other sources than those that it showed.
    if setup is None or str(setup.pk) != request.POST.get("setup"):
        raise Conflict("Precision has just been turned off or set up again. Reload the page.")
    match action:
        case "turn_off":
            checking.turn_off(benchmark, actor=viewer.user)
            return "Precision is off. Turning it on with the same settings brings the answers back."
        case "retry":
            count = checking.retry(setup, actor=viewer.user)
            return f"The judge will try {counted(count, 'statement')} again."
        case "public" if not request.POST.get("understood"):
            raise InputError("To make the sources public, tick the box.")
        case "public" | "private":
            checking.set_public(setup, action == "public", actor=viewer.user)
            return f"The sources are now {action}."
    raise InputError("Use one of the buttons on the page.")


def _progress(setup: PrecisionSetup, viewer: Viewer) -> dict[str, Any]:
    benchmark, statements = setup.benchmark, order.drawn(setup)
    counts = Counter(statements.values_list(FINAL_TRUTH, flat=True))
    by_a_model = statements.filter(is_model_labelled=True, ruled_value="")
    failed = checking.failed(setup)
    example = failed.first()
    jobs = unfinished_jobs(benchmark).filter(pk__in=setup.statements.values("job"))
    comparison = agreement.compare(setup)
    return {
        "total": counts.total(),
        "done": counts.total() - counts[""],
        "model_labelled": not setup.judge_id and by_a_model.count(),
        "counts": [(truth.label, counts[truth.value]) for truth in Truth],
        "failed": failed.count(),
        "retry_estimate": setup.judge and estimates.for_statements(setup.judge, failed.count()),
        "obstacle": setup.judge and drawn.obstacle(setup),
        # A provider's error may quote the book.
        "failure": example and mask_for(example.book.run.entry).apply(example.last_error),
        "jobs": describe_jobs(jobs.prefetch_related("judge", "claim_set"), benchmark, viewer),
        "comparison": comparison,
        "differing": comparison.differing[:_MOST_LISTED] if comparison else [],
    }


@for_maintainers
@require_safe
def contents(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, pack_id: int
) -> HttpResponse:
    pack = get_object_or_404(benchmark.source_packs.stored(), pk=pack_id)
    typed = request.GET.get("q", "").strip()
    with sources.fetched(pack) as file:
        found = [
            (source.name, len(source.text.encode()))
            for source in read_pack(file, pack.name)
            if typed.casefold() in source.name.casefold()
        ]
    context = {
        "benchmark": benchmark,
        "tab": "manage_boards",
        "pack": pack,
        "typed": typed,
        "page": page_of(request, found, 200),
    }
    return render(request, "precision/pack.html", context)
