"""Real files of other harnesses, as they are, give the figures that those harnesses published."""

from io import StringIO

import pytest
from django.core.management import call_command

from judging.models import Benchmark
from leaderboard.boards import first_board, listed_scores

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("path", "size", "means", "pass_all", "said"),
    [
        ("terminal-bench", (80, 5), [52.5, 36, 12.75], [32.5, 15, 1.25], "Errors: 195 trials"),
        ("tau-bench", (50, 4), [42], [20], "gpt-4o: 4 runs"),
        (
            "swe-bench/info_for_leaderboard.json",
            (500, 1),
            [70.6, 65, 64.8, 59.8],
            None,
            "4 entries",
        ),
        ("swe-bench/baseline.eval.json", (500, 1), [1.8], None, "400 were not submitted"),
        ("inspect/log_streaming.eval", (2, 2), [75], [50], "3 of 4 trials"),
        ("inspect/popularity.json", (3, 1), [66.67], None, "'cancelled'"),
    ],
)
def test_the_published_figures_come_out(harness_results, path, size, means, pass_all, said):
    call_command("import_results", harness_results / path, "--slug=b", stdout=(out := StringIO()))
    scores = list(listed_scores(first_board(Benchmark.objects.get())))
    assert {(len(score.counts), len(score.run_recalls)) for score in scores} == {size}
    assert [round(100 * score.mean_recall, 2) for score in scores] == means
    assert [round(100 * score.pass_all, 2) for score in scores] == (pass_all or means)
    assert said in out.getvalue()


def test_a_run_is_read_from_its_file_or_from_inside_its_folder(harness_results, monkeypatch):
    monkeypatch.chdir(harness_results / "terminal-bench/20250902_orchestrator_claude-4-sonnet")
    for path in (".", "results.json"):
        call_command("import_results", path, "--slug=b", "--dry-run", stdout=(out := StringIO()))
        assert "LeadArchitectAgent / claude-4-sonnet: 5 runs, 144 of 400" in out.getvalue()
