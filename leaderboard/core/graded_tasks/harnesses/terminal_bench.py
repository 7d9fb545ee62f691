"""Terminal-Bench: `results.json` has the trials, and `run_metadata.json` names the agent."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from judging.core.errors import Problem
from leaderboard.core.graded_tasks.attempts import Attempt, Reading, short_reason
from leaderboard.core.graded_tasks.skimming import as_list, as_text, dig
from leaderboard.core.graded_tasks.sources import (
    Source,
    amount,
    seconds_between,
    settings_of,
    token_count,
)

METADATA = "run_metadata.json"
PARENT_FOLDER = "parent folder"
_KIND = "Terminal-Bench file"
_DATED = re.compile(r"-(?:\d{8}|\d{4}-\d\d-\d\d)$")
_REPEAT = re.compile(r"\.(\d+)-of-\d+")
_LEADERBOARD_FOLDER = re.compile(r"\d{8}_.+_([^_]+)")  # DATE_AGENT_MODEL


def read(source: Source) -> Reading | None:
    folder, trials = source.path.parent, as_list(dig(source.document, "results"))
    if source.path.name == "results.json" and _is_trial(source.document):
        # RUN/TASK/TRIAL/results.json, which is read when the run has no file of its own.
        folder, trials = folder.parent.parent, [source.document]
    if not (trials and _is_trial(trials[0])):
        return None
    beside = source.other(folder / METADATA)
    about = beside.document if beside else None
    agent = as_text(dig(about, "agent_name"))
    model = as_text(dig(about, "model_name") or dig(about, "agent_kwargs", "model_name"))
    set_up = settings_of(dig(about, "agent_kwargs"))
    set_up.pop("model_name", None)
    # Where the model is null, only a folder's name tells two entries of one agent apart.
    names = (_LEADERBOARD_FOLDER.fullmatch(name) for name in (folder.name, folder.parent.name))
    in_name = next(filter(None, names), None)
    model = model or (in_name[1] if in_name else "")
    reading = Reading(_KIND)
    if in_name:
        set_up["submission"] = in_name[0]
    elif agent and not model:
        set_up[PARENT_FOLDER] = folder.parent.name
        cause = "The model is not named, so runs of this agent in one folder are one entry."
        reading.warnings.append(
            Problem(f"{cause} To part them, give --entry-by folder.", source.name)
        )

    def attempt(trial: Any) -> Attempt:
        repeat = _REPEAT.search(as_text(dig(trial, "trial_name")))
        name = agent or as_text(dig(trial, "agent"))
        return source.attempt(
            dig(trial, "task_id"),
            dig(trial, "is_resolved"),  # `failure_mode` never decides: a time-out can be resolved
            entry=(name or (in_name[0] if in_name else folder.name), model, ""),
            has_name=bool(name),
            set_up=set_up,
            run=repeat[1] if repeat else "",
            batch=source.name if len(trials) > 1 else str(folder),
            reason=short_reason(as_text(dig(trial, "failure_mode"))),
            cost=amount(dig(trial, "cost_usd"), "a cost") or None,
            seconds=seconds_between(dig(trial, "agent_started_at"), dig(trial, "agent_ended_at")),
            tokens=token_count(dig(trial, "total_input_tokens"), dig(trial, "total_output_tokens")),
        )

    reading.attempts = source.each(trials, attempt)
    # `task_ids` may also hold patterns, such as `git-*`.
    asked = map(as_text, as_list(dig(about, "task_ids")))
    left_out = set(map(as_text, as_list(dig(about, "exclude_task_ids"))))
    reading.planned = [("", t) for t in asked if re.fullmatch(r"[\w.-]+", t) and t not in left_out]
    return reading


def join_model_names(readings: list[Reading]) -> None:
    """Runs of one entry may give a model's dated name, or an alias such as `claude-sonnet-4-0`."""
    alike = defaultdict(list)
    for reading in readings:
        if reading.kind == _KIND:
            first = reading.attempts[0]
            agent, model, _ = first.entry
            family = re.sub(r"^.*/|-(?:0|latest)$", "", _DATED.sub("", model))
            alike[agent, first.set_up.get("submission") or family].append(reading)
    for group in alike.values():
        entry = group[0].attempts[0].entry
        models = list(dict.fromkeys(each.attempts[0].entry[1] for each in group))
        if len(models) > 1 and len({m[0] for m in map(_DATED.search, models) if m}) < 2:
            cause = (
                f"The runs of {entry[0]} name the models {' and '.join(models)}, which were read "
                "as one. To keep them apart, import them one at a time."
            )
            group[0].warnings.append(Problem(cause))
            for reading in group:
                reading.attempts = [replace(each, entry=entry) for each in reading.attempts]


def _is_trial(value: object) -> bool:
    return isinstance(value, dict) and value.keys() >= {"task_id", "is_resolved"}
