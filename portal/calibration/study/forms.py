from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from judging.core.formats.text import describe_size
from judging.models.judges import JudgeQuerySet
from leaderboard.core.judge_study.votes_file import LARGEST_FILE
from leaderboard.judge_study.importing import File
from portal.hosting.forms.fields import Files
from portal.hosting.judges.choosing import JudgeChoices


class RunForm(forms.Form):
    judges = JudgeChoices(
        queryset=None,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one judge."},
    )
    # How many cells the estimate on the page was for.
    estimated_cells = forms.IntegerField(required=False, min_value=0, widget=forms.HiddenInput)

    def __init__(self, *args: Any, judges: JudgeQuerySet, **options: Any) -> None:
        super().__init__(*args, **options)
        field = self.fields["judges"]
        assert isinstance(field, JudgeChoices)
        field.queryset = judges.with_trial_result().order_by("name")


class VotesForm(forms.Form):
    votes = forms.FileField(
        label="Votes",
        required=False,
        help_text="CSV or Excel. Columns: entry, book, claim_id, and one for each "
        "configuration, with votes such as correct|partial|correct. A human_verdict is imported "
        "as the rating of a cell that has none.",
    )
    costs = forms.FileField(
        label="Costs (optional)",
        required=False,
        help_text="Columns: configuration, and mean_cost_per_call_usd or both cost_usd and calls.",
    )
    replies = Files(
        label="Replies (optional)",
        required=False,
        help_text="One or more .jsonl files with a line for each call, as in NovaMart's "
        "validation/outputs. They add each vote's passages and reasoning.",
    )

    def clean_votes(self) -> File | None:
        return _read(self.cleaned_data["votes"])

    def clean_costs(self) -> File | None:
        return _read(self.cleaned_data["costs"])

    def clean_replies(self) -> list[File | None]:
        return [_read(file) for file in self.cleaned_data["replies"] if file]

    def clean(self) -> None:
        if not (self.errors or any(self.cleaned_data.values())):
            raise forms.ValidationError("Choose a file of votes, costs or replies.")


def _read(file: UploadedFile | None) -> File | None:
    if file is None:
        return None
    if (file.size or 0) > LARGEST_FILE:
        raise forms.ValidationError(f"This file is over {describe_size(LARGEST_FILE)}. Split it.")
    return file.read(), file.name or ""
