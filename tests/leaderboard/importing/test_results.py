import random
from io import StringIO
from statistics import fmean

import pytest
from django.core.management import call_command

from judging.core.errors import InputError
from judging.models import Benchmark, Vote
from leaderboard.access import OPERATOR
from leaderboard.boards import first_board, listed_scores
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.verify import verify
from leaderboard.core.stats.scoring import strata
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark, import_results
from tests.support.figures import board_figures

pytestmark = pytest.mark.django_db

HEADER = "entry,run,item,result\n"
ADE_HEADER = "task_id\tresult\ttests\tpassed\tcost\tagent\tmodel_name\tplugin_set\n"


@pytest.fixture
def table(tmp_path):
    def write(text, name="results.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def runs_by_entry(benchmark):
    return {s.entry.slug: s.run_recalls for s in listed_scores(first_board(benchmark))}


def bootstrap(shares):
    """The protocol's interval, as a plain loop."""
    draw, n = random.Random(0), len(shares)
    means = sorted(sum(shares[draw.randrange(n)] for _ in range(n)) / n for _ in range(10_000))
    return means[250], means[9749]


def test_the_figures_match_a_calculation_by_other_means(table):
    draw = random.Random(7)
    items = [f"task{n:02}" for n in range(20)]
    skills = {"strong": 0.9, "fair": 0.75, "weak": 0.15}
    marks = {
        name: {item: [round(draw.random() * 0.9 + s / 2, 2) for _ in range(4)] for item in items}
        for name, s in skills.items()
    }
    lines = [
        f"{name},{run},{item},{mark},0.25,{'hard' if item < 'task08' else 'easy'}\n"
        for name, by_item in marks.items()
        for item, by_run in by_item.items()
        for run, mark in enumerate(by_run, 1)
    ]
    draw.shuffle(lines)
    path = table("entry,run,item,result,cost,level\n" + "".join(lines))
    board = first_board(import_results([path], "tasks", pass_mark="0.7").benchmark)

    passed = {
        name: [[mark >= 0.7 for mark in by_item[item]] for item in items]
        for name, by_item in marks.items()
    }
    shares = {name: [fmean(runs) for runs in rows] for name, rows in passed.items()}
    beats = {
        (a, b): bootstrap([x - y for x, y in zip(shares[a], shares[b], strict=True)])[0] > 0
        for a in skills
        for b in skills
        if a != b
    }
    scores = list(listed_scores(board))
    assert [score.entry.slug for score in scores] == sorted(skills, key=lambda n: -sum(shares[n]))
    assert any(beats.values())
    for score in scores:
        name = score.entry.slug
        rows = passed[name]
        assert score.mean_recall == pytest.approx(fmean(shares[name]))
        assert (score.ci_low, score.ci_high) == pytest.approx(bootstrap(shares[name]))
        assert score.run_recalls == pytest.approx([fmean(run) for run in zip(*rows, strict=True)])
        assert score.pass_all == pytest.approx(fmean(map(all, rows)))
        assert score.pass_any == pytest.approx(fmean(map(any, rows)))
        assert score.entry.total_cost == 20
        hard = strata(score.tally, board.claim_set.tags, ["level"])["level"]["hard"]
        assert (hard.claims, hard.mean_recall) == (8, pytest.approx(fmean(shares[name][:8])))
        better = sum(beats.get((other, name), 0) for other in skills)
        worse = sum(beats.get((name, other), 0) for other in skills)
        assert score.standing.rank_range(3) == (1 + better, 3 - worse)


def test_each_ade_bench_file_is_a_run_and_passed_is_not_the_result(table):
    row = "{}\t{}\t5\t4\t0.5\tclaude\tm-1\tnone\n".format
    first = table(ADE_HEADER + row("a1", "pass") + row("a2", "fail"), "1.tsv")
    second = table(ADE_HEADER + row("a1", "fail") + row("a2", ""), "2.tsv")
    output = StringIO()
    call_command("import_results", first, second, "--slug=ade", stdout=output)
    assert "Errors: 1 trial with no result, counted as failed." in output.getvalue()
    benchmark = Benchmark.objects.get()
    assert (benchmark.kind, benchmark.run_count) == ("tasks", 2)
    assert runs_by_entry(benchmark) == {"claude-m-1-none": [0.5, 0]}


@pytest.mark.parametrize("runs", [1, 2])
def test_with_one_run_the_board_hides_what_needs_several(table, client, runs):
    rows = "".join(f"a,{run},t1,pass\n" for run in range(runs))
    import_results([table(HEADER + rows)], "tasks")
    page = client.get("/b/tasks/").text.lower()
    assert ["any-run" in page, "run variance" in page] == [runs > 1] * 2


def test_a_later_table_adds_entries_and_runs(table):
    first = table(HEADER + "a,1,t1,pass\na,1,t2,fail\n", "1.csv")
    second = table(HEADER + "a,2,t1,pass\na,2,t2,pass\nb,1,t1,fail\nb,1,t2,fail\n", "2.csv")
    import_results([first], "tasks")
    assert import_results([first], "tasks").unchanged == 1
    with pytest.raises(InputError, match="give the earlier runs as well"):
        import_results([second], "tasks")
    benchmark = import_results([first, second], "tasks").benchmark
    assert runs_by_entry(benchmark) == {"a": [0.5, 1], "b": [0]}
    assert (benchmark.run_count, Vote.objects.count()) == (2, 6)
    with pytest.raises(InputError, match="already has 2 runs"):
        import_results([first], "tasks")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("b,1,t1,pass\n", "b has no row for t2"),
        (
            "b,1,t1,pass\nb,1,t2,pass\nb,1,t3,pass\n",
            "line 4: The board does not have 1 of these tasks: t3",
        ),
    ],
)
def test_a_later_table_must_cover_the_same_items(table, rows, message):
    import_results([table(HEADER + "a,1,t1,pass\na,1,t2,fail\n")], "tasks")
    with pytest.raises(InputError, match=message):
        import_results([table(HEADER + rows)], "tasks")


def test_a_wrong_file_or_benchmark_is_named(table, benchmark, tmp_path):
    path = table(HEADER + "a,1,t1,pass\n")
    with pytest.raises(InputError, match=r"(?s)given twice.*absent\.csv: This file cannot be read"):
        import_results([path, path, tmp_path / "absent.csv"], "tasks")
    with pytest.raises(InputError, match="pottery is a benchmark of books"):
        import_results([path], benchmark.slug)


def test_a_board_of_tasks_exports_verifies_and_imports_as_the_same(table, tmp_path):
    rows = [
        f"{entry},{run},{item},{result},{tag}\n"
        for entry, runs in (("Ünï/code: 1", 2), ("template", 1))
        for run in range(runs)
        for item, result, tag in (("sum of 1/2", "pass", "x"), ("007", "fail", "off"))
    ]
    path = table("entry,run,item,result,shape\n" + "".join(rows))
    board = first_board(import_results([path], "tasks").benchmark)
    save(Export(board, OPERATOR).files(), tmp_path / "out")
    findings = verify(tmp_path / "out")
    assert (findings.faults, findings.differences, findings.records) == ([], [], 2)
    copy = import_benchmark(tmp_path / "out", "copy").benchmark
    assert board_figures(first_board(copy)) == board_figures(board)
    assert copy.kind == "tasks"
