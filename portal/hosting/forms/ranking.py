"""The settings of a task board that decide its ranks: the measure, and the clusters."""

from django import forms

from judging import claimsets
from judging.core.humanize import counted
from judging.models import Benchmark
from leaderboard.core.stats.measures import Tags, clusters_by
from leaderboard.core.stats.small_samples import FEWEST_DIFFERING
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
    tags = claim_set.tags if claim_set else {}
    names = {name for own in tags.values() for name in own} | {benchmark.cluster_by}
    if choices := [(name, _with_count(name, tags)) for name in sorted(names - {""})]:
        fields["cluster_by"] = forms.ChoiceField(
            label="Cluster by",
            choices=[("", "Nothing: tasks are independent"), *choices],
            required=False,
            help_text="Tasks with the same value, such as variants of one scenario, are resampled "
            f"together in intervals and comparisons. With under {FEWEST_DIFFERING} clusters, no "
            "gap can be resolved.",
        )
    return fields


def _with_count(tag: str, tags: Tags) -> str:
    return f"{tag}: {counted(len(set(clusters_by(tag, tags) or tags)), 'cluster')}"
