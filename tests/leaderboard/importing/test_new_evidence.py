"""Where evidence alone changed, an erratum carries the verdicts over and says so everywhere."""

import json
from io import StringIO

import pytest
import yaml
from django.core.management import call_command

from judging import claimsets
from judging.core.errors import Conflict, InputError
from judging.core.verdicts import Outcome
from judging.models import PENDING, Verdict
from judging.models.calibration import Label
from leaderboard import rating_withdrawals
from leaderboard.access import OPERATOR
from leaderboard.boards import first_board, released_boards
from leaderboard.core.export_format.checkout import open_checkout
from leaderboard.importing import import_benchmark, judge_offline
from leaderboard.workflow import release_claims
from tests.leaderboard.exporting.test_into_checkout import assert_verifies, export, rule
from tests.support.checkouts import edit_json, write_checkout, write_entry
from tests.support.factories import client_for, drain, make_entry, make_user
from tests.support.figures import board_figures

pytestmark = pytest.mark.django_db

ERRATUM = "The repository's history was rewritten."


def edit_claim(root, code="K-2", **changed):
    path = root / "claims/kilns.yaml"
    claims = yaml.safe_load(path.read_text())
    path.write_text(yaml.safe_dump([c | changed if c["claim_id"] == code else c for c in claims]))


def cite(root, commit):
    edit_claim(root, evidence=[{"path": "kiln.py", "commit_hash": commit}])


def draft_from(root, benchmark):
    with open_checkout(root) as checkout:
        return claimsets.draft(benchmark, checkout.definition.claims, strata=[])


def boards_of(benchmark, version):
    found = (board for board in released_boards(benchmark) if board.claim_set.version == version)
    return {
        judge: [row | {"carried_cells": None} for row in rows]
        for judge, _, rows in map(board_figures, found)
    }


@pytest.fixture
def root(tmp_path):
    root = write_checkout(tmp_path / "kilns")
    (root / "labels.csv").write_text("entry,book,claim_id,human_verdict\nalpha,1,K-2,correct\n")
    cite(root, "a1b2c3d")
    return root


@pytest.fixture
def benchmark(root):
    report = import_benchmark(root, "kilns")
    judge_offline(report)
    cite(root, "f9e8d7c")
    return report.benchmark


def test_the_import_offers_an_erratum_and_every_board_moves_with_it(root, benchmark, tmp_path):
    rule(benchmark.entries.get(slug="beta"), "K-2", Outcome.CORRECT)
    waiting = make_entry(benchmark)
    with pytest.raises(InputError) as offer:
        import_benchmark(root, "kilns")
    assert "claim K-2: commit_hash: [-a1b2c3d-]{+f9e8d7c+}\n" in str(offer.value)
    assert 'add --carry-over "WHAT CHANGED"' in str(offer.value)

    said = StringIO()
    call_command("import_benchmark", root, slug="kilns", carry_over=ERRATUM, stdout=said)
    assert "Released version 2 with the new evidence" in said.getvalue()
    assert boards_of(benchmark, 2) == boards_of(benchmark, 1)
    board = first_board(benchmark)
    assert (board.judge.name, board.claim_set.version, board.entry_count) == ("grader", 2, 2)
    assert not import_benchmark(root, "kilns", carry_over=ERRATUM).is_erratum
    drain()
    assert [score.carried_cells for score in waiting.scores.all()] == [0, 0]

    visitor = client_for(None)
    versions = visitor.get("/b/kilns/versions/").text
    assert "<del>a1b2c3d</del><ins>f9e8d7c</ins>" in versions
    assert versions.count("not judged again") == 1
    for page in ("", "entries/beta/", "claims/K-2/"):
        assert "not judged again" in visitor.get(f"/b/kilns/{page}", follow=True).text
    assert "not judged again" not in visitor.get("/b/kilns/?version=1", follow=True).text
    rows = visitor.get("/api/v1/benchmarks/kilns/leaderboard/").json()["results"]
    assert [row["carried_over"] for row in rows] == [3, 3]

    assert Label.objects.counted().filter(claim__listings__claim_set=board.claim_set).count() == 1
    rating_withdrawals.withdraw_import(benchmark.label_imports.get(), OPERATOR, "Wrong file.")
    assert not Label.objects.counted().exists()

    for version in "12":
        export(tmp_path / version, "--claims-version", version, "--judge", "grader")
        assert_verifies(tmp_path / version)
    assert "carried_over" not in (tmp_path / "1/board.json").read_text()
    assert json.loads((tmp_path / "2/board.json").read_text())["rows"]["beta"]["carried_over"] == 3
    record = tmp_path / "2/submissions/beta/judge_record.json"
    assert json.loads(record.read_text())["carried_over"] == [[f"book_r{n}", "K-2"] for n in "123"]
    copy = first_board(import_benchmark(tmp_path / "2", "copy", strict=True).benchmark)
    assert {score.carried_cells for score in copy.scores.all()} == {3}
    assert export("--into", root).endswith("Nothing new to add.\n")


@pytest.mark.parametrize(
    "change",
    [
        {"claim_text": "It cools for a week."},
        {"must_include": ["It cools."]},
        {"must_not_include": ["It is hot."]},
        {"rubric": "Be strict."},
        {"scope": "Only in winter."},
    ],
    ids=lambda change: next(iter(change)),
)
def test_verdicts_never_carry_over_another_change(root, change):
    benchmark = import_benchmark(root, "kilns").benchmark
    cite(root, "f9e8d7c")
    edit_claim(root, **change)
    with pytest.raises(InputError, match="carry over only where evidence alone"):
        import_benchmark(root, "kilns", carry_over=ERRATUM)
    draft = draft_from(root, benchmark)
    with pytest.raises(Conflict, match="carry over only where evidence alone"):
        release_claims.release(draft, OPERATOR, ERRATUM, carry_over=True)
    assert claimsets.current(benchmark).version == 1


@pytest.mark.django_db(transaction=True)
def test_a_failed_import_publishes_no_erratum_and_a_new_entry_is_not_marked(root, benchmark):
    write_entry(root, "gamma", ["cccc"] * 3)
    record = root / "submissions/beta/judge_record.json"
    original = record.read_bytes()
    edit_json(
        record, lambda r: r["books"]["book_r1"]["pass1"]["verdicts"].update({"K-2": "partial"})
    )
    with pytest.raises(InputError, match="Different results from grader are already stored"):
        import_benchmark(root, "kilns", carry_over=ERRATUM)
    assert (benchmark.claim_sets.count(), benchmark.entries.count()) == (1, 2)

    record.write_bytes(original)
    assert import_benchmark(root, "kilns", carry_over=ERRATUM).added == 1
    carried = dict(first_board(benchmark).scores.values_list("entry__slug", "carried_cells"))
    assert carried == {"alpha": 3, "beta": 3, "gamma": 0}


def test_the_release_page_offers_the_same_even_after_judging_has_begun(root, benchmark):
    draft = draft_from(root, benchmark)
    with pytest.raises(Conflict, match="has a draft of its claims"):
        import_benchmark(root, "kilns", carry_over=ERRATUM)
    release_claims.judge_changes(draft, OPERATOR)
    maintainer = client_for(make_user(role="maintainer", benchmark=benchmark))
    url = "/b/kilns/manage/draft/"
    assert "Release and carry the verdicts over" in maintainer.get(url).text
    typed = {"draft": draft.pk, "erratum": ERRATUM, "unchecked": "on"}
    assert maintainer.post(url, typed).status_code == 400
    assert maintainer.post(url, typed | {"carry_over": "on"}).url == "/b/kilns/versions/"
    assert boards_of(benchmark, 2) == boards_of(benchmark, 1)
    assert not Verdict.objects.filter(PENDING).exists()
