"""The fields of the submit page, and of the page that corrects a submission."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from django import forms
from django.forms import BoundField

from leaderboard.core.uploads.metadata import (
    CUSTOM,
    FROZEN_BRIEF,
    MAX_NAME_LENGTH,
    MAX_NOTES_LENGTH,
    NAME_FIELDS,
    RUN_FIELDS,
    Metadata,
)
from leaderboard.models import Team
from portal.accounts import teams
from portal.forms import EditForm
from portal.submissions.progress import MAX_REASON
from portal.submissions.upload.parse_results import ALL

_TEXT_FIELDS = (*NAME_FIELDS, "track", "notes")
_TRACK_LABEL = "What was the system given?"
_TRACKS = [(FROZEN_BRIEF, "The released brief, unchanged"), (CUSTOM, "A custom prompt")]
_RUN_HEADINGS = {
    "model_cost": "Model cost, $",
    "warehouse_cost": "Warehouse cost, $",
    "tokens": "Tokens",
    "seconds": "Time",
}


def _name(label: str, help_text: str = "", *, required: bool = False) -> forms.CharField:
    return forms.CharField(
        label=label, help_text=help_text, required=required, max_length=MAX_NAME_LENGTH
    )


class MetadataForm(forms.Form):
    system_name = _name("System name", required=True)
    version = _name("Version")
    model = _name("Model")
    effort = _name("Effort", "The reasoning setting, such as high.")
    environment_mode = _name("Environment", "Where the runs took place.")
    submitted_by = _name("Submitted by", "A handle or organisation.")
    contact = _name("Contact", "Never public.")
    track = forms.ChoiceField(
        label=_TRACK_LABEL,
        choices=_TRACKS,
        widget=forms.RadioSelect,
        help_text="You can attach your system’s own prompt files with either answer.",
        error_messages={"required": "Say whether you used the released brief or a custom prompt."},
    )
    notes = forms.CharField(
        required=False,
        max_length=MAX_NOTES_LENGTH,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="Anything unusual about the runs.",
    )

    def __init__(self, *args: Any, run_count: int, **options: Any):
        super().__init__(*args, **options)
        self.runs = range(1, run_count + 1)
        for key, parse in RUN_FIELDS.items():
            for run in self.runs:
                label = f"Run {run}: {_RUN_HEADINGS[key]}"
                self.fields[f"{key}_{run}"] = forms.CharField(
                    required=False,
                    validators=[partial(_validate_figure, parse)],
                    widget=forms.TextInput(attrs={"aria-label": label, "size": 9}),
                )

    @property
    def run_headings(self) -> list[str]:
        return list(_RUN_HEADINGS.values())

    @property
    def run_rows(self) -> list[list[BoundField]]:
        return [[self[f"{key}_{run}"] for key in RUN_FIELDS] for run in self.runs]

    @property
    def has_figures(self) -> bool:
        return any(field.value() for row in self.run_rows for field in row)

    def typed_metadata(self) -> dict[str, object]:
        """The fields that are valid, as metadata keys. A blank one clears the file's value."""
        self.is_valid()
        valid = self.cleaned_data
        return {key: valid[key] for key in _TEXT_FIELDS if key in valid} | {
            key: [valid.get(f"{key}_{run}", "") for run in self.runs] for key in RUN_FIELDS
        }


class SubmitForm(MetadataForm):
    keep_private = forms.BooleanField(
        label="Keep private",
        required=False,
        help_text="It is judged and uses your quota, but is not published until you ask.",
    )
    files_are = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(
        self,
        *args: Any,
        run_count: int,
        own_teams: Sequence[Team],
        registration: forms.Field | None = None,
        **options: Any,
    ):
        super().__init__(*args, run_count=run_count, **options)
        self.fields["team"] = team_field(own_teams)
        if registration:
            self.fields["registration"] = registration


class ResultsForm(SubmitForm):
    """For a task board. `entries` are the names of those in the files, if there are several."""

    entry = forms.CharField(label="Entry to submit", required=False)
    missing_as_fail = forms.BooleanField(label="Count missing results as failures", required=False)
    entry_by = forms.CharField(
        label="Columns that tell entries apart",
        required=False,
        max_length=MAX_NAME_LENGTH,
        help_text="With commas between them. Only needed if the entries were not read correctly.",
    )

    def __init__(self, *args: Any, entries: Sequence[str], **options: Any):
        super().__init__(*args, **options)
        del self.fields["track"]
        named = [(name, name) for name in entries]
        choices = [("", "Choose…"), *named, (ALL, "All of them, as runs of one entry")]
        self.fields["entry"].widget = forms.Select(choices=choices)
        self.fields[
            "keep_private"
        ].help_text = "It uses your quota, but is not published until you ask."


class CorrectionForm(MetadataForm, EditForm):
    # An upload through the API, or an import, need not declare its track.
    track = forms.ChoiceField(
        label=_TRACK_LABEL,
        choices=[*_TRACKS, ("", "Not declared")],
        widget=forms.RadioSelect,
        required=False,
    )
    reason = forms.CharField(required=False, max_length=MAX_REASON)

    def ask_for_reason(self, *, by_team: bool, is_public: bool) -> None:
        self["reason"].label = "Reason (optional)" if by_team else "Reason"
        self["reason"].help_text = "This is public." if is_public else "The team reads this."

    def edited_metadata(self) -> dict[str, object]:
        """The metadata keys that have an edited field."""
        edited = {name.rstrip("0123456789").removesuffix("_") for name in self.edited}
        return {key: value for key, value in self.typed_metadata().items() if key in edited}


def values_from(metadata: Metadata) -> dict[str, str]:
    """The fields that a metadata file fills in."""
    values = {key: getattr(metadata, key) for key in _TEXT_FIELDS}
    for key in RUN_FIELDS:
        for run, figure in enumerate(getattr(metadata, key), 1):
            values[f"{key}_{run}"] = "" if figure is None else str(figure).removesuffix(".0")
    return values


def team_field(own_teams: Sequence[Team]) -> forms.Field:
    if not own_teams:
        help_text = "You have no team yet, so this one is created. You can invite others later."
        return forms.CharField(
            label="Team name", max_length=teams.MAX_NAME_LENGTH, help_text=help_text
        )
    if len(own_teams) == 1:
        return forms.CharField(required=False, widget=forms.HiddenInput)
    choices = [("", "Choose…"), *((team.name, team.name) for team in own_teams)]
    return forms.ChoiceField(label="Team", choices=choices)


def _validate_figure(parse: Callable[[str], float | None], typed: str) -> None:
    try:
        parse(typed)
    except ValueError as error:
        raise forms.ValidationError(str(error)) from None
