"""A board's row, as the API and the downloads give it."""

from __future__ import annotations

from typing import Any

from rest_framework import serializers

from judging.models import Benchmark
from leaderboard.core.stats.scoring import Difference, percent
from leaderboard.models import Board, Score
from leaderboard.scores import standings

_IDENTITY = ("slug", "system_name", "version", "model", "effort", "environment_mode", "track")


def _pair(child: serializers.Field[Any, Any, Any, Any], help_text: str) -> serializers.ListField:
    return serializers.ListField(child=child, min_length=2, max_length=2, help_text=help_text)


def interval_field() -> serializers.ListField:
    return _pair(serializers.FloatField(), "The 95% interval over claims.")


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
        child=serializers.FloatField(), help_text="Each run's recall, highest first."
    )
    mean_recall = serializers.FloatField()
    ci95 = interval_field()
    pass_all = serializers.FloatField(help_text="Claims correct in every run.")
    pass_any = serializers.FloatField(help_text="Claims correct in at least one run.")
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
        "mean_recall": percent(score.mean_recall),
        "ci95": [percent(score.ci_low), percent(score.ci_high)],
        "pass_all": percent(score.pass_all),
        "pass_any": percent(score.pass_any),
        "contradictions": contradictions(score),
        "raised": score.raised,
        "lowered": score.lowered,
        "evidence_coverage": _percent_or_none(score.evidence_coverage),
        "trap_rate": _percent_or_none(score.trap_rate),
        "total_cost": entry.total_cost if identity else None,
        "date": entry.date.isoformat(),
        "judged_where": score.judged_where,
        "carried_over": score.carried_cells,
        "self_reported": entry.is_self_reported,
    }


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
    return {
        "benchmark": board.claim_set.benchmark.slug,
        "judge": board.judge.name,
        "claim_set_version": board.claim_set.version,
        "claim_set_digest": board.claim_set.digest,
        "scores": basis.value,
        **({"stop_after_agreeing": agreeing} if agreeing else {}),
    }


def _percent_or_none(share: float | None) -> float | None:
    return None if share is None else percent(share)
