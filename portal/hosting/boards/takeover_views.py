"""The maintainers' pages for continuing an imported board."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from judging.core.errors import InputError
from judging.costs import spend
from judging.models import Benchmark, Job, Judge
from leaderboard.access import Viewer
from leaderboard.boards import official_board
from leaderboard.checks import run as checks
from leaderboard.models import Takeover
from leaderboard.takeover import sample, steps
from portal.decorators import for_maintainers
from portal.forms import bind, showing_refusals
from portal.hosting.boards.views import left_behind_context, posted_reason, render_page
from portal.hosting.judges.choosing import JudgeChoice
from portal.submissions.progress import MAX_REASON
from portal.typed_fields import WholeNumber


class ChoiceForm(forms.Form):
    imported = forms.ChoiceField(label="Imported judge")
    judge = JudgeChoice(
        Judge.objects.none(), to_field_name="name", empty_label=None, label="Judge that takes over"
    )
    sample = WholeNumber(
        label="Cells in the sample",
        initial=sample.DEFAULT_CELLS,
        min_value=1,
        max_value=sample.MOST_CELLS,
    )

    def __init__(self, *args: Any, benchmark: Benchmark, viewer: Viewer) -> None:
        super().__init__(*args)
        fields: dict[str, Any] = self.fields
        fields["imported"].choices = [(j.name, j.name) for j in steps.imported_judges(benchmark)]
        paid = viewer.judges_for(benchmark).filter(kind=Judge.Kind.LLM)
        fields["judge"].queryset = paid.order_by("-pk")


class OverrideForm(forms.Form):
    reason = forms.CharField(
        label="Reason for going on",
        help_text="The judge’s public page shows it, beside what differs.",
        max_length=MAX_REASON,
    )


@for_maintainers
def propose(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    """Show the check and the estimate. A POST to the same URL approves the sample."""
    choice = ChoiceForm(request.GET or None, benchmark=benchmark, viewer=viewer)
    plan = None
    if choice.is_valid():
        with showing_refusals(choice):
            given = choice.cleaned_data
            plan = steps.plan(benchmark, given["judge"], given["imported"], given["sample"])
    if plan is None:
        return render_page(request, "propose_takeover", benchmark, choice=choice)
    form = bind(OverrideForm if plan.comparison.differences else forms.Form, request)
    if form.is_valid():
        with showing_refusals(form):
            proposed = steps.propose(plan, viewer, form.cleaned_data.get("reason", ""))
            return redirect("takeover", benchmark.slug, proposed.pk)
    return render_page(
        request,
        "propose_takeover",
        benchmark,
        choice=choice,
        form=form,
        plan=plan,
        estimate=plan.estimate,
        spending=spend.this_month(benchmark),
        warning=checks.prompt_warning(plan.judge.prompt, benchmark),
    )


@for_maintainers
def takeover(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, takeover_id: int
) -> HttpResponse:
    found = get_object_or_404(benchmark.takeovers, pk=takeover_id)
    if request.method == "POST":
        messages.success(request, _decide(request, found, viewer))
        return redirect("manage_boards", benchmark.slug)
    result = sample.result_of(found)
    size = result.cells or sample.DEFAULT_CELLS
    again = urlencode({"imported": found.imported.name, "judge": found.judge.name, "sample": size})
    context: dict[str, object] = {
        "takeover": found,
        "result": result,
        "again": f"{reverse('propose_takeover', args=[benchmark.slug])}?{again}",
    }
    if found.accepted_at is None:
        board = steps.board_of(found)
        entries, estimate = steps.catch_up(board, found.judge)
        context |= left_behind_context(board) | {
            "obstacle": steps.obstacle(found),
            "is_running": result.pending and found.job and found.job.state == Job.State.RUNNING,
            "official": official_board(benchmark),
            "entries": entries,
            "estimate": estimate,
        }
    return render_page(request, "takeover", benchmark, **context)


def _decide(request: HttpRequest, takeover: Takeover, viewer: Viewer) -> str:
    match request.POST.get("step"):
        case "accept":
            steps.accept(takeover, viewer)
            return f"{takeover.judge.name} now continues the board of {takeover.imported.name}."
        case "cancel":
            steps.cancel(takeover, viewer)
            return "The takeover is cancelled. The board has not changed."
        case "end":
            steps.end(takeover, viewer, posted_reason(request))
            return f"{takeover.judge.name} no longer judges for {takeover.imported.name}."
        case "reword":
            steps.reword(takeover, viewer, request.POST.get("which", ""), posted_reason(request))
            return "The reason is saved."
    raise InputError("Choose to accept, cancel or end the takeover, or to reword a reason.")
