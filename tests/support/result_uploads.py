"""A small task board, and the files and pages through which results reach it."""

import html
import json
import re

from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.results import read_graded
from leaderboard.importing.results import import_graded
from tests.support.uploading import post_files

TASKS = ["sort-logs", "pack-files", "trim-video", "mend-index"]


def table(**scores):
    """A CSV with one run for each entry. The tasks are in two scenarios."""
    rows = [
        f"{name},{task},{score},s{at // 2}"
        for name, own in scores.items()
        for at, (task, score) in enumerate(zip(TASKS, own, strict=False))
    ]
    return "\n".join(["entry,item,score,scenario", *rows]).encode()


def make_task_board(slug="chores", **fields):
    """Scores out of 100 pass at 70. Its one entry passes half of the tasks."""
    options = Options(pass_mark="70", max_score="100")
    tasks = read_graded({"first.csv": table(Base=[100, 70, 40, 0])}, options)
    return import_graded(tasks, slug, **fields).benchmark


def terminal_bench_run(folder, *resolved, agent="heron"):
    trials = [
        {"task_id": task, "trial_name": f"{task}.1-of-1", "is_resolved": ok, "failure_mode": "slow"}
        for task, ok in zip(TASKS, resolved, strict=False)
    ]
    about = {"agent_name": agent, "model_name": "zephyr-2"}
    return {
        f"{folder}/results.json": json.dumps({"results": trials}).encode(),
        f"{folder}/run_metadata.json": json.dumps(about).encode(),
    }


def words_of(response):
    """What a person reads on the page, below the site's header."""
    main = response.text.partition("<main")[2].partition("</main>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())


class Page:
    """An upload page in a browser without scripts, which sends its fields back."""

    def __init__(self, client, url):
        self.client, self.url, self.fields = client, url, {}

    def press(self, action="check", files=(), **typed):
        response = post_files(
            self.client, self.url, files, self.fields | typed | {"action": action}
        )
        self.response = self.client.get(response.url) if response.status_code == 302 else response
        self.fields = {}
        if (context := self.response.context) and context.get("draft"):
            self.fields = {k: v for k, v in context["draft"].values.items() if v}
            self.fields |= {"draft": context["draft"].pk, "listed": context["listed"]}
        return words_of(self.response)
