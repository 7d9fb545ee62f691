from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest

from judging.core.errors import InputError
from judging.core.verdicts import Outcome
from judging.models.base import OUTCOME_CHOICES
from portal.review import appeals
from portal.review.queue import Filters

LONGEST_REASON = 2000
# Each appears on its button, and is the ruling's reason unless the reviewer types another.
STOCK_REASONS = {
    Outcome.CORRECT: "The book states the claim.",
    Outcome.PARTIAL: "The book states only part of the claim.",
    Outcome.MISSING: "The book does not state the claim.",
    Outcome.CONTRADICTED: "The book contradicts the claim.",
}


def filters_of(request: HttpRequest) -> Filters:
    typed = {name: request.GET.get(name, "").strip() for name in asdict(Filters())}
    return Filters(closed=bool(typed.pop("closed")), **typed)


def query_of(filters: Filters, **more: object) -> str:
    """The query string that keeps the filters from one page to the next."""
    given = {name: value for name, value in (asdict(filters) | more).items() if value}
    return f"?{urlencode(given)}" if given else ""


def typed_reason(request: HttpRequest, name: str = "reason") -> str:
    text = request.POST.get(name, "").replace("\r\n", "\n").strip()
    if len(text) > LONGEST_REASON:
        cause = f"This has {len(text):,} characters. Shorten it to {LONGEST_REASON:,}."
        raise InputError(cause, place=name)
    return text


class RulingForm(forms.Form):
    value = forms.TypedChoiceField(choices=OUTCOME_CHOICES, coerce=Outcome, label="Verdict")
    reason = forms.CharField(max_length=LONGEST_REASON, required=False, label="Reason")
    rulings_seen = forms.IntegerField(min_value=0)
    appeal_seen = forms.BooleanField(required=False)
    appeal_version = forms.IntegerField(required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "value" in data and data.get("reason") == "":
            if data.get("appeal_seen"):
                self.add_error("reason", "An appeal needs an answer in your own words.")
            elif data.get("rulings_seen"):
                self.add_error("reason", "Say in your own words why you are ruling again.")
            else:
                data["reason"] = STOCK_REASONS[data["value"]]
        return data


class StatementAppealForm(forms.Form):
    argument = forms.CharField(
        label="Why it is not false",
        max_length=appeals.LONGEST_ARGUMENT,
        widget=forms.Textarea({"rows": 5}),
        help_text="Name the file, table or commit that shows it. Review is blind, so do not say "
        "who you are.",
    )
    corrects = forms.IntegerField(
        required=False, min_value=1, max_value=2**30, widget=forms.HiddenInput
    )


class AppealForm(forms.Form):
    passage = forms.CharField(
        max_length=appeals.LONGEST_PASSAGE,
        widget=forms.Textarea({"rows": 3}),
        help_text="Copy the passage of the book that states the claim.",
    )
    argument = forms.CharField(
        label="Why it meets the rubric",
        max_length=appeals.LONGEST_ARGUMENT,
        widget=forms.Textarea({"rows": 3}),
        help_text="Review is blind, so do not say who you are. Declared names are masked.",
    )
    corrects = forms.IntegerField(
        required=False, min_value=1, max_value=2**30, widget=forms.HiddenInput
    )
