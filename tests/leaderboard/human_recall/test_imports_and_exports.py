"""Samples that were drawn elsewhere, and rounds that travel in an export."""

import io
import json

import pytest
from django.core.management import call_command

from judging import claimsets
from judging.models import Benchmark
from judging.models.calibration import Label
from leaderboard import labelling, rating_withdrawals
from leaderboard.access import OPERATOR
from leaderboard.core.export_format.verify import verify
from leaderboard.human_recall import sampling
from leaderboard.importing import import_benchmark
from leaderboard.models import HumanRecall, RecallRound
from tests.support.checkouts import edit_json, record, regenerate_manifest, write_checkout
from tests.support.factories import make_user
from tests.support.human_recall import draw, import_kilns, rate, totals

pytestmark = pytest.mark.django_db

HEADINGS = "entry,book,claim_id,human_verdict,rater,Sampling judge,sampling_judge_votes"
CORRECT = "correct|correct|correct"
# Half of the 8 cells that the judge calls correct, and none of the 2 + 1 + 1 others.
ROWS = [
    f"alpha,1,K-1,correct,Ada,,{CORRECT}",
    "ALPHA,book_r2,k-2,missing,Ada,,Correct; Correct; Correct",
    "alpha,1,K-4,missing,Ada,grader,",
]


def table(*rows):
    return "\n".join([HEADINGS, *rows]).encode()


def imported(benchmark, *rows):
    return labelling.import_labels(claimsets.current(benchmark), OPERATOR, table(*rows), "t.csv")


def export(benchmark, folder):
    call_command("export_board", benchmark.slug, folder, stdout=io.StringIO())
    return folder / "human_recall.json"


def problems(folder):
    findings = verify(folder)
    return " ".join(map(str, findings.faults + findings.differences))


def test_novamarts_labels_give_its_figures_also_when_they_were_stored_earlier(novamart, client):
    import_benchmark(novamart, "novamart")
    RecallRound.objects.all().delete()  # as an earlier release left them
    HumanRecall.objects.all().delete()
    assert (
        "approximate human-checked recall for 3" in import_benchmark(novamart, "novamart").ratings
    )
    assert Label.objects.count() == 260
    for judge in ("gemini-3-flash-preview", "haiku-5-5-v5h6"):
        rows = client.get(f"/api/v1/benchmarks/novamart/leaderboard/?judge={judge}").json()[
            "results"
        ]
        found = {row["slug"]: row["human_recall"] for row in rows if row["human_recall"]}
        assert {slug: (each["estimate"], each["labelled"]) for slug, each in found.items()} == {
            "claude-code-2.1.252": (50.4, 78),
            "cursor-3.15.6": (57.1, 81),
            "codex-cli-0.120.0": (24.7, 101),
        }
    page = client.get("/b/novamart/entries/claude-code-2.1.252/").text
    assert "≈50.4" in page and "too generous</strong>" in page and "gemini-3-flash-preview" in page


def test_a_table_counts_only_where_it_names_its_judge(tmp_path):
    kilns = import_kilns(tmp_path)
    for names in (",partial|partial|partial", "other,", f"other,{CORRECT}"):
        said = str(imported(kilns, f"alpha,1,K-1,correct,Ada,{names}"))
        assert "ratings of alpha give no human-checked recall" in said and totals(kilns) is None
    picked = "alpha,3,K-1,correct,Ada,,"
    assert "recall for 1 entry" in str(imported(kilns, *ROWS, picked))
    first = totals(kilns)
    assert (first["estimate"], first["labelled"], first["approximate"]) == (33.3, 3, True)
    assert "recall" not in str(imported(kilns, *ROWS)) and RecallRound.objects.count() == 1

    imported(kilns, ROWS[0].replace("correct,Ada", "partial,Ada"), *ROWS[1:])
    assert totals(kilns)["estimate"] == 0
    rating_withdrawals.withdraw_import(kilns.label_imports.latest("pk"), OPERATOR, "A slip.")
    assert totals(kilns) == first
    imported(kilns, f"alpha,2,K-1,,,,{CORRECT}", *ROWS)
    assert (totals(kilns)["estimate"], totals(kilns)["skipped"]) == (33.3, 1)

    rate(draw(kilns).cells.all(), make_user(role="reviewer", benchmark=kilns))
    assert (totals(kilns)["estimate"], totals(kilns)["approximate"]) == (25.0, False)


def test_votes_that_fit_two_judges_need_a_name_and_an_erratum_can_carry_the_figure(tmp_path):
    root = write_checkout(tmp_path)
    other = record(["cccc"] * 3, judge="lenient")
    (root / "submissions/alpha/judge_record_lenient.json").write_text(json.dumps(other))
    (root / "labels.csv").write_bytes(table(*ROWS[:2]))
    assert "Name one in a sampling_judge column" in import_benchmark(root, "kilns").ratings
    (root / "labels.csv").write_bytes(table(*ROWS))
    kilns = import_benchmark(root, "kilns").benchmark
    cells, rater = draw(kilns).cells.all(), make_user(role="reviewer", benchmark=kilns)
    rate(cells.exclude(claim__code="K-1"), rater)

    claims = root / "claims/kilns.yaml"
    claims.write_text(
        claims.read_text().replace("- claim_id: K-1", "- evidence: [{note: log}]\n  claim_id: K-1")
    )
    import_benchmark(root, "kilns", carry_over="K-1 now has its evidence.")
    rate(cells.filter(claim__code="K-1"), rater)  # the round was still open
    assert totals(kilns, version=2) == totals(kilns) and totals(kilns)["estimate"] == 25.0
    assert RecallRound.objects.count() == 4


def test_an_export_carries_the_rounds_without_names_and_verify_recomputes_them(tmp_path):
    kilns = import_kilns(tmp_path)
    rater = make_user("wilhelmina@example.org", role="reviewer", benchmark=kilns)
    imported(kilns, *ROWS)
    rating_withdrawals.withdraw_sample(draw(kilns), OPERATOR, "The wrong margin.")
    sample = draw(kilns)
    rate(sample.cells.all()[1:], rater)
    assert '"open"' in export(kilns, tmp_path / "early").read_text()
    assert "rater 2" not in (tmp_path / "early/human_recall.json").read_text()
    sampling.finish_round(sample, OPERATOR)
    rate(sample.cells.filter(claim__code="K-1")[1:2], rater, correct=())
    file = export(kilns, tmp_path / "out")
    text = file.read_text()
    assert [
        word for word in ("Ada", "wilhelmina", "user", "private", "wrong") if word in text
    ] == []
    assert problems(file.parent) == ""

    assert import_benchmark(file.parent, "kilns").ratings == ""
    copy = import_benchmark(tmp_path / "early", "copy").benchmark
    assert "Read 1 round, with 11 new ratings" in import_benchmark(file.parent, "copy").ratings
    assert totals(copy) == totals(kilns) and totals(copy)["changed"] == 1
    assert export(copy, tmp_path / "again").read_text() == text
    rating_withdrawals.withdraw_import(copy.label_imports.latest("pk"), OPERATOR, "Not ours.")
    assert import_benchmark(file.parent, "copy").ratings == "" and totals(copy)["approximate"]

    def flip(rating):
        rating["verdict"] = "missing" if rating["verdict"] == "correct" else "correct"

    for change, said in (
        (lambda last: flip(last["ratings"][0]), "but the ratings give"),
        (lambda last: last.update(state="withdrawn", ratings=[]), "but the ratings give"),
        (lambda last: last.update(state="open"), "Only a finished round"),
        (lambda last: last.update(first_credits=[]), "but the ratings give"),
        (lambda last: last["design"].update(seed=None), "not those that the seed gives"),
        (lambda last: last["design"]["cells"][0].update(chance=0.5), "A cell's chance"),
        (lambda last: last["design"]["groups"].popitem(), "each of the entry's cells once"),
        (lambda last: last["ratings"][0].update(claim="K-9"), "was not drawn"),
        (lambda last: last["ratings"].append(last["ratings"][0]), "two ratings"),
    ):
        file.write_text(text)
        edit_json(file, lambda all_, change=change: change(all_["entries"]["alpha"]["rounds"][-1]))
        regenerate_manifest(file.parent)
        assert said in problems(file.parent)

    Benchmark.objects.update(visibility="sealed")
    sealed = export(kilns, tmp_path / "sealed")
    expected = {"alpha": {"human_recall": totals(kilns), "rounds": []}}
    assert json.loads(sealed.read_text())["entries"] == expected and problems(sealed.parent) == ""
