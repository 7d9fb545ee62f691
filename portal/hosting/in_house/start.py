"""The page that makes an in-house benchmark from a name and a sheet of facts."""

from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import get_random_string
from django.utils.text import slugify

from judging.core.errors import InputError
from judging.core.humanize import counted
from judging.models import Benchmark, FormerSlug, Judge
from leaderboard.access import Viewer
from portal.forms import bind, showing_refusals
from portal.hosting import benchmark_settings, claim_edits
from portal.hosting.claim_sheets import posted_sheet
from portal.hosting.claim_uploads import ClaimUpload
from portal.hosting.forms.fields import Text
from portal.hosting.in_house import auto_release, preset
from portal.hosting.judges.choosing import JudgeChoice


class StartForm(forms.Form):
    name = forms.CharField(
        label="Name of this comparison",
        max_length=200,
        widget=forms.TextInput({"autofocus": True}),
        help_text="It heads the report. You can change it later.",
    )
    claim_files = forms.FileField(
        label="Your facts",
        required=False,
        allow_empty_file=True,
        help_text="An Excel or CSV sheet with one fact in each row. Add a column such as Area, "
        "and the report says where each vendor is strong.",
    )
    pasted = Text(label="Or paste them, one on each line", required=False, max_length=1_000_000)
    first_judge = JudgeChoice(
        label="Judge",
        queryset=Judge.objects.none(),
        required=False,
        empty_label="The offline judge: free, but it can credit a wrong number",
        help_text="A language model understands other wording, and costs money. "
        "You approve an estimate first.",
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        judges = Judge.objects.runnable().filter(kind=Judge.Kind.LLM).order_by("name")
        cast(JudgeChoice, self.fields["first_judge"]).queryset = judges
        if not judges:
            del self.fields["first_judge"]


@login_required
def start(request: HttpRequest) -> HttpResponse:
    viewer = Viewer(request.user)
    viewer.require_site_maintainer()
    form, sheet = bind(StartForm, request), None
    if form.is_valid():
        with showing_refusals(form):
            sheet = posted_sheet(request)
            if sheet is None:
                cause = "Choose an Excel (.xlsx) or CSV file, or paste the facts below."
                raise InputError(cause, place="claim_files")
            if sheet.is_accepted:
                name, judge = form.cleaned_data["name"], form.cleaned_data.get("first_judge")
                benchmark = create(viewer, name, sheet.upload, judge)
                messages.success(request, f"Saved {counted(len(sheet.reading.claims), 'fact')}.")
                return redirect("documents", benchmark.slug)
    status = 400 if form.errors or (sheet and sheet.problems) else 200
    context = {"form": form, "sheet": sheet}
    return render(request, "hosting/in_house/start.html", context, status=status)


@transaction.atomic
def create(by: Viewer, name: str, facts: ClaimUpload, judge: Judge | None = None) -> Benchmark:
    """A benchmark with the preset and these claims, ready for documents."""
    slug = slugify(name)[:70].strip("-")
    # The page has no field for the URL name, so it must never be the reason for a refusal.
    if not slug or Benchmark.objects.named(slug) or FormerSlug.objects.filter(slug=slug):
        slug = f"{slug or 'comparison'}-{get_random_string(6).lower()}"
    benchmark = benchmark_settings.create_benchmark(
        by, name, slug=slug, first_judge=judge, **preset.PRESET
    )
    claim_edits.take_upload(benchmark, by, facts, retire_others=False)
    auto_release.release_if_ready(benchmark, by)
    return benchmark
