"""The stored figures that depend on a task board's settings: what ranks, and the clusters."""

from itertools import groupby
from typing import Any

from judging import benchmarks
from judging.models import Benchmark, ClaimSet
from leaderboard.core.stats.measures import Measures, Rules, clusters_by
from leaderboard.models import Board, Score
from leaderboard.scores import standings

SETTINGS = ("has_pass_mark", "ranked_by", "cluster_by")


def task_rules(claim_set: ClaimSet) -> Rules | None:
    """None for books. The settings are read again, as they may have changed before the lock."""
    if claim_set.benchmark.has_books:
        return None
    stored = Benchmark.objects.values_list(*SETTINGS).get(pk=claim_set.benchmark_id)
    has_pass_mark, ranked_by, cluster_by = stored
    prefers_score = ranked_by == Benchmark.RankedBy.MEAN_SCORE
    return Rules(has_pass_mark, prefers_score, clusters_by(cluster_by, claim_set.tags))


def measured_fields(measures: Measures) -> dict[str, Any]:
    tally, ranked, passes = measures.ranked, measures.ranked_figures, measures.pass_figures
    fields = {
        "mean_recall": ranked.mean_recall,
        "ci_low": ranked.ci95[0],
        "ci_high": ranked.ci95[1],
        "run_recalls": list(ranked.run_recalls),
        "counts": tally.counts,
        "scale": tally.scale,
        "clusters": tally.clusters,
        "pass_all": passes.pass_all,
        "pass_any": passes.pass_any,
    }
    is_graded = measures.is_graded
    for name, figures in (
        ("mean_score", measures.score_figures if is_graded else None),
        ("pass_rate", passes if is_graded and measures.rules.has_pass_mark else None),
    ):
        fields[name] = figures.mean_recall if figures else None
        fields[f"{name}_ci95"] = list(figures.ci95) if figures else None
    return fields


def measure_again(benchmark: Benchmark) -> None:
    """After a change of SETTINGS, from the stored cells. The caller holds the benchmark's lock."""
    for board in Board.objects.filter(claim_set__benchmark=benchmark):
        rules = task_rules(board.claim_set) or Rules()
        for entry_id in set(board.scores.values_list("entry", flat=True)):
            scores = board.scores.filter(entry=entry_id).only("board", "letters", "shares")
            # Without rulings, both bases have the same cells.
            for cells, alike in groupby(scores, lambda score: (score.passed, score.shares)):
                fields = measured_fields(Measures(*cells, rules))
                Score.objects.filter(pk__in=[score.pk for score in alike]).update(**fields)
        standings.rerank(board)
    benchmarks.touch(benchmark)
