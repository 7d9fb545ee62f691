"""How a maintainer's result files are read, and how a task board scores them."""

from typing import Any

from django import forms

from judging.models import Benchmark
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.values import is_number
from portal.submissions.progress import MAX_REASON

_MOST_TRIALS = 300_000  # they are stored while the request waits
_PASS_MARK = "The lowest score that passes, such as 0.7 or 70%. Without one, the mean score ranks."
_CLUSTERS = "Tasks with the same value, such as variants of one scenario, are resampled together."


def _line(label: str, help_text: str) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False, max_length=200)


class ImportForm(forms.Form):
    """Each field has the name of its flag of `import_results`, which messages mention."""

    pass_mark = _line("Pass mark", _PASS_MARK)
    max_score = _line("Maximum score", "A number, or the name of a column that has each task's.")
    cluster_by = _line("Cluster column", _CLUSTERS)
    partial = forms.ChoiceField(
        label="Entries that ran only some tasks",
        required=False,
        choices=[
            ("", "Refuse the files"),
            ("skip", "Leave the entry out"),
            ("fail", "Count the gaps as failures"),
        ],
    )
    blank_as_fail = forms.BooleanField(label="Count blank results as failures", required=False)
    entry = _line("Entry name", "For files that do not name their entry.")
    entry_by = _line("Columns that tell entries apart", "With commas between them.")
    scorer = _line("Scorer", "Which score to read, if a trial has several.")
    replace = forms.BooleanField(
        label="Replace earlier results",
        required=False,
        help_text="For entries that you added before. The board says that they were corrected.",
    )
    reason = forms.CharField(required=False, max_length=MAX_REASON, help_text="This is public.")

    def __init__(self, *args: Any, is_new: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        if is_new:
            del self.fields["replace"], self.fields["reason"]
        else:
            for name in ("pass_mark", "max_score", "cluster_by", "scorer"):
                self.fields[name].help_text = "If empty, the board's own is used."

    def options(self) -> Options:
        """From the fields that are valid."""
        self.is_valid()
        valid = self.cleaned_data
        same = ("pass_mark", "max_score", "cluster_by", "partial", "entry", "scorer")
        return Options(
            **{name: valid.get(name, "") for name in same},
            entry_by=[valid["entry_by"]] if valid.get("entry_by") else [],
            blank_fails=valid["blank_as_fail"],
            most_trials=_MOST_TRIALS,
        )


def scale_fields(benchmark: Benchmark) -> dict[str, forms.Field]:
    """For the settings page. A board that keeps no scores cannot grade them again."""
    if not benchmark.max_score:
        return {}
    maximum = _line("Maximum score", "What the scores are out of.")
    if not is_number(benchmark.max_score):
        maximum.disabled, maximum.help_text = True, "Each task has its own, from this column."
    reason = forms.CharField(
        label="Reason for a new pass mark or maximum",
        required=False,
        max_length=MAX_REASON,
        help_text="Every entry is graded again. Those that change show this reason.",
    )
    return {"pass_mark": _line("Pass mark", _PASS_MARK), "max_score": maximum, "reason": reason}
