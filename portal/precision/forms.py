from typing import Any

from django import forms

from judging.core.formats.text import describe_size
from judging.core.source_packs.pack_file import MAX_PACK_BYTES
from judging.models import Benchmark, Judge
from judging.models.statements import SourcePack, Truth
from leaderboard.access import Viewer
from leaderboard.precision.checking import MOST_PER_BOOK
from portal.hosting.judges.choosing import JudgeChoice
from portal.review.forms import LONGEST_REASON
from portal.typed_fields import WholeNumber

_LONGEST_QUOTE = 3000
_MAKE_IT = "Make one with `claimboard pack_sources FOLDER`."


class PackForm(forms.Form):
    file = forms.FileField(
        label="Packed sources",
        help_text=f"Up to {describe_size(MAX_PACK_BYTES)} of text. They start private.",
        error_messages={
            "required": f"Choose a source pack. {_MAKE_IT}",
            "empty": f"This file is empty, so it is not a source pack. {_MAKE_IT}",
        },
    )


class SetupForm(forms.Form):
    pack: "forms.ModelChoiceField[SourcePack]" = forms.ModelChoiceField(
        None, required=False, label="Sources", empty_label="Only the claims and their evidence"
    )
    judge = JudgeChoice(None, required=False, label="Checked by", empty_label="Reviewers only")
    per_book = WholeNumber(
        label="Statements from each book",
        min_value=1,
        max_value=MOST_PER_BOOK,
        help_text="More give a narrower interval. Raising it later keeps the answers so far.",
    )

    def __init__(self, *args: Any, benchmark: Benchmark, viewer: Viewer, **options: Any) -> None:
        super().__init__(*args, **options)
        pack, judge = self.fields["pack"], self.fields["judge"]
        assert isinstance(pack, forms.ModelChoiceField)
        assert isinstance(judge, forms.ModelChoiceField)
        pack.queryset = benchmark.source_packs.stored().order_by("-pk")
        pack.label_from_instance = lambda each: f"{each} ({each.digest[:12]})"  # type: ignore[method-assign,assignment]
        judge.queryset = viewer.judges_for(benchmark).exclude(kind=Judge.Kind.OFFLINE)


class LabelForm(forms.Form):
    value = forms.ChoiceField(choices=[*Truth.choices, ("remove", "remove")], label="Answer")
    quote = forms.CharField(required=False, max_length=_LONGEST_QUOTE)
    reason = forms.CharField(required=False, max_length=LONGEST_REASON)

    def clean_value(self) -> str:
        value: str = self.cleaned_data["value"]
        return "" if value == "remove" else value


class RulingForm(LabelForm):
    rulings_seen = forms.IntegerField(min_value=0)
    appeal_seen = forms.BooleanField(required=False)
    appeal_version = forms.IntegerField(required=False)
    shares_reason = forms.BooleanField(required=False)
