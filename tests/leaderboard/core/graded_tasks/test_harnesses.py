import io
import json
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from judging.core.errors import InputError
from leaderboard.core.graded_tasks import files, skimming
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.results import read_graded

# Written by inspect-ai 0.3.298 with its mockllm model, which packs it with Zstandard.
FRESH_LOG = Path(__file__).parents[3] / "fixtures/inspect_mockllm.eval"


def read(given, named=(), **options):
    data = {
        k: v if isinstance(v, bytes | Path) else json.dumps(v).encode() for k, v in given.items()
    }
    return read_graded(data, Options(**options), named=named)


def passes(tasks):
    return {e.metadata.system_name: [sum(run.values()) for run in e.runs] for e in tasks.entries}


def said(tasks):
    return "\n".join([*tasks.summary, *tasks.warnings])


def harbor(task, reward, hour=1, model="m-1", **more):
    return {
        "task_name": task,
        "agent_info": {"name": "heron", "version": "2", "model_info": {"name": model}},
        "agent_result": {"cost_usd": 0.5, "n_input_tokens": 90, "n_output_tokens": 10},
        "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
        "exception_info": None if reward else {"exception_type": "AgentTimeoutError"},
        "started_at": f"2026-01-01T0{hour}:00:00Z",
        "finished_at": f"2026-01-01T0{hour}:01:00Z",
    } | more


def terminal_bench(folder, results, **about):
    trials = [{"task_id": task, "is_resolved": ok} for task, ok in results.items()]
    about = {"agent_name": "heron", "model_name": None} | about
    return {f"{folder}/results.json": {"results": trials}, f"{folder}/run_metadata.json": about}


def inspect(values, status="success", **about):
    samples = [
        {"id": id_, "epoch": 1, "scores": {"match": {"value": value}}}
        if value is not None
        else {"id": id_, "epoch": 1, "error": {"message": "The sandbox died."}}
        for id_, value in values.items()
    ]
    return {"status": status, "eval": {"task": "quiz", "model": "m-1"} | about, "samples": samples}


def test_a_harbor_job_gives_runs_in_time_order_and_counts_errors_as_failures():
    tasks = read(
        {
            "job/result.json": {"n_total_trials": 5, "stats": {}},
            "job/config.json": {"job_name": "job"},
            "job/a__x/result.json": harbor("a", None, hour=2, agent_result=None),
            "job/a__y/result.json": harbor("a", 1.0),
            "job/a__y/agent/trajectory.json": b"{cut off",
            "job/a__y/artifacts/answer.csv": b"entry,item,result\nother,z,pass",
            "job/a__y/artifacts/results.json": [{"entry": "other", "item": "z", "result": 1}],
            "job/b__x/result.json": harbor("b", 0.0),
            "job/b__y/result.json": harbor("b", 1.0, hour=2),
        }
    )
    [entry] = tasks.entries
    assert entry.runs == [{"a": True, "b": False}, {"a": False, "b": True}]
    assert entry.reasons == [{"b": "AgentTimeoutError"}, {"a": "AgentTimeoutError"}]
    about = entry.metadata
    assert (about.model, about.version, about.model_cost) == ("m-1", "2", (1.0, 0.5))
    assert (about.tokens, about.seconds) == ((200, 100), (120, 120))
    assert "Errors: 1 trial" in said(tasks) and "has 5 trials, but only 4" in said(tasks)
    assert len(tasks.warnings) == 2


def test_harbor_keeps_part_rewards_and_tells_models_apart():
    tasks = read(
        {
            "j/a__1/result.json": harbor("a", 0.25),
            "j/a__2/result.json": harbor("a", 1, model="m-2", reward_valid=False),
        }
    )
    assert [(e.metadata.model, e.scores) for e in tasks.entries] == [
        ("m-1", [{"a": 0.25}]),
        ("m-2", [{"a": 0.0}]),
    ]
    assert tasks.options.has_pass_mark is False


@pytest.mark.parametrize(
    ("folders", "models", "runs"),
    [
        (("x/1", "x/2"), ("a/m-4-20250514", "m-4-0"), [[1, 0]]),
        (("x/1", "x/2"), ("m-2024-05-13", "m-2024-08-06"), [[1], [0]]),
        (("x/1", "x/2"), ("m", "m-mini"), [[1], [0]]),
        (("x/1", "x/2"), (None, None), [[1, 0]]),
        (("x/1", "y/1"), (None, None), [[1], [0]]),
        (("20250101_heron_big", "20250101_heron_small"), (None, None), [[1], [0]]),
    ],
)
def test_terminal_bench_runs_are_one_entry_only_with_the_same_model(folders, models, runs):
    first = terminal_bench(folders[0], {"a": True}, model_name=models[0])
    tasks = read(first | terminal_bench(folders[1], {"a": False}, model_name=models[1]))
    assert [[sum(run.values()) for run in entry.runs] for entry in tasks.entries] == runs


def test_terminal_bench_counts_each_trial_once_and_notices_tasks_that_never_ran():
    trial = {"r/a/a.1-of-1/results.json": {"task_id": "a", "is_resolved": True}}
    run = terminal_bench("r", {"a": True, "b": None}, task_ids=["a", "b"]) | trial
    assert passes(read(run)) == {"heron": [1]}
    del run["r/results.json"]
    with pytest.raises(InputError, match=r"(?s)no row for b.*--partial skip.*--partial fail"):
        read(run)
    [entry] = read(run, partial="fail").entries
    assert (entry.runs, entry.reasons) == ([{"a": True, "b": False}], [{"b": "not run"}])


def test_a_fresh_inspect_log_gives_the_figures_that_inspect_printed():
    tasks = read({"x.eval": FRESH_LOG})
    assert passes(tasks) == {"mockllm/model": [3, 3]}  # 0.75
    assert "'includes' was read. To read another, give --scorer: rubric.style" in said(tasks)
    tasks = read({"x.eval": FRESH_LOG}, scorer="rubric.facts", cluster_by="scenario")
    assert "2 runs, mean score 87.5%" in said(tasks)
    assert [item.tags["scenario"] for item in tasks.items] == ["x", "x", "y", "y"]
    with pytest.raises(InputError, match="no score 'f1' here"):
        read({"x.eval": FRESH_LOG}, scorer="f1")
    with pytest.raises(InputError, match="damaged or was cut short"):
        read({"x.eval": FRESH_LOG.read_bytes()[:-100]})


def test_inspects_values_errors_and_nan_are_read():
    log = inspect({1: "C", 2: "P", 3: "N", 4: None, 5: 0.25, 6: True, 7: float("nan")})
    [entry] = read({"log.json": log}).entries
    assert list(entry.scores[0].values()) == [1, 0.5, 0, 0, 0.25, 1, 0]
    assert entry.reasons == [{"4": "The sandbox died."}]


def test_inspect_logs_are_tasks_set_ups_or_retries():
    one, other = inspect({1: "C"}), inspect({1: "I"}, task="evals/exam", task_args={"shots": 5})
    assert read({"1.json": one, "2.json": other}).entries[0].runs == [
        {"exam/1": False, "quiz/1": True}
    ]
    hot = inspect({1: "I"}, model_generate_config={"temperature": 1, "max_connections": 9})
    tasks = read({"1.json": one, "2.json": hot})
    assert passes(tasks) == {"m-1 (no temperature)": [1], "m-1 (temperature 1)": [0]}
    failed, retried = inspect({1: "I"}, "error", task_id="x"), inspect({1: "C"}, task_id="x")
    assert passes(read({"1.json": failed, "2.json": retried})) == {"m-1": [1]}
    with pytest.raises(InputError, match="for exam, but the board is for quiz"):
        read({"2.json": other}, known_task_set="quiz")


def test_an_inspect_log_that_was_cut_off_is_read_from_its_journal_within_a_limit(monkeypatch):
    log, packed = inspect({1: "C", 2: "I"}), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": log["eval"]}))
        archive.writestr("_journal/summaries/1.json", json.dumps(log["samples"]) + " " * 9000)
    tasks = read({"x.eval": packed.getvalue()})
    assert passes(tasks) == {"m-1": [1]} and "did not finish" in said(tasks)
    for budget, message in (({"unpacked": 5000}, "unpack to over"), ({"values": 5}, "values")):
        monkeypatch.setattr(files, "Budget", lambda budget=budget: skimming.Budget(**budget))
        with pytest.raises(InputError, match=message):
            read({"x.eval": packed.getvalue()})


def test_a_swe_bench_report_counts_every_instance_and_is_named_by_its_file():
    report = {"submitted_ids": ["a", "b", "c"], "resolved_ids": ["a"], "error_ids": ["b"]}
    report |= {"incomplete_ids": ["d"], "total_instances": 4}
    tasks = read({"gpt-4.1.json": report, "x/gpt-5.run1.json": report, "heron/report.json": report})
    assert passes(tasks) == {"gpt-4.1": [1], "gpt-5": [1], "heron": [1]}
    assert tasks.entries[0].reasons == [{"b": "error", "d": "not submitted"}]
    assert passes(read({"1.json": report, "2.json": report}, entry="Owl")) == {"Owl": [1, 1]}
    with pytest.raises(InputError, match="counts 9 instances, but lists only 4"):
        read({"r.json": report | {"total_instances": 9}})
    logs = {f"run/owl/{id_}/report.json": {id_: {"resolved": id_ == "a"}} for id_ in "ab"}
    assert passes(read(logs)) == {"owl": [1]}


def test_tau_bench_files_join_by_model_and_transcripts_are_not_kept(tmp_path):
    def trials(reward, text=""):
        return [{"task_id": 0, "trial": n, "reward": reward, "traj": [text] * 40} for n in (1, 0)]

    tasks = read({"owl-airline.json": trials(1.0), "owl-retail.json": trials(0.0)})
    assert tasks.entries[0].runs == [{"airline/0": True, "retail/0": False}] * 2
    (large := tmp_path / "owl.json").write_text(json.dumps(trials(1.0, "x" * 100_000)))
    tracemalloc.start()
    tasks = read({"owl.json": large})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert passes(tasks) == {"owl": [1, 1]} and peak < large.stat().st_size / 4


@pytest.mark.parametrize(
    "data", [b"# Notes\nHello", b'{"a": 1}', b"[1, 2]", b"%PDF-1.7", b"", b"PK\x05\x06" + bytes(18)]
)
def test_an_unknown_file_gets_the_list_of_what_can_be_read(data):
    with pytest.raises(InputError, match=r"(?s)^x\.json.*These can be read: a Terminal-Bench"):
        read({"x.json": data}, named=["x.json"])


def test_in_a_folder_other_files_are_named_and_damaged_ones_refused():
    folder = {"f/r.csv": b"entry,item,result\na,t,pass", "f/README.md": b"Hi", "f/k.json": {"a": 1}}
    assert read(folder).warnings == ["No results were found in f/k.json."]
    with pytest.raises(InputError, match=r"f/a/result\.json: This file is empty"):
        read(folder | {"f/a/result.json": b""})
    for data, message in (
        (b'[{"task_id": 0, "reward"', "damaged or was cut short"),
        (b'{"m": {"a": {"resolved": true}, "a": {"resolved": false}}}', "'a' appears twice"),
        (b'{"m": {"a": {"resolved": true, "cost": -1}}}', "'-1' is impossible as a cost"),
    ):
        with pytest.raises(InputError, match=f"f/x.json.*{message}"):
            read(folder | {"f/x.json": data})
