"""On SQLite an import is many short transactions, and still all or nothing."""

import json
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection, connections

from judging.core.errors import Conflict
from judging.models import Benchmark, Book, Job, Judge, Ruling, Verdict, Vote
from leaderboard.access import OPERATOR
from leaderboard.core.export_format.checkout import open_checkout
from leaderboard.core.stats import ranks
from leaderboard.importing import import_benchmark, loose_ends
from leaderboard.importing.importer import import_entries
from leaderboard.models import Attachment, Board, Entry, LooseEnd, Run, Score
from leaderboard.workflow.publish import reject
from portal.hosting.benchmark_settings import configure
from portal.ops import drift
from tests.conftest import ON_POSTGRESQL
from tests.leaderboard.importing.test_checkouts import _own_file_store, recalls  # noqa: F401
from tests.support.checkouts import CODES, record, write_checkout, write_entry

# PostgreSQL's imports are one transaction, so these tests are left out of its pass.
__test__ = not ON_POSTGRESQL
pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.needs_more]


class Killed(BaseException):
    """Like a kill, it gives the import no chance to clean up."""


@pytest.fixture(autouse=True)
def _one_entry_a_step(settings):
    settings.CLAIMBOARD_IMPORT_STEP_SECONDS = 0


@pytest.fixture
def root(tmp_path):
    return write_checkout(tmp_path / "kilns")


@pytest.fixture
def grown(root):
    """Imported once. Since then the folder has gained one of everything."""
    import_benchmark(root, "kilns")
    alpha = root / "submissions" / "alpha"
    (alpha / "metadata.yaml").write_text("system_name: Alpha corrected\n")
    (alpha / "prompt.md").write_text("Describe the kilns.")
    (alpha / "judge_record_2.json").write_text(json.dumps(record(["ccmm"] * 3, judge="second")))
    write_entry(root, "beta", ["cmmm", "mmmm", "cpmm"])
    write_entry(root, "gamma", ["cccc"] * 3)
    write_entry(root, "omega", ["mmmm"] * 3, judge="second")
    return root


def import_with_pauses(root, after_each):
    def folders(checkout):
        for folder in sorted((root / "submissions").iterdir()):
            yield checkout.entry(folder.name)
            after_each(folder.name)

    with open_checkout(root) as checkout:
        return import_entries("kilns", checkout.definition, folders(checkout), run_count=3)


def elsewhere(action):
    def run():
        try:
            return action()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result()


def shown():
    """Every row that a page can reach."""
    rows = [model.objects.all() for model in (Board, Entry, Run, Attachment, Score, Job)]
    books = Book.objects.filter(run__isnull=False)
    cells = Verdict.objects.filter(book__in=books, judge__in=Board.objects.values("judge"))
    rows += [Benchmark.objects.filter(slug="kilns"), books, cells]
    rows += [model.objects.filter(verdict__in=cells) for model in (Vote, Ruling)]
    return [list(each.order_by("pk").values()) for each in rows]


def stored():
    rows = {model: model._base_manager.count() for model in apps.get_models()}
    return rows, sorted(
        path for path in Path(default_storage.location).rglob("*") if path.is_file()
    )


def stop_at(last, error):
    def stop(name):
        if name == last:
            raise error

    return stop


def assert_whole(report):
    assert recalls(report.benchmark) == [("gamma", 1, 100.0), ("alpha", 2, 66.7), ("beta", 3, 16.7)]
    assert recalls(report.benchmark, "second") == [("alpha", 1, 50.0), ("omega", 2, 0.0)]
    assert Entry.objects.get(slug="alpha", has_prompt=True).system_name == "Alpha corrected"
    assert (Job.objects.count(), LooseEnd.objects.count()) == (4, 0)
    assert list(drift.differences(Counter())) == []


def test_others_write_during_an_import_and_see_none_of_it(grown, monkeypatch):
    before, writes, standings = shown(), [], ranks.standings

    def look_and_write(name):
        elsewhere(loose_ends.tidy_killed_import)
        assert elsewhere(shown) == before
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0)) as other:
            other.execute("INSERT INTO auth_group (name) VALUES (?)", [f"{name} {len(writes)}"])
            other.commit()
        writes.append(name)

    monkeypatch.setattr(ranks, "standings", lambda t: look_and_write("rank") or standings(t))
    report = import_with_pauses(grown, look_and_write)
    monkeypatch.undo()
    assert writes == ["alpha", "beta", "gamma", "omega", "rank", "rank"]
    assert_whole(report)


def test_a_failed_import_leaves_nothing(grown):
    before = shown(), stored()
    with pytest.raises(OSError, match="disk"):
        import_with_pauses(grown, stop_at("omega", OSError("disk")))
    assert (shown(), stored()) == before


@pytest.mark.parametrize("is_tidied", [True, False])
def test_a_killed_import_shows_nothing_and_can_be_run_again(grown, is_tidied):
    visible, kept = shown(), stored()
    with pytest.raises(Killed):
        import_with_pauses(grown, stop_at("omega", Killed()))
    assert shown() == visible and stored() != kept
    assert list(drift.differences(Counter())) == []
    if is_tidied:
        loose_ends.tidy_killed_import()
        assert stored() == kept
    assert_whole(import_benchmark(grown, "kilns"))


def test_a_killed_first_import_leaves_no_benchmark(root):
    before = stored()
    with pytest.raises(Killed):
        import_with_pauses(root, stop_at("beta", Killed()))
    assert not any(shown())
    loose_ends.tidy_killed_import()
    assert stored() == before


def test_judging_is_queued_for_an_import_that_is_killed_once_published(root, monkeypatch):
    monkeypatch.setattr(loose_ends, "follow_up", lambda _: stop_at("", Killed())(""))
    with pytest.raises(Killed):
        import_benchmark(root, "kilns")
    monkeypatch.undo()
    assert (Entry.objects.count(), Job.objects.count()) == (2, 0)
    loose_ends.tidy_killed_import()
    assert Job.objects.get().verdicts.count() == 3 * len(CODES)


@pytest.mark.parametrize(
    "decide",
    [
        lambda: reject(Entry.objects.get(slug="alpha"), OPERATOR),
        lambda: configure(Benchmark.objects.get(), OPERATOR, {"visibility": "sealed"}),
    ],
)
def test_an_import_never_overwrites_a_decision_made_meanwhile(grown, decide):
    decided = []

    def meanwhile(name):
        if name == "gamma":
            elsewhere(decide)
            decided.append(shown())

    with pytest.raises(Conflict, match="Run it again"):
        import_with_pauses(grown, meanwhile)
    assert [shown()] == decided
    assert not Judge.objects.filter(name="second").exists()


def test_votes_for_a_known_book_and_a_known_judge_are_hidden_too(root):
    write_entry(root, "gamma", ["cccc"] * 3, judge="second")
    import_benchmark(root, "kilns")
    second = json.dumps(record(["ccmm"] * 3, judge="second"))
    (root / "submissions" / "alpha" / "judge_record_2.json").write_text(second)
    before, seen = shown(), []
    report = import_with_pauses(root, lambda _: seen.append(elsewhere(shown)))
    assert seen == [before] * 3
    assert recalls(report.benchmark, "second") == [("gamma", 1, 100.0), ("alpha", 2, 50.0)]
    assert list(drift.differences(Counter())) == []
