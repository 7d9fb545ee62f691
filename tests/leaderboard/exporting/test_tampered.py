"""`verify` on an export that someone has changed."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from judging.core.digests import digest_bytes
from judging.core.verdicts import Outcome
from judging.models import Benchmark, Verdict
from judging.rulings import append_ruling
from leaderboard.access import OPERATOR
from leaderboard.boards import first_board
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.verify_command import main
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark
from tests.support.checkouts import edit_json, regenerate_manifest, write_checkout
from tests.support.site import ROOT

ALPHA = "submissions/alpha"


@pytest.fixture
def out(db, tmp_path):
    source = write_checkout(tmp_path / "kilns")
    # Two votes to one, so that either of the two decides the cell.
    edit_json(source / ALPHA / "judge_record.json", lambda r: vote(r, "pass3", "missing"))
    benchmark = import_benchmark(source, "kilns").benchmark
    cells = Verdict.objects.filter(book__run__entry__slug="alpha", judge__name="grader")
    cell = cells.get(value="partial")
    append_ruling(cell, Outcome.CORRECT, "It is there.", reviewer=None, rulings_seen=0)
    save(Export(first_board(benchmark), OPERATOR).files(), tmp_path / "out")
    return tmp_path / "out"


def vote(record, name, value):
    record["books"]["book_r1"][name]["verdicts"]["K-1"] = value
    record["books"]["book_r1"][name].pop("claim_recall", None)


@pytest.fixture
def failure(out, capsys):
    def run():
        assert main([str(out)]) == 1
        output = capsys.readouterr().out
        assert output.splitlines()[-1].startswith("FAILED")
        return output

    return run


def test_verify_passes_with_neither_django_nor_a_data_folder(out, tmp_path):
    finished = subprocess.run(
        [sys.executable, "-X", "importtime", ROOT / "manage.py", "verify", out],
        env=os.environ | {"CLAIMBOARD_DATA_DIR": str(tmp_path / "data"), "DATABASE_URL": "bad"},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0
    assert "Checked 2 entries, 2 judge records, 4 verified files" in finished.stdout
    assert "django" not in finished.stderr and not (tmp_path / "data").exists()


def test_verify_passes_on_a_plain_novamart_checkout(novamart, capsys):
    assert main([str(novamart)]) == 0
    assert "8 entries, 11 judge records, 17 verified files" in capsys.readouterr().out


def test_one_changed_byte_of_a_book_fails_even_with_a_new_manifest(out, failure):
    book = out / ALPHA / "book_r2.md"
    book.write_bytes(book.read_bytes().replace(b"2 days", b"3 days"))
    assert "book_r2.md: This file's SHA-256 differs from the manifest's." in failure()
    regenerate_manifest(out)
    assert "book_r2.md: This is not the book that was judged" in failure()


def test_one_changed_deciding_vote_fails_with_a_new_manifest(out, failure):
    edit_json(out / ALPHA / "judge_record.json", lambda r: vote(r, "pass1", "missing"))
    regenerate_manifest(out)
    output = failure()
    assert (
        "verified_entry.json, mean_recall: The file says 75.0, but the votes give 66.7." in output
    )
    assert "verified_verdicts.json, claim K-1, book_r1: The file says true" in output
    assert "board.json, alpha, mean_recall" in output


def first_ruling(document):
    return document["rulings"][0]


def reply_of(verdict):
    found = {"quotes": [], "found": False}
    reply = {"points": [found], "forbidden": [], "justification": "", "book_evidence": "none"}
    return {"replies": {"K-1": reply | {"verdict": verdict}}}


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (f"{ALPHA}/rulings.json", lambda d: first_ruling(d).update(verdict="missing"), "raised"),
        (f"{ALPHA}/rulings.json", lambda d: first_ruling(d).update(claim="Z"), "no such cell"),
        (
            f"{ALPHA}/provenance.json",
            lambda d: d.update(nonce="0"),
            "label does not match the nonce",
        ),
        (
            f"{ALPHA}/verified_entry.json",
            lambda d: d.update(ci95=[70, 80]),
            "ci95: The file says [70,",
        ),
        (
            f"{ALPHA}/judge_record.json",
            lambda d: d["books"]["book_r1"]["pass1"].update(reply_of("missing")),
            "The vote is correct, but the judge's reply says missing.",
        ),
        ("board.json", lambda d: d["rows"]["beta"].update(rank=1), "beta, rank: The file says 1"),
        (
            "board.json",
            lambda d: d["rows"].pop("alpha"),
            "board.json, alpha: The file says nothing",
        ),
        ("manifest.json", lambda d: d.update(figures_only=True), "but it contains claims"),
        (
            "manifest.json",
            lambda d: d.update(judge="another"),
            "board.json, alpha: The file says {",
        ),
        (
            "claims/category_maps.json",
            lambda d: d.update(claims=[]),
            "needs a 'claims' object",
        ),
    ],
)
def test_other_changes_fail_with_a_new_manifest(out, failure, name, change, message):
    edit_json(out / name, change)
    regenerate_manifest(out)
    assert message in failure()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("submissions/beta", "board.json, beta: The file says {"),
        (f"{ALPHA}/book_r1.md", "This book is missing, and no reason is given."),
        (f"{ALPHA}/rulings.json", "The file says 75.0, but the votes give 66.7."),
        (f"{ALPHA}/verified_entry.json", "record's verified_entry file is missing."),
        (f"{ALPHA}/verified_verdicts.json", "record's verified_verdicts file is missing."),
        (f"{ALPHA}/provenance.json", "provenance.json: This file is missing, or"),
    ],
)
def test_a_removed_file_fails_with_or_without_a_new_manifest(out, failure, name, message):
    shutil.rmtree(out / name) if (out / name).is_dir() else (out / name).unlink()
    assert "The manifest lists this file, but it is missing." in failure()
    regenerate_manifest(out)
    assert message in failure()


def test_a_reworded_claim_fails_with_a_new_manifest(out, failure):
    path = out / "claims/claims.yaml"
    path.write_text(path.read_text().replace("2 days", "20 days"))
    regenerate_manifest(out)
    assert "The claims do not match the digest" in failure()


def test_an_added_file_or_a_lost_manifest_fails(out, failure):
    (out / "extra\nOK: fine").write_text("")
    assert "extra\\nOK: fine: The manifest does not list this file." in failure()
    (out / "manifest.json").unlink()
    assert "manifest.json: This file is missing from the export." in failure()


def test_a_swapped_book_does_not_keep_its_label_when_imported(out):
    label = json.loads((out / ALPHA / "provenance.json").read_text())["runs"][0]["label"]
    (out / ALPHA / "book_r1.md").write_text("Another book")
    Benchmark.objects.all().delete()
    book = import_benchmark(out, "copy").benchmark.entries.get(slug="alpha").books[0]
    assert book.sha256 == digest_bytes(b"Another book") and book.label != label


def test_a_path_that_is_no_export_is_explained(tmp_path, capsys):
    assert main([str(tmp_path)]) == 1
    assert "No claims/ folder was found" in capsys.readouterr().err
