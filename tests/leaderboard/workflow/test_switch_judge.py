"""An upgrade that brings a new version of the offline judge."""

from collections import Counter

import pytest

from judging import judges
from judging.core import offline
from judging.core.errors import Conflict
from judging.models import Job, Judge, Vote
from leaderboard import boards
from leaderboard.access import OPERATOR
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.verify import verify
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark
from leaderboard.workflow.status import status_of
from leaderboard.workflow.switch_judge import make_official, replace_old_offline_judge
from portal.ops import drift
from tests.support.factories import drain, make_entry, make_published


@pytest.fixture
def upgrade(monkeypatch):
    return lambda: monkeypatch.setattr(offline, "VERSION", "terms-next")


@pytest.mark.parametrize("is_official", [False, True])
def test_the_new_version_gets_a_board_of_its_own(benchmark, upgrade, is_official, client):
    old = judges.offline_judge()
    if is_official:
        make_official(benchmark, old, OPERATOR, approved=True)
    published = make_published(benchmark)
    waiting = make_entry(benchmark)
    old_votes = Vote.objects.count()

    upgrade()
    replace_old_offline_judge()
    drain()

    old.refresh_from_db()
    waiting.refresh_from_db()
    board = boards.first_board(benchmark)
    assert (old.name, board.judge.name, board.judge.model) == (
        f"offline@{old.model}",
        "offline",
        "terms-next",
    )
    assert (board.entry_count, board.is_official) == (1, is_official)
    assert (status_of(waiting).name, status_of(waiting).board) == ("judged", board)
    assert Vote.objects.filter(verdict__judge=old).count() == old_votes
    assert not Job.objects.filter(state__in=Job.UNFINISHED).exists()
    rows = client.get("/api/v1/benchmarks/pottery/leaderboard/", {"judge": old.name}).json()
    assert [row["slug"] for row in rows["results"]] == [published.slug]
    with pytest.raises(Conflict, match="cannot be run"):
        make_official(benchmark, old, OPERATOR, approved=True)


def test_a_job_never_runs_under_another_version(benchmark, upgrade):
    make_entry(benchmark)
    upgrade()
    drain()
    assert not Vote.objects.filter(verdict__judge__model="terms-2").exists()
    assert Job.objects.order_by("pk").first().state in ("paused", "cancelled")


@pytest.mark.django_db(transaction=True)
def test_the_old_versions_board_exports_verifies_and_imports(benchmark, upgrade, tmp_path):
    make_published(benchmark)
    upgrade()
    replace_old_offline_judge()
    old = boards.board_or_404(boards.released_boards(benchmark), "offline@terms-2")
    save(Export(old, OPERATOR).files(), tmp_path / "export")
    found = verify(tmp_path / "export")
    assert (found.faults, found.differences, found.verified_files) == ([], [], 2)
    assert import_benchmark(tmp_path / "export", "again", strict=True).added == 1
    drain()
    assert list(drift.differences(Counter())) == []


def test_going_back_to_a_version_finds_its_judge_again(db, upgrade, monkeypatch):
    first = judges.offline_judge()
    upgrade()
    assert judges.offline_judge() != first
    monkeypatch.undo()
    assert judges.offline_judge() == first
    assert sorted(Judge.objects.values_list("name", flat=True)) == ["offline", "offline@terms-next"]
