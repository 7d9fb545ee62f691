"""Deciding whether another model may vote for one of the benchmark's judges."""

import re
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from judging import answering_models
from judging.core.errors import Conflict
from judging.models import AnsweringModel, Benchmark
from leaderboard.access import Viewer
from portal.decorators import for_maintainers
from portal.forms import EditForm, showing_refusals


class NoteForm(EditForm):
    reason = forms.CharField(
        label="Public note",
        help_text="Say why scores from this model still compare. It appears on the judge’s page "
        "and in exports.",
        max_length=answering_models.LONGEST_NOTE,
        widget=forms.Textarea(attrs={"rows": 3}),
    )

    def __init__(self, *args: Any, model: AnsweringModel) -> None:
        super().__init__(*args)
        self.initial, self.auto_id = {"reason": model.note}, f"%s_{model.pk}"


@for_maintainers
def new_models(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    found = AnsweringModel.objects.filter(benchmark=benchmark).select_related("judge")
    refused = {}
    if request.method == "POST":
        typed = request.POST.get("model", "")
        model = get_object_or_404(found, pk=typed if re.fullmatch("[0-9]{1,18}", typed) else 0)
        if "stop" in request.POST:
            answering_models.stop_accepting(model, actor=viewer.user)
            messages.success(request, f"The next reply from {model.name} will pause judging.")
            return redirect("new_models", benchmark.slug)
        form = refused[model] = NoteForm(request.POST, model=model)
        if form.is_valid():
            with showing_refusals(form):
                if "note_only" in request.POST and not model.counts:
                    raise Conflict(f"Someone stopped accepting {model.name}, so nothing was saved.")
                answering_models.accept(model, form.cleaned_data["reason"], actor=viewer.user)
                messages.success(request, f"Saved. Replies from {model.name} count as votes.")
                return redirect("new_models", benchmark.slug)
    rows = [
        (
            each,
            answering_models.first_model(each.judge),
            refused.get(each) or NoteForm(model=each),
        )
        for each in found.order_by("-pk")
    ]
    context = {"benchmark": benchmark, "tab": "dashboard", "rows": rows}
    return render(request, "review/new_models.html", context, status=400 if refused else 200)
