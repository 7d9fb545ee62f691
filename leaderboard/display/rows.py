"""A board's row, as the API and the downloads give it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from judging.models import Benchmark
from leaderboard.core.precision.summary import for_row
from leaderboard.core.stats.scoring import Difference, percent
from leaderboard.display import human_recall, precision
from leaderboard.display.costs import Costs, costs_of
from leaderboard.display.names import words_for
from leaderboard.models import Board, Score
from leaderboard.scores import standings

_IDENTITY = ("slug", "system_name", "version", "model", "effort", "environment_mode", "track")


def _pair(
    child: serializers.Field[Any, Any, Any, Any], help_text: str, *, allow_null: bool = False
) -> serializers.ListField:
    return serializers.ListField(
        child=child, min_length=2, max_length=2, help_text=help_text, allow_null=allow_null
    )


def interval_field(*, allow_null: bool = False) -> serializers.ListField:
    return _pair(serializers.FloatField(), "The 95% interval over claims.", allow_null=allow_null)


def _figure(help_text: str) -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text=help_text)


class RowSerializer(serializers.Serializer[Any]):
    """An entry's figures on one board. Names are null for staff while it is blind."""

    slug = serializers.CharField(allow_null=True)
    system_name = serializers.CharField(allow_null=True)
    version = serializers.CharField(allow_null=True, allow_blank=True)
    model = serializers.CharField(allow_null=True, allow_blank=True)
    effort = serializers.CharField(allow_null=True, allow_blank=True)
    environment_mode = serializers.CharField(allow_null=True, allow_blank=True)
    track = serializers.CharField(
        allow_null=True, allow_blank=True, help_text="frozen-brief, custom, or blank if undeclared."
    )
    rank = serializers.IntegerField(help_text="For an unpublished entry, the rank it would have.")
    rank_range = _pair(serializers.IntegerField(), "The best and the worst possible rank.")
    runs_sorted = serializers.ListField(
        child=serializers.FloatField(),
        help_text="Each run's recall, highest first; or its mean score, if that ranks.",
    )
    mean_recall = _figure("Of tasks, the pass rate. Null if they have no pass mark.")
    ci95 = interval_field(allow_null=True)
    pass_all = _figure("Claims correct in every run.")
    pass_any = _figure("Claims correct in at least one run.")
    contradictions = serializers.IntegerField(
        allow_null=True, help_text="Cells judged contradicted. Null if the judge cannot tell."
    )
    raised = serializers.IntegerField(help_text="Cells that a ruling made correct.")
    lowered = serializers.IntegerField(help_text="Correct cells that a ruling overturned.")
    evidence_coverage = serializers.FloatField(allow_null=True)
    trap_rate = serializers.FloatField(allow_null=True)
    total_cost = serializers.FloatField(
        allow_null=True, help_text="US dollars, model plus warehouse, over all runs."
    )
    date = serializers.DateField()
    judged_where = serializers.CharField(help_text="here (on this site), elsewhere or both.")
    carried_over = serializers.IntegerField(
        help_text="Cells that were not judged again after their claim's evidence was corrected."
    )
    self_reported = serializers.BooleanField(help_text="Its team uploaded its own results.")
    mean_score = _figure("Of tasks with scores: their mean, as a percentage of the maximum.")
    mean_score_ci95 = interval_field(allow_null=True)
    model_cost = _figure("On a task board: US dollars over all runs.")
    warehouse_cost = _figure("On a task board: US dollars over all runs.")
    cost_per_solved = _figure("On a task board: the total cost for each task that a run solved.")
    human_recall = human_recall.HumanRecallSerializer(allow_null=True)
    precision = precision.PrecisionSerializer(allow_null=True)
    precision_checked_by = serializers.ListField(
        child=serializers.CharField(),
        allow_null=True,
        help_text="Who gave those verdicts: any of judge, model-labelled, reviewer and ruling.",
    )


def row(score: Score, *, identity: bool = True) -> dict[str, Any]:
    """What `RowSerializer` describes. Pass `Sight.identity`, after checking `Sight.scores`."""
    entry = score.entry
    standing = standings.would_stand(score)
    entries = score.board.entry_count + (not score.is_listed)
    return {
        **{field: getattr(entry, field) if identity else None for field in _IDENTITY},
        "rank": standing.rank,
        "rank_range": list(standing.rank_range(entries)),
        "runs_sorted": [percent(recall) for recall in score.runs_sorted],
        **_of_passes(score),
        "contradictions": contradictions(score),
        "raised": score.raised,
        "lowered": score.lowered,
        "evidence_coverage": _percent_or_none(score.evidence_coverage),
        "trap_rate": _percent_or_none(score.trap_rate),
        "total_cost": entry.total_cost if identity else None,
        "date": entry.date.isoformat(),
        "judged_where": score.judged_where,
        "carried_over": score.carried_cells,
        "human_recall": human_recall.for_row(score),
        "precision": for_row(entry.precision),
        "precision_checked_by": sorted(entry.precision["checked_by"]) if entry.precision else None,
        "self_reported": entry.is_self_reported,
        "mean_score": _percent_or_none(score.mean_score),
        "mean_score_ci95": score.mean_score_ci95 and _percents(score.mean_score_ci95),
        **asdict(costs_of(score) if identity else Costs()),
    }


def _of_passes(score: Score) -> dict[str, Any]:
    figures = {
        "mean_recall": percent(score.mean_recall if score.pass_rate is None else score.pass_rate),
        "ci95": _percents(score.pass_rate_ci95 or (score.ci_low, score.ci_high)),
        "pass_all": percent(score.pass_all),
        "pass_any": percent(score.pass_any),
    }
    return figures if score.has_pass_rate else dict.fromkeys(figures)


def _percents(shares: Sequence[float]) -> list[float]:
    return [percent(share) for share in shares]


def contradictions(score: Score) -> int | None:
    """None where nothing looked for them: on a preview without rulings, and on graded tasks."""
    board = score.board
    has_books = board.claim_set.benchmark.kind == Benchmark.Kind.BOOKS
    return score.contradictions or (0 if has_books and not board.judge.is_offline else None)


def difference(gap: Difference) -> dict[str, Any]:
    interval = [percent(bound) for bound in gap.ci95]
    return {"delta": percent(gap.delta), "ci95": interval, "resolved": gap.resolved}


def board_facts(board: Board, basis: Score.Basis) -> dict[str, Any]:
    """The facts that identify the board. Cite them with any of its figures."""
    agreeing = board.judge.stop_after_agreeing
    benchmark = board.claim_set.benchmark
    return {
        "benchmark": benchmark.slug,
        "judge": board.judge.name,
        "claim_set_version": board.claim_set.version,
        "claim_set_digest": board.claim_set.digest,
        "scores": basis.value,
        **({"stop_after_agreeing": agreeing} if agreeing else {}),
        **({"ranked_by": "mean_score"} if words_for(benchmark).by_score else {}),
        **({"cluster_by": benchmark.cluster_by} if benchmark.cluster_by else {}),
    }


def _percent_or_none(share: float | None) -> float | None:
    return None if share is None else percent(share)
