import pytest

from judging.core.errors import InputError
from leaderboard.core.graded_tasks.results import read_results

TABLE = """\
entry,run,item,result,cost,area
Red Fox,1,t1,pass,0.5,sales
Red Fox,1,t2,fail,1.25,stock
Red Fox,2,t1,pass,0.25,sales
Red Fox,2,t2,pass,0.5,stock
"""
ADE_HEADER = "experiment_id task_id result tests passed cost agent model_name plugin_set"


def read(text, **options):
    return read_results({"t.csv": text.encode()}, **options)


def ade(*rows):
    lines = (line.replace(" ", "\t").replace("~", "") for line in (ADE_HEADER, *rows))
    return "\r\n".join(lines).encode()


def test_a_table_gives_entries_runs_costs_and_strata():
    tasks = read(TABLE)
    [entry] = tasks.entries
    assert (entry.slug, entry.metadata.system_name) == ("red-fox", "Red Fox")
    assert entry.runs == [{"t1": True, "t2": False}, {"t1": True, "t2": True}]
    assert entry.metadata.model_cost == (1.75, 0.75)
    assert [item.tags for item in tasks.items] == [{"area": "sales"}, {"area": "stock"}]
    assert (tasks.strata, tasks.warnings) == (["area"], [])


@pytest.mark.parametrize(
    "saved",
    [
        TABLE.replace(",", ";").replace(".", ",").encode("utf-8-sig"),
        TABLE.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        ("Results,,\n\n" + TABLE.replace("entry,run", "Entry , Run") + ",,,\n").encode(),
        TABLE.replace("pass", "TRUE").replace("fail", "FALSE").encode(),
        TABLE.replace("pass", "1").replace("fail", "0.0").replace("x,1,", "x,1.0,").encode(),
        TABLE.replace(",0.", ",$0.").encode(),
    ],
)
def test_a_table_saved_from_a_spreadsheet_reads_the_same(saved):
    assert read_results({"t.csv": saved}) == read(TABLE)


@pytest.mark.parametrize(
    ("scores", "mark"),
    [(("0.7", "0.69"), "0.7"), (("70%", "69%"), "0.7"), (("0.7", "0.1"), "70%"), (("7", "1"), "7")],
)
def test_a_score_at_the_pass_mark_passes(scores, mark):
    tasks = read("entry,item,score\na,t1,{}\na,t2,{}".format(*scores), pass_mark=mark)
    assert tasks.entries[0].runs == [{"t1": True, "t2": False}]


@pytest.mark.parametrize(
    ("rows", "mark", "message"),
    [
        ("a,1,t1,80%,", "70", "Write the pass mark as 70%"),
        ("a,1,t1,8,", "70%", "without %"),
        ("a,1,t1,maybe,", "", "'maybe' is not a result"),
        ('a,1,t1,pass,"1,250"', "", "could be 1250 or 1.250"),
        ("a,1,t1,pass,\na,1,t1,fail,", "", "line 3: a already has a result for t1 in run 1"),
        (",1,t1,pass,", "", "entry is blank"),
        ("a,1,t1,pass,\na,,t2,pass,", "", "run is blank"),
        ("a,1,t1,,", "", "line 2: The result of a on t1 is blank.*--blank-as-fail"),
        ("a,1,t1,pass,\nb,1,t2,pass,", "", "a has no row for t2 in run 1"),
        ("", "", "no rows"),
    ],
)
def test_a_doubtful_row_is_refused_with_its_line(rows, mark, message):
    with pytest.raises(InputError, match=message):
        read(f"entry,run,item,result,cost\n{rows}", pass_mark=mark)


def test_a_blank_counts_as_a_failure_on_request_and_is_still_reported():
    tasks = read("entry,item,result\na,t1,\na,t2,pass", blank_fails=True)
    assert tasks.entries[0].runs == [{"t1": False, "t2": True}]
    assert tasks.warnings == [
        "t.csv, line 2: The result of a on t1 is blank. Counted as a failure."
    ]


def test_runs_are_in_number_order():
    tasks = read("entry,run,item,result\na,10,t,pass\na,2,t,fail")
    assert tasks.entries[0].runs == [{"t": False}, {"t": True}]


def test_only_columns_that_are_constant_for_an_item_are_tags():
    tasks = read("entry,item,result,note,tags\na,t,pass,x,level=hard; sql\nb,t,fail,y,")
    assert tasks.items[0].tags == {"level": "hard", "tags": "sql"}
    assert "note" in tasks.warnings[0]


def test_names_that_slugify_alike_stay_apart():
    tasks = read("entry,item,result\nC++,t,pass\nC,t,fail\n模型,t,pass")
    assert len({entry.slug for entry in tasks.entries}) == 3


def test_each_ade_file_and_each_repeat_is_a_run_and_passed_is_not_the_result():
    first = ade(
        "e1 t1 fail 5 4 0.5 bot big ~",
        "e1 t1 pass 0 0 0.25 bot big ~",
        "e1 t1 pass 5 5 0.0 bot big skills",
    )
    tasks = read_results({"1.tsv": first, "2.tsv": ade("e2 t1 pass 5 5 1 bot big ~")})
    plain, skilled = tasks.entries
    assert [run["t1"] for run in plain.runs] == [False, True, True]
    assert (plain.metadata.model, plain.metadata.model_cost) == ("big", (0.5, 0.25, 1.0))
    assert (skilled.slug, skilled.metadata.system_name) == ("bot-big-skills", "bot + skills")
    assert (skilled.metadata.model_cost, tasks.strata) == ((), [])


def test_an_ade_trial_that_never_started_belongs_to_the_files_agent():
    data = ade("e t1 pass 1 1 1 bot big ~", "e t2 ~ 0 0 0 ~ ~ ~")
    [entry] = read_results({"r.tsv": data}, blank_fails=True).entries
    assert entry.runs == [{"t1": True, "t2": False}]


def test_a_tag_typed_in_another_case_is_the_same_tag():
    assert read(TABLE.replace("0.25,sales", "0.25,Sales.")) == read(TABLE)


def test_points_between_thousands_are_read_or_refused_but_never_guessed():
    table = "entry;item;result;cost\nCafé Owl;t1;pass;0,5\nCafé Owl;t2;pass;{}\n"
    [entry] = read(table.format("1.250,25")).entries
    assert (entry.slug, entry.metadata.model_cost) == ("cafe-owl", (1250.75,))
    with pytest.raises(InputError, match=r"line 3: 1\.300 could be 1300 or 1\.300"):
        read(table.format("1.300"))
