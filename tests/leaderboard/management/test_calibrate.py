import io
import json

import pytest
from django.core.management import call_command

from judging import rulings
from judging.core.errors import Conflict, InputError
from judging.models import Job, Verdict
from judging.models.calibration import Label
from leaderboard.access import OPERATOR
from leaderboard.importing import import_benchmark
from leaderboard.models import Score
from leaderboard.workflow import switch_judge
from tests.support.factories import drain, make_benchmark, make_entry, make_recorded
from tests.support.llm import book_quoting, make_llm_judge

pytestmark = pytest.mark.django_db

HEADER = "entry,book,claim_id,human_verdict,rater\n"
WORDS = {"c": "correct", "p": "partial", "m": "missing", "x": "contradicted", " ": ""}


def rows(entry, letters, rater=""):
    """Labels for the first run, a letter for each claim."""
    return "".join(
        f"{entry.slug},book_r1,K-{number},{WORDS[letter]},{rater}\n"
        for number, letter in enumerate(letters, 1)
    )


@pytest.fixture
def calibrate(tmp_path):
    def run(judge, table=None, *options, slug="pottery", as_json=True):
        if isinstance(table, str):
            (tmp_path / "labels.csv").write_text(HEADER + table)
            table = tmp_path / "labels.csv"
        options = [*options, *(["--labels", table] if table else []), *(["--json"] * as_json)]
        out = io.StringIO()
        call_command("calibrate", "--benchmark", slug, "--judge", judge, *options, stdout=out)
        return json.loads(out.getvalue()) if as_json else out.getvalue()

    return run


@pytest.fixture
def recorded(benchmark):
    return make_recorded(benchmark, ["cccmmp"] * 3)


def test_novamarts_judges_give_the_published_kappas(novamart, calibrate, client):
    import_benchmark(novamart, "novamart")
    labels = novamart / "scoring/judges/validation/labels/labels.csv"

    first = calibrate("gemini-3-flash-preview", labels, slug="novamart")
    second = calibrate("haiku-5-5-v5h6", labels, slug="novamart")

    assert (first["kappa"], first["cells"]) == (0.601, 260)
    assert (second["kappa"], second["cells"]) == (0.625, 260)
    differences = second["false_correct"], second["false_misses"], second["split_disagreements"]
    assert differences == (36, 11, 16)
    assert Label.objects.count() == 260
    page = client.get("/b/novamart/judges/").text
    assert "0.601" in page and "0.625" in page


def test_the_figures_match_a_calculation_by_hand(recorded, calibrate):
    figures = calibrate("recorded", rows(recorded, "ccmmx "))
    # Four of five agree; by chance, (2 * 3 + 3 * 2) / 25 would.
    assert figures["kappa"] == round((0.8 - 0.48) / (1 - 0.48), 3)
    assert (figures["cells"], figures["raw_agreement"], figures["split_cells"]) == (5, 80.0, None)
    assert figures["confusion"]["missing"]["correct"] == figures["false_correct"] == 1
    assert "kappa 0.615 (95% interval" in calibrate("recorded", as_json=False)


def test_labels_change_no_score_and_rulings_change_no_kappa(recorded, calibrate):
    scores = list(Score.objects.values())
    before = calibrate("recorded", rows(recorded, "mccmmm"))
    assert list(Score.objects.values()) == scores

    cell = Verdict.objects.get(book=recorded.books[0], claim__code="K-1")
    rulings.append_ruling(cell, "missing", "Not there.", reviewer=None, rulings_seen=0)
    assert calibrate("recorded") == before


def test_two_raters_are_compared_with_each_other(recorded, calibrate):
    calibrate("recorded", rows(recorded, "cccmmm"))
    second = calibrate("recorded", rows(recorded, "ccmm  "), "--rater", "second")
    assert (second["cells"], second["raters"]) == (4, 1)

    both = calibrate("recorded")
    [pair] = both["between_raters"]
    assert (pair["raters"], pair["cells"], pair["kappa"]) == ([1, 2], 4, 0.5)
    assert [rater["kappa"] for rater in both["by_rater"]] == [1.0, 0.5]
    assert (both["cells"], both["false_correct"]) == (6, 1)


def test_a_corrected_label_counts_and_the_first_stays_on_record(recorded, calibrate):
    calibrate("recorded", rows(recorded, "mccmmm"))
    calibrate("recorded", rows(recorded, "cccmmm").upper())
    assert calibrate("recorded")["kappa"] == 1.0
    assert Label.objects.count() == 7


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("absent,1,K-1,correct,", "line 3: This benchmark has no entry 'absent'"),
        ("{slug},4,K-1,correct,", "has no run 4"),
        ("{slug},1,K-9,correct,", "has no claim 'K-9'"),
        ("{slug},1,k-1,missing,", "a different rating"),
    ],
)
def test_a_row_that_fits_no_cell_is_named_and_nothing_is_stored(recorded, calibrate, row, cause):
    with pytest.raises(InputError, match=cause):
        calibrate("recorded", rows(recorded, "c") + row.format(slug=recorded.slug))
    assert not Label.objects.exists()


def test_what_is_absent_is_named(recorded, calibrate, tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        calibrate("recorded", tmp_path / "absent.csv")
    with pytest.raises(InputError, match="no benchmark 'glass'"):
        calibrate("recorded", slug="glass")
    with pytest.raises(Conflict, match="No cell has a rating"):
        calibrate("recorded")
    with pytest.raises(Conflict, match="No rated cell has a verdict from offline"):
        calibrate("offline", rows(recorded, "cc"))


def test_an_imported_judge_is_measured_on_the_cells_that_it_has(recorded, calibrate):
    upload = make_entry(recorded.benchmark)
    figures = calibrate("recorded", rows(recorded, "cccmmm") + rows(upload, "cc"))
    assert (figures["cells"], figures["unjudged_cells"]) == (6, 2)


@pytest.mark.parametrize("visibility", ["public", "sealed"], ids=["queued", "never queued"])
def test_the_offline_judge_judges_what_it_lacks_with_no_worker(calibrate, visibility):
    entry = make_entry(make_benchmark(visibility=visibility))
    figures = calibrate("offline", rows(entry, "ccccmm"))
    assert (figures["kappa"], figures["cells"]) == (1.0, 6)


def test_an_llm_judge_is_asked_once_and_only_about_the_labelled_cells(
    benchmark,
    calibrate,
    provider,
    capsys,
    client,
):
    entry = make_entry(benchmark, [book_quoting("K-1", "K-2") for _ in range(3)])
    judge = make_llm_judge(provider, passes=3)

    figures = calibrate("model", rows(entry, "ccm"))
    assert (figures["kappa"], figures["cells"], figures["split_cells"]) == (1.0, 3, 0)
    assert "Estimate:" in capsys.readouterr().err
    assert calibrate("model") == figures
    assert "Estimate:" not in capsys.readouterr().err
    assert judge.attempts.count() == 3 * 3

    switch_judge.make_official(benchmark, judge, OPERATOR, approved=True)
    Job.objects.filter(state="waiting").update(state="running")
    drain()
    assert entry.scores.filter(board__judge=judge).exists()
    assert judge.attempts.count() == 3 * 6 * 3


def test_declining_the_estimate_spends_nothing(benchmark, calibrate, provider, monkeypatch):
    entry, judge = make_entry(benchmark), make_llm_judge(provider)
    typed = io.StringIO("n\n")
    typed.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", typed)
    with pytest.raises(Exception, match="Nothing was judged"):
        calibrate("model", rows(entry, "ccm"))
    assert not judge.jobs.exists()


def test_judging_that_waits_for_approval_is_not_started(benchmark, calibrate, provider):
    judge = make_llm_judge(provider, official_for=benchmark)
    with pytest.raises(Conflict, match="waits for approval"):
        calibrate("model", rows(make_entry(benchmark), "ccm"))
    assert not judge.attempts.exists()
