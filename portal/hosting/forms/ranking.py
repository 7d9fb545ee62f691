"""The settings of a task board that decide its ranks: the measure, and the clusters."""

from django import forms

from judging import claimsets
from judging.core.humanize import counted
from judging.models import Benchmark
from leaderboard.models import Score


def ranking_fields(benchmark: Benchmark) -> dict[str, forms.Field]:
    """Only those that offer a choice."""
    fields: dict[str, forms.Field] = {}
    scores = Score.objects.filter(board__claim_set__benchmark=benchmark)
    if benchmark.has_pass_mark and scores.exclude(mean_score=None).exists():
        help_text = "The board shows both."
        ungraded = (
            scores.filter(is_listed=True, shares__isnull=True).values("entry").distinct().count()
        )
        if ungraded:
            help_text += (
                f" Scores are missing for {counted(ungraded, 'entry', 'entries')}, where a pass "
                "counts as 100 and a failure as 0. Import those results again to add the scores."
            )
        fields["ranked_by"] = forms.TypedChoiceField(
            label="Rank by",
            choices=[("pass_rate", "Pass rate"), ("mean_score", "Mean score")],
            widget=forms.RadioSelect,
            required=False,
            empty_value=benchmark.ranked_by,
            help_text=help_text,
        )
    claim_set = claimsets.current(benchmark)
    tags = {tag for own in claim_set.tags.values() for tag in own} if claim_set else set()
    if tags := (tags | {benchmark.cluster_by}) - {""}:
        fields["cluster_by"] = forms.ChoiceField(
            label="Cluster by",
            choices=[("", "Nothing: tasks are independent"), *((t, t) for t in sorted(tags))],
            required=False,
            help_text="Tasks with the same value, such as variants of one scenario, are resampled "
            "together in intervals and comparisons.",
        )
    return fields
