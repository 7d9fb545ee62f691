"""The pages where a reviewer checks statements. They show no names and nobody else's answer."""

import re

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from judging.models import Benchmark
from judging.models.statements import PrecisionSetup
from leaderboard.access import Viewer
from leaderboard.display.name_mask import mask_for
from leaderboard.display.responses import page_of
from portal.decorators import for_reviewers
from portal.forms import bind, showing_refusals
from portal.precision import agreement, answers, order
from portal.precision.forms import LabelForm
from portal.precision.views.reading import beside_sources


@for_reviewers
@require_safe
def overview(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    context: dict[str, object] = {"benchmark": benchmark, "tab": "labelling"}
    if setup := PrecisionSetup.current(benchmark):
        statements = order.open_to(viewer, setup)
        own = answers.own_labels(viewer).filter(statement__in=statements)
        context |= {
            "setup": setup,
            "total": statements.count(),
            "unchecked": order.unchecked(viewer, setup).count(),
            "page": page_of(request, own.order_by("-pk")),
            "comparison": agreement.compare(setup),
        }
    return render(request, "precision/checks.html", context)


@for_reviewers
@require_safe
def next_statement(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    setup = PrecisionSetup.current(benchmark)
    if setup is None:
        return redirect("statement_checks", benchmark.slug)
    after = setup.statements.filter(pk=_after(request)).first()
    if found := order.take_next(viewer, setup, after):
        url = reverse("check_statement", args=[benchmark.slug, found])
        return redirect(f"{url}?after={after.pk}" if after else url)
    if order.unchecked(viewer, setup).exists():
        messages.info(request, "The rest were skipped, or another reviewer has them open.")
    else:
        messages.success(request, "Every statement that you can check has been checked.")
    return redirect("statement_checks", benchmark.slug)


@for_reviewers
@require_http_methods(["GET", "HEAD", "POST"])
def check(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, statement_id: int
) -> HttpResponse:
    setup = PrecisionSetup.current(benchmark)
    if not (setup and (statement := order.open_to(viewer, setup).filter(pk=statement_id).first())):
        raise Http404(
            "You cannot check this statement. Its book may be your own team's or withdrawn, "
            "or precision has been turned off or set up again."
        )
    own = answers.own_labels(viewer).filter(statement=statement).first()
    said = own and {"quote": own.quotes[0]["quote"] if own.quotes else "", "reason": own.reason}
    form = bind(LabelForm, request, initial=said)
    onward = f"{reverse('check_statements', args=[benchmark.slug])}?after={statement.pk}"
    if form.is_valid():
        with showing_refusals(form):
            answers.label(statement, viewer, **form.cleaned_data)
            if not form.cleaned_data["value"]:
                messages.success(request, "Your answer is removed.")
                return redirect(request.path)
            if own:
                messages.success(request, f"Your answer on statement {statement.pk} is changed.")
            return redirect(onward)
    # Masked even once published: knowing the system could bias an answer.
    context = beside_sources(request, statement, mask_for(statement.book.run.entry)) | {
        "form": form,
        "own": own,
        "unchecked": order.unchecked(viewer, setup).count(),
        "onward_url": onward,
        "previous_id": _after(request),
    }
    return render(request, "precision/check.html", context, status=400 if form.errors else 200)


def _after(request: HttpRequest) -> int:
    """The statement that the reviewer comes from, or 0."""
    typed = request.GET.get("after", "")
    return int(typed) if re.fullmatch("[0-9]{1,18}", typed) else 0
