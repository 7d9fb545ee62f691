"""Importing ten times the trials takes at most twelve times as long."""

import json
import random
import time
from io import StringIO

import pytest
from django.core.management import call_command

from judging.models import Vote

ENTRIES, RUNS, TASKS = 4, 3, 300


def trials(tasks):
    draw = random.Random(0)
    for entry in range(ENTRIES):
        for run in range(RUNS):
            for task in range(tasks):
                yield f"agent-{entry}", run, f"task-{task}", draw.randrange(101) / 100


def table(folder, tasks):
    rows = (",".join(map(str, (*trial, 0.25))) for trial in trials(tasks))
    (folder / "results.csv").write_text("\n".join(["entry,trial,task_id,score,cost_usd", *rows]))


def harbor_job(folder, tasks):
    for entry, run, task, reward in trials(tasks):
        (trial := folder / entry / f"{task}__{run}").mkdir(parents=True)
        result = {"task_name": task, "agent_info": {"name": entry}}
        result["verifier_result"] = {"rewards": {"reward": reward}}
        (trial / "result.json").write_text(json.dumps(result))


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("write", [table, harbor_job])
def test_ten_times_the_trials(write, tmp_path, target):
    def seconds(tasks):
        (folder := tmp_path / str(tasks)).mkdir()
        write(folder, tasks)
        started = time.process_time()
        call_command("import_results", folder, f"--slug=b{tasks}", stdout=StringIO())
        return time.process_time() - started

    seconds(10)  # loads the code
    small, large = seconds(TASKS), seconds(10 * TASKS)
    assert Vote.objects.count() == ENTRIES * RUNS * (10 + 11 * TASKS)
    note = f"{ENTRIES * RUNS * 10 * TASKS:,} trials in {large:.1f} s of CPU"
    target(f"a {write.__name__}, time at 10× the trials", large / small, at_most=12, note=note)
