import uuid
from dataclasses import astuple
from typing import Any

from django.db import migrations

from leaderboard.core.stats import ranks
from leaderboard.core.stats.scoring import Tally


def rebuild_standings(apps: Any, editor: Any) -> None:
    """Apply the rules for small samples to stored scores, from their stored counts."""
    Score = apps.get_model("leaderboard", "Score")

    def tally(score: Any) -> Tally:
        return Tally(score.counts, len(score.run_recalls), score.scale, score.clusters)

    for board in apps.get_model("leaderboard", "Board").objects.all():
        is_tasks = board.claim_set.benchmark.kind == "tasks"
        for basis in ("reviewed", "judge"):
            scores = list(Score.objects.filter(board=board, basis=basis))
            for score in scores:
                if score.ci_low == score.ci_high:
                    score.ci_low, score.ci_high = tally(score).interval()
                if is_tasks:
                    score.run_solved = [run.count("c") for run in score.letters]
            listed = [score for score in scores if score.is_listed]
            for score, at in zip(listed, ranks.standings(list(map(tally, listed))), strict=True):
                score.ahead, score.better, score.worse = astuple(at)
            fields = ["ci_low", "ci_high", "run_solved", "ahead", "better", "worse"]
            Score.objects.bulk_update(scores, fields, batch_size=100)
    # Stored exports and browsers' copies of pages are keyed by the revision.
    benchmarks = apps.get_model("judging", "Benchmark").objects
    for pk in list(benchmarks.values_list("pk", flat=True)):
        benchmarks.filter(pk=pk).update(revision=uuid.uuid4())
    # PostgreSQL cannot create an index while a check of a foreign key is still deferred.
    editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0007_scores_studies_and_experiments")]

    operations = [migrations.RunPython(rebuild_standings, migrations.RunPython.noop)]
