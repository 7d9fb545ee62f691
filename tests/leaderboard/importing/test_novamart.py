"""NovaMart's published figures, from its votes, through the database."""

import json
import shutil
from io import StringIO

import pytest
from django.core.management import call_command

from judging.models import Verdict, Vote
from leaderboard.access import OPERATOR
from leaderboard.boards import first_board, listed_scores, released_boards
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.verify import verify
from leaderboard.core.stats.scoring import Tally, percent, strata
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark
from leaderboard.models import Entry, Score
from tests.support.figures import board_figures

pytestmark = pytest.mark.django_db

GEMINI = "gemini-3-flash-preview"
WITH_BOOKS = ("claude-code-2.1.252", "cursor-3.15.6", "codex-cli-0.120.0")
# Claims, then mean recall of those three entries and of the three pooled.
STRATA = {
    ("narration", "narrated"): [20, 60.0, 60.0, 50.0, 56.7],
    ("narration", "excavated"): [31, 64.5, 58.1, 22.6, 48.4],
    ("history", "current"): [26, 60.3, 62.8, 48.7, 57.3],
    ("history", "history"): [16, 64.6, 58.3, 25.0, 49.3],
    ("history", "logs"): [9, 66.7, 48.1, 3.7, 39.5],
}


@pytest.fixture
def imported(novamart):
    return import_benchmark(novamart, "novamart")


def test_all_eleven_published_entry_files_are_reproduced(novamart, imported):
    published_files = sorted(novamart.glob("submissions/*/verified_entry*.json"))
    assert len(published_files) >= 11
    assert imported.differences == []
    for path in published_files:
        published = json.loads(path.read_text())
        score = Score.objects.get(
            entry__slug=path.parent.name,
            board__judge__name=published.get("judge", GEMINI),
            basis=Score.Basis.REVIEWED,
        )
        stored = {
            "runs_sorted": sorted(map(percent, score.run_recalls), reverse=True),
            "mean_recall": percent(score.mean_recall),
            "ci95": [percent(score.ci_low), percent(score.ci_high)],
            "pass3": percent(score.pass_all),
            "date": str(score.entry.date),
        }
        assert stored == {key: published[key] for key in stored}, path


def test_the_stratum_table_is_reproduced(imported):
    board = first_board(imported.benchmark)
    scores = [listed_scores(board).get(entry__slug=slug) for slug in WITH_BOOKS]
    pooled = Tally([sum(counts) for counts in zip(*(s.counts for s in scores), strict=True)], 9)
    tables = [
        strata(tally, board.claim_set.tags, board.claim_set.strata)
        for tally in (*(score.tally for score in scores), pooled)
    ]
    for (dimension, group), expected in STRATA.items():
        recalls = [percent(table[dimension][group].mean_recall) for table in tables]
        assert [tables[0][dimension][group].claims, *recalls] == expected
    assert list(tables[0]) == ["narration", "history", "business_segment", "shape", "source"]
    assert [percent(score.pass_any) for score in scores] == [84.3, 80.4, 51.0]
    assert (pooled.counts.count(9), pooled.counts.count(0)) == (7, 6)
    ranges = [score.standing.rank_range(board.entry_count) for score in listed_scores(board)]
    assert ranges == [(1, 5), (1, 5), (1, 6), (1, 6), (1, 7), (3, 7), (5, 7), (8, 8)]


def test_the_command_keeps_every_vote_and_says_which_board_is_first(novamart):
    output = StringIO()
    call_command("import_benchmark", novamart, "--slug=novamart", "--no-wait", stdout=output)
    assert f"Board {GEMINI}: 8 entries, shown first." in output.getvalue()
    assert "no difference from 17 published files" in output.getvalue()
    assert Vote.objects.count() == 11 * 3 * 51 * 5
    assert Verdict.objects.filter(judge__name="offline", value="").count() == 9 * 51
    assert Entry.objects.filter(is_imported=True, by_maintainers=True).count() == 8
    assert Entry.objects.filter(has_prompt=True).count() == 1


def test_the_older_shapes_are_read_and_checked(novamart, tmp_path):
    shutil.copytree(novamart / "claims", tmp_path / "claims")
    # The older files are of two different entries.
    sources = {"verified_verdicts.json": WITH_BOOKS[0], "verified_entry.json": WITH_BOOKS[2]}
    for name, slug in sources.items():
        folder = tmp_path / "submissions" / slug
        folder.mkdir(parents=True)
        for older in (name, "metadata.yaml"):
            shutil.copy(novamart / "older-shapes" / older, folder)
        record = novamart / "submissions" / slug / f"judge_record_{GEMINI}.json"
        shutil.copy(record, folder / "judge_record.json")
    report = import_benchmark(tmp_path, "older")
    assert (report.added, report.verified_files, report.differences) == (2, 2, [])


def test_its_export_verifies_and_imports_as_the_same_board(imported, tmp_path):
    for board in released_boards(imported.benchmark):
        if board.judge.is_imported:
            folder = tmp_path / board.judge.name
            save(Export(board, OPERATOR).files(), folder)
            findings = verify(folder)
            assert (findings.faults, findings.differences) == ([], [])
            copy = first_board(import_benchmark(folder, f"copy-{board.pk}").benchmark)
            assert board_figures(copy) == board_figures(board)
