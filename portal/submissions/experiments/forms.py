from typing import Any

import yaml
from django import forms

from judging.core.errors import InputError
from judging.core.formats.yamlfile import load_yaml
from leaderboard.core.uploads.metadata import MAX_NAME_LENGTH
from leaderboard.core.uploads.pages import PAGES, RUNS
from leaderboard.models import Entry, Team
from portal.forms import EditForm
from portal.submissions.experiments import private_metadata
from portal.submissions.forms import CorrectionForm, team_field


def _tags_field() -> forms.CharField:
    return forms.CharField(required=False, help_text="With commas between them.")


class UploadForm(forms.Form):
    """A blank field keeps the value in metadata.yaml."""

    files_are = forms.ChoiceField(
        label="Several files are",
        required=False,
        choices=[("", "as their names say"), (RUNS, "separate runs"), (PAGES, "pages of one book")],
    )
    system_name = forms.CharField(
        required=False, max_length=MAX_NAME_LENGTH, help_text="Needed unless metadata.yaml has it."
    )
    version = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    model = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    tags = _tags_field()
    git_commit = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)

    def __init__(self, *args: Any, own_teams: list[Team], **options: Any):
        super().__init__(*args, **options)
        self.fields["team"] = team_field(own_teams)


class PrivateMetadataForm(EditForm):
    tags = _tags_field()
    private_metadata = forms.CharField(
        required=False,
        widget=forms.Textarea(attrs={"rows": 6}),
        help_text="Lines of key: value, as in metadata.yaml, such as git_commit: 4f2a9c1.",
    )

    def changes(self) -> dict[str, Any]:
        changes = {key: value for key, value in self.edited.items() if key in private_metadata.KEYS}
        if text := changes.get("private_metadata"):
            try:
                changes["private_metadata"] = load_yaml(
                    text.encode(), "Private metadata", limit=private_metadata.MAX_BYTES
                )
            except InputError as error:
                raise InputError(str(error), place="private_metadata") from None
        return changes


class ExperimentForm(PrivateMetadataForm, CorrectionForm):
    def changes(self) -> dict[str, Any]:
        return super().changes() | self.edited_metadata()


def private_values(entry: Entry) -> dict[str, str]:
    """The initial values of `PrivateMetadataForm`."""
    tags, others = private_metadata.described(entry).values()
    text = yaml.safe_dump(others, sort_keys=False, allow_unicode=True) if others else ""
    return {"tags": ", ".join(tags), "private_metadata": text.strip()}
