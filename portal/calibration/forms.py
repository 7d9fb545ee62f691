from typing import Any, Self

from django import forms
from django.core.files.uploadedfile import UploadedFile

from judging.core.formats.labelfiles import MAX_RATER_LENGTH
from judging.core.formats.text import MEGABYTE, describe_size
from judging.core.verdicts import Outcome
from portal.forms import EditForm
from portal.typed_fields import WholeNumber

LONGEST_NOTE = 2000
_LARGEST_FILE = 10 * MEGABYTE


class SampleForm(forms.Form):
    size = WholeNumber(
        label="Cells",
        min_value=1,
        max_value=5000,
        help_text="With 250 cells, kappa is known to within about 0.1.",
    )
    seed = WholeNumber(
        min_value=0,
        max_value=2**31 - 1,
        help_text="The same seed draws the same cells from the same books.",
    )


class RoundForm(forms.Form):
    entries = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        error_messages={
            "required": "Choose at least one entry.",
            "invalid_choice": "%(value)s cannot be sampled now. It may have a round that is still "
            "being rated. Choose again.",
        },
    )
    margin = forms.FloatField(
        label="Margin, in points",
        min_value=0,
        max_value=25,
        initial=10,
        help_text="Half the width of each entry’s 95% interval. With 0, every cell is rated.",
    )

    def __init__(self, *args: Any, slugs: list[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field = self.fields["entries"]
        assert isinstance(field, forms.MultipleChoiceField)
        field.choices = [(slug, slug) for slug in slugs]


class ImportForm(forms.Form):
    file = forms.FileField(
        label="CSV file",
        help_text="Columns: entry, book, claim_id and human_verdict; optionally rater.",
    )
    rater = forms.CharField(
        required=False,
        max_length=MAX_RATER_LENGTH,
        help_text="Name each new rater, or their ratings replace earlier ones. Never public.",
    )
    # These two are shown only after an import has left something out.
    restore_withdrawn = forms.BooleanField(
        required=False, label="Count the withdrawn ratings again"
    )
    allow_copies = forms.BooleanField(
        required=False,
        label="They are different people, who rated without seeing each other’s work",
    )

    def offer(self, *names: str) -> Self:
        for name in {"restore_withdrawn", "allow_copies"} - {*names}:
            if not self.data.get(name):
                self.fields[name].widget = forms.HiddenInput()
        return self

    def clean_file(self) -> UploadedFile:
        file: UploadedFile = self.cleaned_data["file"]
        if (file.size or 0) > _LARGEST_FILE:
            raise forms.ValidationError(f"This file is over {describe_size(_LARGEST_FILE)}.")
        return file


class LabelForm(EditForm):
    value = forms.TypedChoiceField(choices=[(o.value, o.value) for o in Outcome], coerce=Outcome)
    note = forms.CharField(required=False, max_length=LONGEST_NOTE)
