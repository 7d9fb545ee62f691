"""`export_board --into` adds to a checkout, in its own style, and rewrites nothing."""

import json
import shutil
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

from judging.core.errors import InputError
from judging.core.verdicts import Outcome
from judging.models import Ruling, Verdict
from judging.rulings import append_ruling
from leaderboard.access import OPERATOR
from leaderboard.boards import released_boards
from leaderboard.core.export_format.in_place.website import WEBSITE
from leaderboard.core.export_format.verify import verify
from leaderboard.importing import attach_record, import_benchmark
from leaderboard.models import Entry
from leaderboard.workflow import publish
from portal.review.takedown import take_down
from tests.support.checkouts import edit_json, record, write_checkout, write_claims, write_entry
from tests.support.factories import make_published
from tests.support.figures import board_figures

pytestmark = pytest.mark.django_db


def export(*arguments, slug="kilns"):
    out = StringIO()
    call_command("export_board", slug, *map(str, arguments), stdout=out)
    return out.getvalue()


def contents(root):
    return {p.relative_to(root).as_posix(): p.is_file() and p.read_bytes() for p in root.rglob("*")}


def changed(before, root):
    """The paths that were there before and are not the same now."""
    after = contents(root)
    return {path for path in before if after.get(path) != before[path]}


def assert_verifies(root):
    findings = verify(root)
    assert findings.faults + findings.differences == []


def upload(benchmark, runs=("cccc", "cccm", "cccc"), **metadata):
    entry = make_published(benchmark, **metadata)
    given = record(runs)
    given["books"] = dict(zip([b.label for b in entry.books], given["books"].values(), strict=True))
    attach_record(entry, json.dumps(given).encode(), "record.json")
    return entry


def rule(entry, code, value):
    cell = Verdict.objects.get(book=entry.books[1], claim__code=code, judge__name="grader")
    append_ruling(cell, value, "The second paragraph says so.", reviewer=None, rulings_seen=0)


def figures(benchmark, judge="grader"):
    return board_figures(next(b for b in released_boards(benchmark) if b.judge.name == judge))


@pytest.fixture
def root(tmp_path):
    return write_checkout(tmp_path / "kilns")


@pytest.fixture
def benchmark(root):
    return import_benchmark(root, "kilns").benchmark


def test_an_upload_is_added_once_and_importing_it_finds_the_same_board(root, benchmark):
    before = contents(root)
    assert export("--into", root) == "Nothing new to add.\n"
    assert contents(root) == before

    entry = upload(benchmark, contact="secret@example.org", system_name="Gámma: 1", track="custom")
    rule(entry, "K-4", Outcome.CORRECT)
    assert f"Added submissions/{entry.slug}/." in export("--into", root)
    folder = root / "submissions" / entry.slug
    assert sorted(contents(folder)) == [
        *("book_r1.md", "book_r2.md", "book_r3.md", "judge_record.json", "metadata.yaml"),
        *("rulings.json", "verified_entry.json"),
    ]
    assert (folder / "metadata.yaml").read_text() == (
        'system_name: "Gámma: 1"\nversion: ""\ncontact: ""\ntrack: "custom"\n'
    )
    assert json.loads((folder / "verified_entry.json").read_text()) == {
        "runs_sorted": [100.0] * 3,
        "mean_recall": 100.0,
        "pass3": 100.0,
        "date": str(entry.date),
    }
    assert not changed(before, root)

    assert "Added 2 records from offline" in export("--into", root, "--judge", "offline")
    assert (folder / "judge_record_offline.json").exists()
    assert not changed(before, root)
    assert_verifies(root)
    folder.rename(root / "submissions/gamma")
    after = contents(root)
    assert export("--into", root) == "Nothing new to add.\n"
    assert contents(root) == after

    again = import_benchmark(root, "kilns", strict=True)
    assert (again.added, again.updated, again.records) == (0, 0, 0)
    assert {board.judge.name for board in released_boards(benchmark)} == {"grader", "offline"}
    (root / "submissions/gamma").rename(folder)
    assert figures(import_benchmark(root, "fresh", strict=True).benchmark) == figures(benchmark)


def test_new_files_take_the_checkouts_names_shapes_and_line_ends(tmp_path):
    root = tmp_path / "kilns"
    write_claims(root)
    old = write_entry(root, "alpha", ["cccm"] * 3, books=False)
    (old / "judge_record.json").unlink()
    (old / "metadata.yaml").write_bytes(b'notes: ""\r\nsystem: "alpha"\r\nrun_dates: []\r\n')
    (old / "books").mkdir()
    for run in "123":
        (old / f"books/run{run}.txt").write_text(f"Notes of run {run}.")
    votes = {"verdicts": dict.fromkeys(["K-4", "K-1", "K-2", "K-3"], "missing")}
    books = {f"run{run}": {f"pass_{n}": votes for n in range(3)} for run in "123"}
    given = {"judge": {"name": "grader", "note": "Rushed."}, "names": ["a"], "books": books}
    for name, value in ("judge_record", given), ("verified_verdicts", {"K-1": [False] * 3}):
        text = json.dumps(value, indent="\t").replace("\n", "\r\n")
        (old / f"{name}_v1.json").write_bytes(text.encode())
    entry = upload(import_benchmark(root, "kilns").benchmark, system_name="Gamma")

    assert "verify already finds 3 differences" in export("--into", root)
    new = contents(root / "submissions" / entry.slug)
    assert sorted(new) == [
        *("books", "books/run1.txt", "books/run2.txt", "books/run3.txt", "judge_record_v1.json"),
        *("metadata.yaml", "verified_entry_v1.json", "verified_verdicts_v1.json"),
    ]
    assert new["metadata.yaml"] == b'notes: ""\r\nsystem: "Gamma"\r\n'
    assert b"\r" not in new["books/run1.txt"]
    assert new["judge_record_v1.json"].startswith(
        b'{\r\n\t"judge": {\r\n\t\t"name": "grader"\r\n\t},\r\n\t"books": {\r\n\t\t"run1": {\r\n'
        b'\t\t\t"pass_0": {\r\n\t\t\t\t"verdicts": {\r\n\t\t\t\t\t"K-4": "correct",'
    )
    assert json.loads(new["verified_verdicts_v1.json"])["K-4"] == [True, False, True]

    # Git may then change the books' line ends too.
    book = root / "submissions" / entry.slug / "books/run1.txt"
    book.write_bytes(book.read_bytes().replace(b"\n", b"\r\n"))
    assert import_benchmark(root, "kilns").unchanged == 2


def test_an_earlier_export_gets_a_new_board_and_manifest(tmp_path, benchmark):
    out, fresh = tmp_path / "out", tmp_path / "fresh"
    export(out, "--judge", "grader")
    before = contents(out)
    assert export("--into", out) == "Nothing new to add.\n"
    entry = upload(benchmark)
    take_down(entry, entry.books[1], OPERATOR, "It has a password.")
    said = export("--into", out)
    assert "the site withholds book_r2.md" in said and "This export is now unsigned" in said
    ledger = {"ledger.jsonl", "ledger_head.json"}
    assert changed(before, out) == {"board.json", "manifest.json", *ledger}
    assert ledger.isdisjoint(contents(out))
    assert_verifies(out)
    export("--judge", "grader", fresh)
    assert changed(contents(fresh), out) == {"manifest.json", *ledger}

    (out / "human_recall.json").write_text('{"entries": {"alpha": {"human_recall": null}}}')
    assert "human_recall.json is out of date" in export("--into", out)
    (out / "human_recall.json").unlink()

    (out / "submissions/alpha/metadata.yaml").write_text("system_name: altered")
    upload(benchmark)
    export("--into", out)
    assert [each.file for each in verify(out).differences] == ["submissions/alpha/metadata.yaml"]


def test_contradictions_are_null_only_where_nothing_looked_for_them(tmp_path, benchmark):
    slug = upload(benchmark).slug
    for judge, count in ("offline", None), ("grader", 0):
        export(tmp_path / judge, "--judge", judge)
        board = tmp_path / judge / "board.json"
        assert json.loads(board.read_text())["rows"][slug]["contradictions"] == count
        assert_verifies(tmp_path / judge)
    edit_json(board, lambda board: board["rows"][slug].update(contradictions=None))
    assert f"{slug}, contradictions" in [each.place for each in verify(board.parent).differences]


def test_what_changed_on_the_site_is_reported_and_not_rewritten(root, benchmark):
    entry, gone = upload(benchmark), upload(benchmark)
    rule(entry, "K-1", Outcome.MISSING)
    export("--into", root)
    before = contents(root)
    Ruling.objects.update(reason="[redacted]")
    publish.reject(gone, OPERATOR, "It was sent twice.")
    rule(entry, "K-4", Outcome.CORRECT)
    take_down(entry, entry.books[0], OPERATOR, "It has a password.")
    Entry.objects.filter(slug="alpha").update(model="Kiln 2")
    unjudged = make_published(benchmark)
    said = export("--into", root)
    assert contents(root) == before
    assert f"{gone.slug} was left as it is. On the site this entry is rejected" in said
    assert "other verdicts or later rulings on claim K-4" in said
    assert "a ruling's reason that the site has since redacted" in said
    assert "Taken down on the site, but still here: book_r1.md" in said
    assert "alpha was left as it is. Its metadata differs from the site's in model" in said
    assert f"no score from grader on the checkout's claims (version 1): {unjudged.slug}" in said

    shutil.rmtree(root / "submissions" / entry.slug)
    export("--into", root)
    assert not list((root / "submissions" / entry.slug).glob("book*"))
    assert_verifies(root)
    assert import_benchmark(root, "kilns").added == 0


def test_a_refused_or_failed_export_changes_nothing(root, benchmark, tmp_path, monkeypatch):
    entry, _ = upload(benchmark), upload(benchmark)
    (root / "website").mkdir()
    (root / WEBSITE).write_text('{"entries": []}')

    def refusal(*arguments, into=root):
        before = contents(tmp_path)
        with pytest.raises(InputError) as caught:
            export("--into", into, *arguments)
        assert contents(tmp_path) == before
        return str(caught.value)

    def altered(name):
        return shutil.copytree(root, tmp_path / name)

    assert "either a new folder or --into" in refusal("out")
    assert "Its judges: grader, offline" in refusal("--judge", "nobody")
    assert "has no released version 2" in refusal("--claims-version", "2")
    assert "Give the checkout's folder" in refusal(into=tmp_path / "absent")
    write_claims(other := altered("other"), ["K-1", "K-2", "K-3", "K-9"])
    assert "claims K-4, K-9: The checkout's claims differ from version 1" in refusal(into=other)
    for number, name in enumerate((entry.slug, entry.slug.upper())):
        write_entry(clash := altered(f"clash{number}"), name, ["cccc"] * 3)
        assert f"{name}: A different entry on the site has this name" in refusal(into=clash)
    linked = altered("linked")
    (linked / WEBSITE).unlink()
    (linked / WEBSITE).symlink_to(root / WEBSITE)
    assert "links to a file outside" in refusal(into=linked)
    shutil.rmtree(linked / "submissions")
    (tmp_path / "elsewhere").mkdir()
    (linked / "submissions").symlink_to(tmp_path / "elsewhere")
    assert "to a place outside the checkout" in refusal(into=linked)

    rename, calls = Path.rename, []

    def failing_the_second_time(path, target):
        calls.append(target)
        if len(calls) == 2:
            raise OSError(28, "No space left on device")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", failing_the_second_time)
    assert "No space left on device. Nothing was changed" in refusal()

    benchmark.visibility = "sealed"
    benchmark.save()
    assert "add --confidential" in refusal()
    assert "keep these files private" in export("--into", root, "--confidential")
    assert [row["rank"] for row in json.loads((root / WEBSITE).read_text())["entries"]] == [1, 2]


def test_a_website_gets_rows_only_from_the_judge_that_it_shows(root, benchmark):
    rows = [{"system": "alpha", "mean_recall": 66.7, "rank": 1}]
    (root / "website").mkdir()
    (root / WEBSITE).write_text(json.dumps({"entries": rows}))
    upload(benchmark, system_name="Gamma")
    assert "shows grader, so it gets no row for gamma" in export(
        "--into", root, "--judge", "offline"
    )
    assert f"Updated {WEBSITE}." in export("--into", root)
    assert json.loads((root / WEBSITE).read_text())["entries"] == [
        {"system": "Gamma", "mean_recall": 91.7, "rank": 1},
        {"system": "alpha", "mean_recall": 66.7, "rank": 2},
    ]


def test_novamart_less_one_entry_gets_that_entry_back(novamart, tmp_path):
    import_benchmark(novamart, "novamart")
    root = shutil.copytree(novamart, tmp_path / "copy", copy_function=shutil.copyfile)
    for folder in (root, *(path for path in root.rglob("*") if path.is_dir())):
        folder.chmod(0o755)
    assert export("--into", root, slug="novamart") == "Nothing new to add.\n"
    folder = root / "submissions/cursor-3.15.6"
    original = contents(folder)
    shutil.rmtree(folder)
    before = contents(root)
    export("--into", root, slug="novamart")
    assert not changed(before, root)
    assert contents(folder).keys() == original.keys()
    # The rest differ only in what the site never had: notes and the books' earlier names.
    for name in changed(original, folder):
        theirs = json.loads(original[name])
        edit_json(folder / name, lambda ours: ours.pop("verified_at", None))
        for key in ("released_book_names", "verified_at"):
            theirs.pop(key, None)
        if isinstance(theirs.get("judge"), dict):
            del theirs["judge"]["note"]
        assert json.dumps(theirs) == (folder / name).read_text()
