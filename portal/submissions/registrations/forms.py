"""What a team registers. The page and the API check it with the same form."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django import forms

from judging.core.formats.text import tidied
from judging.models import Benchmark
from leaderboard.core.export_format.registrations import MAX_STATEMENT_LENGTH, TEXTS
from leaderboard.core.uploads.metadata import MAX_NAME_LENGTH
from leaderboard.models import Entry, Registration

NONE = "none"


class _Statement(forms.CharField):
    def __init__(self, label: str, help_text: str) -> None:
        widget = forms.Textarea({"rows": 3})
        super().__init__(
            label=label, help_text=help_text, max_length=MAX_STATEMENT_LENGTH, widget=widget
        )

    def to_python(self, value: Any) -> str:
        return tidied(str(super().to_python(value))).strip()


class _Percentage(forms.DecimalField):
    """With one decimal, as the board shows its figures."""

    widget = forms.TextInput({"inputmode": "decimal"})

    def to_python(self, value: Any) -> Decimal | None:  # type: ignore[override]
        typed = "" if value is None else str(value).strip()
        number = super().to_python(typed.removesuffix("%").strip())
        if number is None or not number.is_finite():
            return number
        if 0 < number < 1 and not typed.endswith("%"):
            raise forms.ValidationError(
                f"This is a percentage. Write {(number * 100).normalize():f}, or {typed}% if you "
                "mean less than one percent."
            )
        if not 0 <= number < 100 or number != round(number, 1):
            raise forms.ValidationError("Write a percentage below 100, with at most one decimal.")
        return abs(number)


def measure_of(benchmark: Benchmark) -> str:
    """The one that ranks the board now. A registration keeps it."""
    by_score = benchmark.ranked_by == Benchmark.RankedBy.MEAN_SCORE or not benchmark.has_pass_mark
    return "mean_score" if by_score and not benchmark.has_books else "mean_recall"


class RegistrationForm(forms.Form):
    system_name = forms.CharField(max_length=MAX_NAME_LENGTH)
    expectation = _Statement("What do you expect?", "For example, what your change should improve.")
    falsifier = _Statement("What would prove you wrong?", "For example, a score or a missed claim.")
    above = _Percentage(required=False, help_text="A percentage, such as 60. The site checks it.")
    better_than = forms.CharField(
        label="Better than (optional)",
        required=False,
        help_text="An entry on the board. The site will compare yours with it.",
    )

    def __init__(self, *args: Any, benchmark: Benchmark, team: forms.Field) -> None:
        super().__init__(*args)
        self.fields = {"team": team, **self.fields}
        self.rivals = benchmark.entries.filter(state=Entry.State.PUBLISHED)
        measure = Registration(benchmark=benchmark, measure=measure_of(benchmark)).measure_name
        self.fields["above"].label = f"{measure.capitalize()} above (optional)"

    def offer(self, rivals: Sequence[tuple[str, str]]) -> None:
        choice = forms.Select(choices=[("", "No comparison"), *rivals])
        # If the chosen entry has left the board, the person must be able to clear the choice.
        is_shown = rivals or self["better_than"].value()
        self.fields["better_than"].widget = choice if is_shown else forms.HiddenInput()

    def copy(self, earlier: Registration) -> None:
        self.initial = {key: getattr(earlier, key) for key in (*TEXTS, "better_than")}
        self.initial["above"] = "" if earlier.above is None else f"{earlier.above:g}%"
        self.initial["team"] = earlier.team.name if earlier.team else ""

    def clean_system_name(self) -> str:
        if name := " ".join(tidied(self.cleaned_data["system_name"]).split()):
            return name
        raise forms.ValidationError("The system needs a name.")

    def clean_better_than(self) -> str:
        slug = tidied(self.cleaned_data["better_than"])
        if slug and not self.rivals.filter(slug=slug).exists():
            raise forms.ValidationError(f"No published entry here has the slug “{slug[:200]}”.")
        return slug


def choice_field(benchmark: Benchmark, own: Sequence[Registration], chosen: str) -> forms.Field:
    """For the submit page. One that has just expired stays chosen, so that the page can say so."""
    choices = {
        str(each.pk): f"{each.system_name[:60]}, registered {each.created_at:%Y-%m-%d %H:%M} UTC"
        for each in own
    }
    if chosen not in ("", NONE):
        choices.setdefault(chosen, "A registration that is no longer open")
    if not choices:
        return forms.CharField(required=False, widget=forms.HiddenInput)
    if not benchmark.requires_registration:
        choices[NONE] = "None: this upload is not registered"
    return forms.ChoiceField(
        label="Registration that it fills",
        choices=[("", "Choose…"), *choices.items()],
        help_text="Submitting uses it up, even if you then withdraw the submission.",
    )
