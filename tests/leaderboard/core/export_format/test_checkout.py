import json
import shutil
from datetime import date

import pytest

from judging.core.errors import InputError
from leaderboard.core.export_format.checkout import open_checkout
from leaderboard.core.export_format.records import read_record, write_record
from leaderboard.core.export_format.settings import read_settings
from leaderboard.core.export_format.verify import verify
from leaderboard.core.export_format.writer import prompt_paths
from tests.support.checkouts import (
    CODES,
    edit_json,
    record,
    write_checkout,
    write_claims,
    write_entry,
)


@pytest.fixture
def root(tmp_path):
    return write_checkout(tmp_path / "kilns")


@pytest.fixture
def alpha(root):
    return root / "submissions" / "alpha"


def entry(path, slug="alpha"):
    with open_checkout(path) as checkout:
        return checkout.entry(slug)


def said(problems):
    return "\n".join(map(str, problems))


def test_an_entry_has_its_books_date_and_verdicts(root):
    found = entry(root)
    assert [book.name for book in found.books] == ["book_r1.md", "book_r2.md", "book_r3.md"]
    assert (found.date, found.metadata.version) == (date(2026, 3, 4), "1.10")
    assert found.judgings[0].results.judged["K-3"] == ["correct", "partial", "correct"]
    assert entry(root, "beta").books == [None] * 3


def test_what_a_real_checkout_also_holds_is_passed_over(root, alpha):
    for name in ("README.md", "score.py", "template/metadata.yaml", ".git/HEAD", "img/a.png"):
        for parent in (root, root / "submissions"):
            (parent / name).parent.mkdir(exist_ok=True)
            (parent / name).write_text("system_name: ''")
    (alpha / "README.md").write_text("About this entry")
    (root / "submissions/beta/method.md").write_text("How it was made")
    findings = verify(root)
    assert (findings.slugs, findings.faults, findings.differences) == (["alpha", "beta"], [], [])


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_with_a_wrapper_reads_like_its_folder(root, tmp_path, kind):
    archive = shutil.make_archive(tmp_path / "packed", kind, tmp_path, "kilns")
    assert entry(tmp_path / archive) == entry(root)


def test_older_metadata_names_books_kept_beside_the_claims(root, alpha):
    (root / "books").mkdir()
    for run, name in enumerate("zyx", 1):
        (alpha / f"book_r{run}.md").rename(root / "books" / f"{name}.md")
    (alpha / "metadata.yaml").write_text("system: Old\nbooks: [books/z.md, books/y.md, books/x.md]")
    found = entry(root)
    assert (found.metadata.system_name, found.books[0].name) == ("Old", "z.md")


def test_a_link_that_leaves_the_checkout_is_not_read(root, alpha, tmp_path):
    (tmp_path / "outside.md").write_text("Not part of the benchmark")
    (alpha / "book_r1.md").unlink()
    (alpha / "book_r1.md").symlink_to(tmp_path / "outside.md")
    assert "book_r1.md: This links to a file outside" in said(verify(root).faults)


def test_listing_a_private_file_as_a_prompt_does_not_publish_it(root, alpha):
    (alpha / "guide.md").write_text("Be thorough.")
    (alpha / "metadata.yaml").write_text("system: A\nprompt_files: [guide.md, metadata.yaml]")
    assert list(entry(root).prompts) == ["guide.md"]


def test_the_run_count_follows_the_records(tmp_path):
    write_claims(tmp_path)
    write_entry(tmp_path, "alpha", ["cccc"] * 5)
    assert len(entry(tmp_path).books) == 5


def test_books_follow_their_run_numbers_not_the_records_order(root, alpha):
    edit_json(
        alpha / "judge_record.json", lambda r: r.update(books=dict(reversed(r["books"].items())))
    )
    assert entry(root).judgings[0].results.judged["K-4"][2] == "contradicted"


def votes(document):
    return document["books"]["book_r2"]["pass3"]["verdicts"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: votes(r).pop("K-2"), "book_r2, pass3, claim K-2: The vote is missing"),
        (lambda r: votes(r).update({"K-2": "great"}), "claim K-2: 'great' is not a vote"),
        (lambda r: votes(r).update({"K-2": None}), "claim K-2: 'None' is not a vote"),
        (lambda r: votes(r).update({"Z-9": "correct"}), "claim Z-9: The claim files have no"),
        (lambda r: r["books"]["book_r2"].pop("pass3"), "same number of votes"),
        (lambda r: r["books"].pop("book_r2"), "has 2 books, but needs 3"),
        (lambda r: r.pop("judge_model"), "does not name its judge"),
        (lambda r: r.update(books=[]), "needs a 'books' object"),
        (lambda r: r.update(uneven_passes=True) or r["books"]["book_r1"].clear(), "nor a ruling"),
    ],
)
def test_a_faulty_record_is_named_with_claim_and_cause(root, alpha, change, message):
    edit_json(alpha / "judge_record.json", change)
    [fault] = verify(root).faults
    assert fault.file == "submissions/alpha/judge_record.json"
    assert message in str(fault)


def test_faults_of_several_entries_are_reported_together(root, alpha):
    (alpha / "book_r2.md").unlink()
    (root / "submissions/beta/metadata.yaml").unlink()
    faults = said(verify(root).faults)
    assert "submissions/alpha: 3 books are needed" in faults
    assert "submissions/beta/metadata.yaml: This file is missing" in faults


def test_two_judges_cannot_share_a_name(root):
    for slug in ("alpha", "beta"):
        judge = {"name": "grader", "prompt_sha256": slug}
        path = root / "submissions" / slug / "judge_record.json"
        edit_json(path, lambda r, judge=judge: r.update(judge=judge))
    assert "another model or prompt" in said(verify(root).faults)


def test_a_record_keyed_by_labels_is_named_by_its_judge_and_round_trips():
    document = record(["ccpm"]) | {"judge": {"name": "second", "effort": "high"}}
    document["books"] = {"9f2c41d07ab3": document["books"]["book_r1"]}
    read = read_record(json.dumps(document).encode("utf-16"), "r.json", CODES)
    assert (read.judge.name, read.judge.model) == ("second", "grader")
    again = read_record(write_record(read, len(CODES)), "r.json", CODES)
    assert (again.judge, again.votes("9f2c41d07ab3", "K-3")) == (read.judge, ["partial"] * 3)


def test_each_difference_from_the_verified_files_is_named(root, alpha):
    edit_json(alpha / "verified_entry.json", lambda e: e.update(mean_recall=70.0, any_run=75.0))
    older_shape = {"K-1": [True] * 3, "K-2": [True] * 3, "K-3": [True] * 3, "K-4": [False] * 3}
    (alpha / "verified_verdicts.json").write_text(json.dumps(older_shape))
    (alpha / "verified_entry_other.json").write_text("{}")
    assert said(verify(root).differences).replace("submissions/alpha/", "").splitlines() == [
        "verified_entry_other.json: No judge record has this file's suffix, so its figures "
        "cannot be checked.",
        "verified_entry.json, mean_recall: The file says 70.0, but the votes give 66.7.",
        "verified_verdicts.json, claim K-3: The file says [true, true, true], but the votes give "
        "[true, false, true].",
    ]


def test_settings_are_checked_all_at_once():
    with pytest.raises(InputError) as refusal:
        read_settings(b"runs: 0\nvisibilty: sealed\nlinks: ['javascript:x']", "benchmark.yaml")
    assert {p.place for p in refusal.value.problems} == {"runs", "visibilty", "links.0.url"}


def test_a_stratum_must_be_a_tag(root):
    (root / "benchmark.yaml").write_text("strata: [rooms]")
    assert "No claim has the tag 'rooms'. The tags are: room." in said(verify(root).faults)


def test_a_later_format_asks_for_an_upgrade(root):
    (root / "manifest.json").write_text('{"format": 3}')
    assert "Upgrade Claimboard" in said(verify(root).faults)


def test_exported_prompts_displace_no_other_file():
    names = ["prompt.md", "a/Prompt.md", "book_r1.md", "judge_record.json", "..", "prompts"]
    assert prompt_paths(names) == [
        "prompt.md",
        "prompts/2/prompt-Prompt.md",
        "prompts/book_r1.md",
        "prompts/4/prompt-judge_record.json",
        "prompts/5/prompt-",
        "prompts/6/prompt-prompts",
    ]
