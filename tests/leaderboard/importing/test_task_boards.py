"""Later imports onto a task board: its options, its entries and corrections."""

from io import StringIO

import pytest
from django.core.management import call_command

from judging.core.errors import InputError
from judging.models import AuditEvent, Benchmark, Vote
from leaderboard.access import OPERATOR
from leaderboard.boards import first_board, listed_scores
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.verify import verify
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark
from leaderboard.models import Entry, RecordChange

pytestmark = pytest.mark.django_db

ADE = "task_id,result,agent,model_name,db_type;"
DUCK, SNOW = (
    f"{ADE}x,pass,bot,m,duck;y,pass,bot,m,duck",
    f"{ADE}x,fail,bot,m,snow;y,pass,bot,m,snow",
)


@pytest.fixture
def run(tmp_path):
    def command(*given):
        """Tables, whose rows end with `;`, and flags."""
        arguments = list(given)
        for number, text in enumerate(each for each in given if ";" in each):
            arguments[number] = tmp_path / f"{number}.csv"
            arguments[number].write_text(text.replace(";", "\n"))
        call_command("import_results", *arguments, "--slug=b", stdout=(output := StringIO()))
        return output.getvalue()

    return command


def board(field="run_recalls"):
    scores = listed_scores(first_board(Benchmark.objects.get(slug="b")))
    return {score.entry.system_name: getattr(score, field) for score in scores}


def as_stored_by_1_0_0():
    Benchmark.objects.update(pass_mark="", max_score="")
    Entry.objects.update(extras={})
    Vote.objects.update(score=None, failure_reason="")


def test_an_import_first_says_what_it_understood_and_a_dry_run_stops_there(run):
    table = "entry,item,result,turns;a,x,pass,3;a,y,fail,4"
    dry = run(table, "--dry-run").splitlines()
    assert dry == [
        "Read 1 table: 1 entry and 2 tasks.",
        "a: 1 run, 1 of 2 trials passed (50.0%).",
        "Scale: pass or fail.",
        "Columns ignored: turns.",
        "This was a dry run, so nothing was imported.",
    ]
    assert not Benchmark.objects.exists()
    assert run(table).splitlines()[:4] == dry[:4]


def test_replace_corrects_results_and_runs_in_the_open(run, client, tmp_path):
    first = "entry,item,score;a,x,1;a,y,.2;b,x,0;b,y,0;c,x,1;c,y,0;c,x,1;c,y,0"
    corrected = "entry,item,score;a,x,1;a,y,.4;b,x,0;b,y,0;c,x,1;c,y,0"
    run(first)
    with pytest.raises(
        InputError, match=r"(?s)'a' .* 1 task: y.*'c' already has 2 runs.*--replace"
    ):
        run(corrected)
    with pytest.raises(InputError, match="--replace"):
        run(corrected, "--dry-run")
    assert "would replace the results of a, c" in run(corrected, "--dry-run", "--replace")
    output = run(corrected, "--replace", "--reason=The grader had a bug.")
    assert "0 added, 2 updated, 1 unchanged" in output and "Replaced the results of a, c" in output
    assert board() == {"a": [0.7], "c": [0.5], "b": [0]}
    assert Benchmark.objects.get().run_count == 1
    change = RecordChange.objects.get(entry__slug="a")
    [cells] = change.earlier_cells.values()
    assert (change.earlier_recall, cells["y"]["scores"]) == (0.6, [0.2])
    assert AuditEvent.objects.filter(action="record.replaced").count() == 2
    for page in ("/b/b/", "/b/b/entries/a/"):
        assert "The grader had a bug." in client.get(page).text
    assert "3 unchanged" in run(corrected, "--replace") and RecordChange.objects.count() == 2
    save(Export(first_board(Benchmark.objects.get()), OPERATOR).files(), tmp_path / "out")
    findings = verify(tmp_path / "out")
    assert (findings.faults, findings.differences) == ([], [])


def test_a_replace_that_fails_changes_nothing(run):
    run("entry,item,result;a,x,pass")
    Entry.objects.create(benchmark=Benchmark.objects.get(), slug="b", system_name="b")
    with pytest.raises(InputError, match="An uploaded entry already has this name"):
        run("entry,item,result;a,x,fail;b,x,fail", "--replace")
    assert (board(), RecordChange.objects.count()) == ({"a": [1]}, 0)


def test_a_board_keeps_its_options_until_every_entry_is_replaced(run, tmp_path):
    a, b = "entry,item,score,scene;a,x,9,p;a,y,6,q", "entry,item,score;b,x,7;b,y,3"
    run(a, "--max-score=10", "--pass-mark=7", "--cluster-by=scene")
    assert "Warning" not in run(b) + run(b, "--pass-mark=70%")
    assert (board(), board("mean_score")) == ({"a": [0.5], "b": [0.5]}, {"a": 0.75, "b": 0.5})
    with pytest.raises(InputError, match="built with --pass-mark 7, so 6 cannot be used"):
        run(b, "--pass-mark=6")
    with pytest.raises(InputError, match=r"must apply to every entry, but these are not .*: b"):
        run(a, "--pass-mark=6", "--replace")
    run(a, b, "--pass-mark=6", "--replace")
    assert board() == {"a": [1], "b": [0.5]}
    save(Export(first_board(Benchmark.objects.get()), OPERATOR).files(), tmp_path / "out")
    copy = import_benchmark(tmp_path / "out", "copy").benchmark
    assert (copy.pass_mark, copy.max_score, copy.cluster_by) == ("6", "10", "scene")


def test_variants_are_found_again_whether_they_come_together_or_apart(run):
    run(DUCK)
    assert "differs in db_type from bot" in run(SNOW)
    assert "0 added, 0 updated, 1 unchanged" in run(SNOW)
    assert "0 added" in run(SNOW, DUCK)
    assert "0 added, 0 updated, 1 unchanged" in run(DUCK)
    assert board() == {"bot (duck)": [1], "bot (snow)": [0.5]}
    assert Entry.objects.get(system_name="bot (duck)").slug == "bot-m"


def test_variants_that_1_0_0_merged_are_parted_by_replace(run):
    run(DUCK, SNOW, "--entry-by", "agent", "model_name")
    as_stored_by_1_0_0()
    with pytest.raises(InputError, match="--replace"):
        run(DUCK, SNOW)
    run(DUCK, SNOW, "--replace")
    assert board() == {"bot (duck)": [1], "bot (snow)": [0.5]}


def test_a_board_from_1_0_0_finds_its_entries_and_gets_scores_only_for_all(run):
    a, b = "entry,item,score;a,x,.9;a,y,.5", "entry,item,score;b,x,.6;b,y,.2"
    run(a, "--pass-mark=0.7")
    as_stored_by_1_0_0()
    assert "0 added, 0 updated, 1 unchanged" in run(a, "--pass-mark=0.7")
    assert "keeps only passes and failures" in run(b)
    with pytest.raises(InputError, match="must apply to every entry"):
        run(b, "--max-score=1")
    run(a, b, "--max-score=1")
    assert (board("mean_score"), RecordChange.objects.count()) == ({"a": 0.7, "b": 0.4}, 0)


def test_names_with_the_same_slug_stay_apart_however_they_are_imported(run):
    c, plus, sharp = (f"entry,item,result;{name},x,pass" for name in ("C", "C++", "C#"))
    run(c)
    assert "C++ is a new entry, though the board has C." in run(plus)
    assert "1 added, 0 updated, 2 unchanged" in run(plus, sharp, c)
    for table in (c, plus, sharp):
        assert "0 added, 0 updated, 1 unchanged" in run(table)
    assert set(board()) == {"C", "C++", "C#"}
    Entry.objects.filter(slug="c").update(system_name="Plain C")
    assert "0 added" in run(c)


def test_a_board_from_1_0_0_still_compares_the_mark_with_the_score_itself(run):
    # That version read the maximum as a tag.
    run("entry,item,result,tags;a,x,1,max_score=5|area=p;a,y,0,max_score=2|area=q")
    table = "entry,item,score,max_score,area;a,x,1,5,p;a,y,0,2,q"
    output = run(table, "--pass-mark=1")
    assert "read as points, so 1 out of 5 passes" in output
    assert "0 added, 0 updated, 1 unchanged" in output
    assert board() == {"a": [0.5]}
