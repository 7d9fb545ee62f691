"""What is recorded, who may read it, and what `check_data` finds."""

import json
from collections import Counter

import pytest
from django.db import transaction
from django.utils import timezone

from judging.judges import offline_judge
from judging.models import Benchmark, Book, Ruling, Vote
from leaderboard.access import OPERATOR, Viewer
from leaderboard.boards import first_board
from leaderboard.core.export_format.ledger_check import Evidence
from leaderboard.core.export_format.ledger_files import LINES
from leaderboard.core.export_format.ledger_reading import read_earlier
from leaderboard.core.export_format.verify import verify
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.ledger.lines import Line
from leaderboard.exporting import Export
from leaderboard.exporting.ledger import ChangedMeanwhile
from leaderboard.importing import import_benchmark
from leaderboard.importing.results import import_graded, read_paths
from leaderboard.ledger import record
from leaderboard.ledger.opening import receipt
from leaderboard.ledger.recorder import Recorder
from leaderboard.models import Entry, LedgerLine
from leaderboard.workflow import publish, switch_judge
from leaderboard.workflow.correct_metadata import correct
from leaderboard.workflow.reinstate import reinstate
from portal.accounts import own_account
from portal.ops.drift.ledger import in_ledgers
from portal.review import reasons
from portal.review.takedown import take_down
from tests.leaderboard.exporting.test_export import download, export, problems, rule, unzipped
from tests.support.checkouts import edit_json, regenerate_manifest, write_checkout, write_entry
from tests.support.factories import (
    FACTS,
    drain,
    make_benchmark,
    make_entry,
    make_published,
    make_team,
)

pytestmark = pytest.mark.django_db


def exported(benchmark):
    files = dict(Export(first_board(Benchmark.objects.get(pk=benchmark.pk)), Viewer()).files())
    return [Line.model_validate_json(text) for text in files[LINES].splitlines()]


def told(lines):
    """Each line's kind, in brackets if it is closed."""
    return " ".join(line.kind if line.opening else f"({line.kind})" for line in lines)


def in_receipt(entry):
    return [Line(**line) for line in receipt(Benchmark.objects.get(), entry.pk)["lines"]]


def with_texts(lines):
    return [line.kind for line in lines if line.opening and line.opening.text_salt]


def differences():
    return list(in_ledgers(Counter()))


def test_lines_open_at_publication_except_those_that_were_never_public():
    benchmark, (team, owner) = make_benchmark(run_count=1), make_team()
    entry = make_entry(benchmark, team=team)
    assert told(in_receipt(entry)) == "uploaded"
    drain()
    rule(entry, "K-6", "correct")
    correct(entry, Viewer(owner), {"system_name": "Second thought"})
    publish.withdraw(entry, Viewer(owner))
    reinstate(entry, OPERATOR)
    start, private = "started released judge", "(corrected) (withdrawn) (reinstated)"
    assert told(exported(benchmark)) == f"{start} (uploaded) (judged) (ruled) {private}"
    assert told(in_receipt(entry)) == "uploaded judged ruled corrected withdrawn reinstated"
    assert entry.nonce not in json.dumps(receipt(benchmark, entry.pk))

    drain()
    publish.publish(entry, OPERATOR)
    assert told(exported(benchmark)) == f"{start} uploaded judged ruled {private} published"
    assert with_texts(exported(benchmark)) == ["ruled", "published"]
    publish.reject(entry, OPERATOR)
    lines = exported(benchmark)
    assert told(lines).endswith(f"judged ruled {private} published rejected")
    assert with_texts(lines) == []


def test_planted_names_and_sealed_text_appear_nowhere():
    benchmark = make_benchmark(run_count=1, visibility="sealed")
    switch_judge.make_official(benchmark, offline_judge(), OPERATOR, approved=True)
    team, owner = make_team("Zebulon Works")
    named = dict.fromkeys(("system_name", "model", "submitted_by", "contact", "notes"), "Zebulon")
    shown, blind = (make_entry(benchmark, team=team, **named) for _ in range(2))
    drain()
    for entry in (shown, blind):
        rule(entry, "K-6", "contradicted", reason=f"Zebulon says: {FACTS['K-6']}")
    publish.publish(shown, OPERATOR)
    correct(shown, OPERATOR, {"version": "Zebulon 2"}, "Zebulon asked.")
    publish.reject(blind, OPERATOR, "Zebulon cheated.")

    public = "".join(line.model_dump_json() for line in exported(benchmark))
    receipts = json.dumps([receipt(benchmark, entry.pk) for entry in (shown, blind)])
    stored = str(list(LedgerLine.objects.values_list()))
    for secret in ("zebulon", owner.email, "teapots", "thermostat", blind.nonce):
        assert secret not in (public + receipts + stored).lower()
    assert "K-6" not in public + receipts and "contradicted" not in public + receipts
    assert str(blind.pk) not in public and blind.books[0].label not in public
    assert told(in_receipt(shown)) == "uploaded (judged) (ruled) published corrected"
    assert told(in_receipt(blind)) == "uploaded rejected"


def test_erasing_leaves_the_chain_whole(tmp_path):
    benchmark, (team, owner) = make_benchmark(run_count=2), make_team()
    entry, unpublished = make_published(benchmark, team=team), make_entry(benchmark, team=team)
    drain()
    rule(unpublished, "K-6", "correct")
    for run, code, reason in ((0, "K-5", "It quotes."), (1, "K-5", "Rude."), (1, "K-6", "Fine.")):
        rule(entry, code, "correct", reason, run)
    before = read_earlier(export(benchmark, tmp_path / "before"))

    take_down(entry, entry.books[0], OPERATOR, "Personal data.")
    [rude] = (each for each in reasons.typed_reasons(entry) if each.text == "Rude.")
    reasons.redact(entry, rude.keys[0], OPERATOR, "Unkind.")
    own_account.close(owner)
    kept = (row.as_line(is_open=True) for row in benchmark.ledger_lines.all())
    assert with_texts(kept) == ["published", "ruled"]
    assert told(exported(benchmark)).endswith("taken_down taken_down (withdrawn)")
    found = verify(export(benchmark, tmp_path / "after"), Evidence(earlier=before))
    assert found.faults + found.differences + differences() == []


def test_an_existing_site_starts_with_its_present_state_but_not_for_a_stranger(tmp_path):
    benchmark = make_benchmark(run_count=1)
    kept, gone = make_published(benchmark), make_published(benchmark)
    rule(kept, "K-6", "correct")
    publish.reject(gone, OPERATOR)
    assert not exported(benchmark)[0].content.from_present_state
    LedgerLine.objects.all().delete()

    folder = unzipped(download(None, benchmark), tmp_path / "early")
    assert not list(folder.rglob(LINES)) and not LedgerLine.objects.exists()
    record.start_missing()
    record.start_missing()
    lines = exported(benchmark)
    assert lines[0].content.from_present_state
    assert told(lines[3:]) == "uploaded judged ruled published uploaded judged published rejected"
    assert problems(export(benchmark, tmp_path / "out")) == []


def test_rows_altered_in_the_database_are_reported_and_later_actions_do_not_hide_them():
    benchmark = make_benchmark(run_count=1)
    entry = make_published(benchmark)
    rule(entry, "K-6", "correct")
    lines = LedgerLine.objects
    for alter, found in (
        (lambda: Vote.objects.update(value="partial"), "votes were removed"),
        (lambda: Ruling.objects.update(value="partial"), "ruling in ledger line 7 was altered"),
        (lambda: Ruling.objects.update(reason="Other words."), "ruling in ledger line 7"),
        (lambda: Ruling.objects.all().delete(), "ruling in ledger line 7"),
        (lambda: Entry.objects.update(system_name="Other"), "metadata was corrected"),
        (lambda: Entry.objects.update(state="rejected"), "was rejected"),
        (lambda: Book.objects.update(taken_down_at=timezone.now()), "was taken down"),
        (lambda: lines.filter(number=5).delete(), "ledger line 5: This line has the number 6"),
        (lambda: lines.filter(number=4).update(mark="0"), "ledger line 4: This is not the line"),
    ):
        with transaction.atomic():
            alter()
            rule(entry, "K-5", "correct")
            assert found in "\n".join(differences())
            transaction.set_rollback(True)
    Entry.objects.all().delete()
    assert differences() == ["pottery: ledger line 4 is about a submission that is gone."]


def test_what_happens_during_the_check_is_not_a_difference(monkeypatch):
    benchmark = make_benchmark(run_count=1)
    entry, compare = make_published(benchmark), Recorder.present_state

    def compare_after_actions(ledger):
        rule(entry, "K-6", "correct")
        compare(ledger)

    monkeypatch.setattr(Recorder, "present_state", compare_after_actions)
    assert differences() == [] and benchmark.ledger_lines.last().kind == "ruled"


def test_a_closed_line_renews_the_download_but_not_the_pages(settings, tmp_path):
    benchmark = make_benchmark(run_count=1)
    make_published(benchmark)
    first, revision = download(None, benchmark), Benchmark.objects.get().revision
    make_entry(benchmark)
    second = download(None, benchmark)
    assert Benchmark.objects.get().revision == revision and first["ETag"] != second["ETag"]
    [old], [new] = (unzipped(r, tmp_path / r["ETag"][-3:-1]).rglob(LINES) for r in (first, second))
    assert new.read_text().removeprefix(old.read_text()).count("\n") == 1
    assert len(list(settings.CLAIMBOARD_DATA_DIR.glob(f"exports/{revision.hex}*.zip"))) == 1


def test_an_entry_corrected_during_an_export_stops_it():
    benchmark = make_benchmark(run_count=1)
    entry = make_published(benchmark)
    stream = Export(first_board(benchmark), OPERATOR).files()
    correct(entry, OPERATOR, {"system_name": "Renamed"}, "A slip.")
    with pytest.raises(ChangedMeanwhile):
        list(stream)


def test_imports_record_what_is_new_and_an_export_starts_a_ledger_of_its_own(tmp_path):
    root = write_checkout(tmp_path / "checkout")
    benchmark = import_benchmark(root, "kilns").benchmark
    first = told(exported(benchmark))
    assert first == "started released judge" + " uploaded judged published" * 2 + " judge"
    import_benchmark(root, "kilns")
    assert told(exported(benchmark)) == first

    beta = write_entry(root, "beta", ["cmmm", "mmmm", "cpmm"])  # now with its books
    (beta / "metadata.yaml").write_text("system_name: Beta\n")
    import_benchmark(root, "kilns")
    assert told(exported(benchmark)) == f"{first} corrected uploaded"
    copy = import_benchmark(export(benchmark, tmp_path / "out"), "copy").benchmark
    assert told(exported(copy)) == first and exported(copy)[0] != exported(benchmark)[0]
    assert problems(tmp_path / "out") + problems(export(copy, tmp_path / "copy")) == []


def test_importing_again_cannot_change_what_an_entry_was_published_with(tmp_path):
    benchmark = import_benchmark(write_checkout(tmp_path / "checkout"), "kilns").benchmark
    folder, counts = export(benchmark, tmp_path / "out"), {"abandoned": 1, "unpublished": 0}
    for path in folder.rglob("provenance.json"):
        edit_json(path, lambda said: said.update(other_registrations=counts))
    regenerate_manifest(folder)
    import_benchmark(folder, "kilns")
    assert problems(export(benchmark, tmp_path / "again")) == []


def test_a_task_board_gains_and_loses_runs_and_its_results_are_replaced(tmp_path):
    earlier = None
    for step, runs in enumerate((["110"], ["110", "010"], ["100", "010"], ["111"])):
        rows = (f"a,t{n},{run},{x}\n" for run, xs in enumerate(runs, 1) for n, x in enumerate(xs))
        (path := tmp_path / "results.csv").write_text("entry,task,run,passed\n" + "".join(rows))
        tasks = read_paths([path], "jobs", Options(), replace=True)
        benchmark = import_graded(tasks, "jobs", replace=True).benchmark
        folder = export(benchmark, tmp_path / str(step))
        found = verify(folder, Evidence(earlier=earlier))
        assert found.faults + found.differences + differences() == []
        assert benchmark.ledger_lines.filter(kind="detached").count() == step
        earlier = read_earlier(folder)
