"""Tables as people write them give what was meant, or a message that names the cause."""

import json

import pytest

from judging.core.errors import InputError
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.results import read_graded
from tests.support.workbooks import workbook

ADE = "experiment_id,task_id,result,passed,cost,agent,model_name,db_type,used_mcp;"


def read(*tables, **options):
    """Rows end with `;`."""
    data = [t if isinstance(t, bytes) else t.replace(";", "\n").encode() for t in tables]
    files = {f"t{number}": each for number, each in enumerate(data, 1)}
    return read_graded(files, Options(**options), named=files)


def passes(tasks):
    return {e.metadata.system_name: [sum(run.values()) for run in e.runs] for e in tasks.entries}


def warned(tasks):
    return "\n".join(tasks.warnings)


def two_blocks(column, first, second):
    return f"entry,item,result,{column};a,x,1,{first};a,y,1,{first};a,x,0,{second};a,y,1,{second}"


def test_csv_json_and_excel_give_the_same():
    headings = ["System", "Task ID", "Trial", "Score", "Cost (USD)", "warehouse-cost", "Area"]
    rows = [["Fox", "x", 2, 0.5, 1, 0.25, "p"], ["Fox", "x", 1, 1, 2, 0.5, "p"]]
    records = [dict(zip(headings, row, strict=True)) for row in rows]
    tasks = read(";".join(",".join(map(str, row)) for row in [headings, *rows]))
    [entry] = tasks.entries
    assert (entry.scores, tasks.strata, tasks.warnings) == ([{"x": 1}, {"x": 0.5}], ["area"], [])
    assert (entry.metadata.model_cost, entry.metadata.warehouse_cost) == ((2, 1), (0.5, 0.25))
    assert tasks.summary[:3] == [
        "Read 1 table: 1 entry and 1 task.",
        "Fox: 2 runs, mean score 75.0%, model cost $3.00, warehouse cost $0.75.",
        "Scale: scores from 0 to 1, with no pass mark.",
    ]
    lines = "\r\n".join(map(json.dumps, records))
    for saved in (
        workbook(Notes=[["Hello"]], Data=[["Results"], headings, *rows]),
        lines.encode("utf-8-sig"),
        lines.encode("utf-16"),
        json.dumps(records).encode(),
        json.dumps({"rows": [{"metadata": each} for each in records]}).encode(),
    ):
        assert read(saved) == tasks


def test_an_entry_is_named_by_a_column_its_sheet_or_the_flag():
    sheets = workbook(Fox=[["task", "passed"], ["x", True]], Owl=[["task", "passed"], ["x", False]])
    assert passes(read(sheets)) == {"Fox": [1], "Owl": [0]}
    assert passes(read("task,passed;x,yes", entry="Fox")) == {"Fox": [1]}
    with pytest.raises(InputError, match=r"Nothing here names the entry.*--entry"):
        read("task,passed;x,yes")


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        ("model", ("big", "small"), {"a (big)": [2], "a (small)": [1]}),
        ("Temperature", ("0", "0.7"), {"a (temperature 0)": [2], "a (temperature 0.7)": [1]}),
        ("prompt", ("", "be brief"), {"a (no prompt)": [2], "a (be brief)": [1]}),
        ("flavour", ("plain", "rich"), {"a (plain)": [2], "a (rich)": [1]}),
        ("db", ("DuckDB", "duckdb"), {"a": [2, 1]}),
        ("model", ("big", ""), {"a": [2, 1]}),
        ("host", ("north", "south"), {"a": [2, 1]}),
        ("ran", ("2026-01-01", "2026-01-02"), {"a": [2, 1]}),
        ("seed", ("42", "7"), {"a": [2, 1]}),
        ("Epoch", ("1", "0"), {"a": [1, 2]}),
    ],
)
def test_a_set_up_column_makes_entries_and_other_columns_do_not(column, values, expected):
    assert passes(read(two_blocks(column, *values))) == expected


def test_entry_by_overrides_either_way():
    assert passes(read(two_blocks("model", "big", "small"), entry_by=["entry"])) == {"a": [2, 1]}
    assert passes(read(two_blocks("host", "n", "s"), entry_by=["Host"])) == {
        "a / n": [2],
        "a / s": [1],
    }
    with pytest.raises(
        InputError, match=r"no column 'hots' for --entry-by.*entry, item, result, host"
    ):
        read(two_blocks("host", "n", "s"), entry_by=["hots"])


def test_columns_about_a_task_or_one_trial_make_neither_entries_nor_runs():
    tasks = read("entry,item,result,prompt,attempt,turns;a,x,1,Add,3,9;a,y,0,Sort,1,8")
    assert (passes(tasks), tasks.strata) == ({"a": [1]}, ["prompt", "attempt"])
    assert tasks.summary[-1] == "Columns ignored: turns."
    varying = "entry,item,result,mode,attempt;a,x,1,p,1;a,y,1,q,2;a,z,1,p,1"
    varying += ";a,x,0,q,2;a,y,0,q,2;a,z,0,p,1"
    assert passes(read(varying)) == {"a": [3, 0]}
    tasks = read("entry,dataset,id,result;a,p,1,pass;a,q,1,fail")
    assert tasks.entries[0].runs == [{"p/1": True, "q/1": False}]
    assert passes(read("entry,item,result;a,x,1", "entry,item,result;a,y,1")) == {"a": [2]}


def test_ade_benchs_variants_time_outs_and_unknown_models_and_costs():
    first = f"{ADE}e,x,pass,2,1,bot,big,duck,False;e,y,fail,0,0,bot,default,duck,False;e,z,,0,0,,,,"
    second = f"{ADE}f,x,pass,2,1,bot,big,snow,False;f,y,pass,2,2,bot,big,snow,False;f,z,,0,0,,,,"
    tasks = read(first, second)
    assert passes(tasks) == {"bot (duck)": [1], "bot (snow)": [2]}
    assert [entry.metadata.model_cost for entry in tasks.entries] == [(), (3,)]
    assert "t1, line 3: ADE-bench wrote the model default" in warned(tasks)
    assert "t1, line 3: The model cost of 1 trial" in warned(tasks)
    assert passes(read(first, second, entry_by=["agent", "model_name"])) == {"bot / big": [1, 2]}
    older = read(second, second.replace("False", "True"))
    assert list(passes(older)) == ["bot (used_mcp False)", "bot (used_mcp True)"]


@pytest.mark.parametrize(
    "total",
    ["a,Average,0.5", "a,TOTAL:,1", "a,Mean,50%", "Total,,1/2", "a,Grand Total,", "Average,x,1"],
)
def test_a_total_row_is_left_out_and_named(total):
    tasks = read(f"entry,item,score;a,x,1;a,y,0;{total}", pass_mark="0.7")
    assert tasks.entries[0].runs == [{"x": True, "y": False}] and len(tasks.entries) == 1
    assert "line 4: The row" in warned(tasks) and "was left out" in warned(tasks)


@pytest.mark.parametrize(
    "rows", ["a,x,fail;a,total,pass", "a,mean,0.9;a,x,0.2", "a,x,1;a,sum-total,1"]
)
def test_a_task_that_is_only_named_like_a_total_stays(rows):
    assert len(read(f"entry,item,result;{rows}", pass_mark="0.5").items) == 2


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (
            "a,x,.9;a,y,.4;b,x,12;b,y,31.5",
            {"pass_mark": "0.7"},
            "a has 0.9, 0.4, but b has 31.5, 12",
        ),
        ("a,x,.9;a,y,.8;a,z,85", {}, "two scales"),
        ("a,x,.9;a,y,1", {"pass_mark": "70"}, "pass mark 70 is above every score"),
        ("a,x,90;a,y,40", {"pass_mark": "0.7"}, "write it as 70%"),
        ("a,x,9;a,y,4", {"pass_mark": "70", "max_score": "10"}, "above every score"),
        ("a,x,9;a,y,4", {}, "line 2: Scores reach 9. Give --max-score"),
        ("a,x,104", {"max_score": "100"}, "line 2: The score 104 is impossible"),
        ("a,x,120%", {}, "120 is impossible"),
        ("a,x,-1;a,y,.5", {}, "line 2: The score -1 is below 0"),
        ("a,x,inf", {}, "'inf' is not a result"),
        ("a,x,P", {}, "P could mean pass, or partly correct"),
        ('a,x,"1,250"', {}, "could be 1250 or 1.250"),
        ("a,x,5", {"max_score": "0"}, "above 0"),
        ("a,x,5", {"max_score": "ceiling"}, "Give it in a column ceiling"),
    ],
)
def test_scores_that_fit_no_one_scale_are_refused(rows, options, message):
    with pytest.raises(InputError, match=message):
        read(f"entry,item,score;{rows}", **options)


@pytest.mark.parametrize(
    ("table", "options", "scores", "passed", "warning"),
    [
        ("score;a,x,90;a,y,90", {"pass_mark": "95"}, [0.9, 0.9], 0, "above every score"),
        ("score;a,x,80;a,y,100", {}, [0.8, 1], 1, "read as out of 100"),
        ("score;a,x,7;a,y,2", {"pass_mark": "7"}, None, 1, "Only passes and failures were kept"),
        ("score;a,x,.5;a,y,.25", {"max_score": "100"}, [0.005, 0.0025], 0, "two scales"),
        ("score;a,x,7/10;a,y,1.0000000000000002", {"pass_mark": "75%"}, [0.7, 1], 1, ""),
        ("score,max;a,x,-1,5;a,y,4,5", {"pass_mark": "3"}, None, 1, "-1 is below 0"),
        ("score,max;a,x,.5,100;a,y,.25,100", {}, [0.005, 0.0025], 0, "two scales"),
        ("score;a,x,C;a,y,P", {}, [1, 0.5], 1, ""),
        ("score;a,x,P;a,y,F", {}, None, 1, ""),
        ("score,Max Points;a,x,4,5;a,y,10,20", {"pass_mark": "0.7"}, [0.8, 0.5], 1, ""),
        ("score,top;a,x,4,5;a,y,20,20", {"max_score": "top"}, [0.8, 1], 1, ""),
        ("score,passed;a,x,0.9,no;a,y,0.6,yes", {}, [0.9, 0.6], 1, ""),
        ("score,status;a,x,0.9,success;a,y,0.6,success", {}, [0.9, 0.6], 0, ""),
        ("result,points;a,x,pass,3;a,y,timeout,5", {}, None, 1, "1 trial that ended in an error"),
    ],
)
def test_scores_are_shares_of_their_maximum(table, options, scores, passed, warning):
    tasks = read(f"entry,item,{table}", **options)
    [entry] = tasks.entries
    assert [list(run.values()) for run in entry.scores] == ([scores] if scores else [])
    assert passes(tasks) == {"a": [passed]}
    assert warning in warned(tasks) if warning else not tasks.warnings


def test_costs_under_other_headings_are_never_strata():
    tasks = read("entry,item,result,total cost $,query_cost,cost_eur,duration;a,x,1,3,1,9,5")
    about = tasks.entries[0].metadata
    assert (about.model_cost, about.warehouse_cost, tasks.strata) == ((2,), (1,), [])
    tasks = read("entry,item,result,cost_usd;a,x,1,free")
    assert "line 2: The column cost_usd was not read" in warned(tasks) and not tasks.strata


def test_a_repeated_block_or_row_is_named():
    table = "entry,item,result;a,x,1;a,y,0"
    assert "run 2 is identical to run 1" in warned(read(f"{table};a,x,1;a,y,0"))
    assert "run 1 of t2 is identical to run 1 of t1" in warned(read(table, table))
    with pytest.raises(InputError, match="line 4: x comes again here"):
        read(f"{table};a,x,1")


def test_a_name_spelled_two_ways_is_one_name_or_is_pointed_out():
    tasks = read("entry,item,result;Red Fox,T_1,1;red-fox,2,1;Red Fox,3,0;b,t-1,0;b,2.0,0;b,3,0")
    assert passes(tasks) == {"Red Fox": [2], "b": [0]} and len(tasks.items) == 3
    assert "'Red Fox' and 'red-fox' were read as one entry" in warned(tasks)
    tasks = read("entry,item,result;Fox,x,1;Fox,X,1;fox,x,0;fox,X,0")
    assert passes(tasks) == {"Fox": [2], "fox": [0]}
    assert "are different entries" in warned(tasks) and "are different tasks" in warned(tasks)


def test_the_user_chooses_what_becomes_of_a_partial_entry():
    table = "entry,item,result;a,x,1;a,y,0;b,x,1"
    with pytest.raises(InputError, match=r"(?s)b has no row for y.* 1 of 2 tasks.*--partial skip"):
        read(table)
    assert passes(read(table, partial="skip")) == {"a": [1]}
    assert read(table, partial="fail").entries[1].runs == [{"x": True, "y": False}]
    with pytest.raises(InputError, match="No entry ran all 2 tasks"):
        read("entry,item,result;a,y,0;b,x,1", partial="skip")


def test_a_repeated_error_is_one_line():
    names = ["".join(chr(97 + int(digit)) for digit in str(n)) for n in range(100, 400)]
    for rows in (";a,1,{0},", ";a,1,{0},pass;a,1,{0},pass", ";a,1,{0},{0}x"):
        with pytest.raises(InputError, match="This happens 300 times") as caught:
            read("entry,run,item,result" + "".join(map(rows.format, names)))
        assert len(str(caught.value).splitlines()) == 1


def test_a_cluster_column_must_give_each_task_one_cluster():
    table = "entry,item,result,Scenario ID;a,x,1,s;a,y,1,S;a,z,1,"
    tasks = read(table, cluster_by="Scenario ID")
    assert [item.tags[tasks.options.cluster_by] for item in tasks.items] == ["s", "s", "task z"]
    for given, column, message in (
        (table, "scene", "no column 'scene' for --cluster-by"),
        (f"{table};b,x,1,t;b,y,1,s;b,z,1,", "scenario_id", "line 5: .* only one cluster"),
        (table, "entry", "Every task has the same entry"),
    ):
        with pytest.raises(InputError, match=message):
            read(given, cluster_by=column)


@pytest.mark.parametrize(
    "column",
    ["tools", "sandbox", "max_output_tokens", "thinking_budget_tokens", "time_limit_seconds"],
)
def test_a_setting_or_limit_parts_entries_even_when_runs_are_numbered_on(column):
    table = f"entry,run,item,result,{column};a,1,x,1,64;a,1,y,1,64;a,2,x,0,;a,2,y,1,"
    assert passes(read(table)) == {f"a ({column} 64)": [2], f"a (no {column})": [1]}


def test_settings_above_a_json_list_part_entries():
    files = (
        json.dumps({"model": "a", "config": {"temperature": n}, "rows": [{"id": 1, "score": n}]})
        for n in (0, 1)
    )
    assert passes(read(*files)) == {"a (temperature 0)": [0], "a (temperature 1)": [1]}


@pytest.mark.parametrize(
    ("headings", "items", "expected"),
    [
        ("task_id,sample", ["x", "y"], [2, 0]),
        ("task,try", ["x", "y"], [2, 0]),
        ("problem,sample_id", ["x", "y"], [2, 0]),
        ("task,doc_id", ["x/0", "x/1", "y/0", "y/1"], [2]),
        ("task,id", ["x/0", "x/1", "y/0", "y/1"], [2]),
    ],
)
def test_a_second_id_counts_repeats_or_the_tasks_of_a_set(headings, items, expected):
    tasks = read(f"model,{headings},passed;a,x,0,1;a,x,1,0;a,y,1,0;a,y,0,1")
    assert ([item.spec.code for item in tasks.items], passes(tasks)) == (items, {"a": expected})


@pytest.mark.parametrize(
    "table",
    [
        "entry,item,result,model_name;a,x,1,orders;a,y,0,users;b,x,1,orders;b,y,1,users",
        "id,model,question,correct;1,a,x,1;2,a,y,0;3,b,x,1;4,b,y,1",
        "entry,item,status,exact_match;a,x,ok,1;a,y,ok,0;b,x,ok,1;b,y,ok,1",
        "entry,item,result;a,x,WAHR;a,y,FALSCH;b,x,T;b,y,✔\ufe0f",
        "|entry|item|result|;|---|:---:|---|;|a|x|1|;|a|y|0|;|b|x|1|;|b|y|1|",
    ],
)
def test_other_ways_to_write_the_same_table(table):
    tasks = read(table)
    assert (passes(tasks), tasks.warnings) == ({"a": [1], "b": [2]}, [])


@pytest.mark.parametrize("label", ["macro avg", "mean_score", "__total__", "pass@1", "Среднее"])
def test_more_labels_of_a_total(label):
    assert len(read(f"entry,item,score;a,t1,1;a,t2,0;a,{label},0.5").items) == 2


@pytest.mark.parametrize(
    ("table", "warning"),
    [
        ("entry,item,score;a,t1,1;a,t2,0;a,Keskiarvo,0.5", "'Keskiarvo' was read as a task"),
        ("entry,item,status,bleu;a,x,ok,0.1", "may only say that a trial ran"),
        ("entry,item,result,correct;a,x,yes,false;a,y,no,false", "disagree in 1 row"),
        (two_blocks("experiment", "plain", "with-rag"), "'plain', 'with-rag' were read as runs"),
        ("entry,item,result,cost;a,x,1,1.250;a,y,1,950", "'1.250' was read as 1.25"),
        ("entry,item,result,domain;a,x,1,sales;b,x,1,stock", "vary within an item"),
        ("entry,item,score,max_score;a,x,0.8,20;a,y,1,5", "If they are already shares"),
        ("entry,item,score;a,x,90;a,y,0.85;a,z,50", "0.85 are below 1"),
        ("entry,item,score,pass_mark;a,x,90,0.7", "0.7 was read as points, so 90 passes"),
        ("entry,item,score,max,pass_mark;a,x,2,5,1", "100% of the maximum, so 2 out of 5 fails"),
        ("entry,run,item,result;Heron,1,x,1;Herron,2,x,0", "'Heron' and 'Herron' are different"),
        ("entry,item,result;Héron 3.5,x,1;heron-3-5,y,0", "were read as one entry"),
    ],
)
def test_what_could_be_meant_another_way_is_named(table, warning):
    assert warning in warned(read(table))


def test_each_rows_own_mark_is_points_if_any_is_above_1():
    assert passes(read("entry,item,score,max,pass_mark;a,x,1,2,1;a,y,3,5,4")) == {"a": [1]}


def test_a_table_with_a_column_for_each_entry_is_told_what_to_do():
    with pytest.raises(InputError, match="make one row for each result"):
        read("task,Fox,Owl;x,pass,fail")
