"""Deciding whether another model may vote for one of the benchmark's judges."""

import re

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from judging import answering_models
from judging.models import AnsweringModel, Benchmark
from leaderboard.access import Viewer
from portal.decorators import for_maintainers
from portal.forms import showing_refusals


class NoteForm(forms.Form):
    reason = forms.CharField(
        label="Public note",
        help_text="Say why scores from this model still compare. It appears on the judge’s page "
        "and in exports.",
        max_length=answering_models.LONGEST_NOTE,
        widget=forms.Textarea(attrs={"rows": 3}),
    )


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
        form = refused[model] = NoteForm(request.POST, auto_id=f"%s_{model.pk}")
        if form.is_valid():
            with showing_refusals(form):
                answering_models.accept(model, form.cleaned_data["reason"], actor=viewer.user)
                messages.success(request, f"Saved. Replies from {model.name} count as votes.")
                return redirect("new_models", benchmark.slug)
    rows = [
        (
            each,
            answering_models.first_model(each.judge),
            refused.get(each) or NoteForm(initial={"reason": each.note}, auto_id=f"%s_{each.pk}"),
        )
        for each in found.order_by("-pk")
    ]
    context = {"benchmark": benchmark, "tab": "dashboard", "rows": rows}
    return render(request, "review/new_models.html", context, status=400 if refused else 200)
