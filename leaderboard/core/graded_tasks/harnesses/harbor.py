"""Harbor: a job's folder has a folder for each trial, each with a `result.json`."""

from typing import Any

from judging.core.errors import Problem
from leaderboard.core.graded_tasks.attempts import Attempt, Reading, short_reason
from leaderboard.core.graded_tasks.skimming import as_dict, as_list, as_text, dig
from leaderboard.core.graded_tasks.sources import (
    Source,
    amount,
    seconds_between,
    settings_of,
    token_count,
    total,
)


def read(source: Source) -> Reading | None:
    document = as_dict(source.document)
    if "n_total_trials" in document:
        return _totals(source, document["n_total_trials"])
    if "task_name" not in document or not document.keys() & {"agent_info", "verifier_result"}:
        return None
    reading = Reading("Harbor trial")
    rewards = as_dict(dig(document, "verifier_result", "rewards"))
    names = ["reward"] if "reward" in rewards and not source.options.scorer else list(rewards)
    reward = rewards.get(source.choose_scorer(names, reading))
    if document.get("reward_valid") is False:  # graded, but after an error such as a rate limit
        reward = None
    job = source.path.parent.parent

    def attempt(trial: Any) -> Attempt:
        agent, steps = dig(trial, "agent_info"), as_list(dig(trial, "step_results")) or [trial]
        used = [dig(step, "agent_result") for step in steps]
        costs = [amount(dig(each, "cost_usd"), "a cost") for each in used]
        tokens = (dig(each, key) for each in used for key in ("n_input_tokens", "n_output_tokens"))
        name, version = as_text(dig(agent, "name")), as_text(dig(agent, "version"))
        return source.attempt(
            trial["task_name"],
            reward,  # an agent that timed out is still graded
            entry=(name or job.name, as_text(dig(agent, "model_info", "name")), ""),
            has_name=bool(name),
            about_entry={"version": version} if version not in ("", "unknown") else {},
            set_up=settings_of(dig(trial, "config", "agent", "kwargs")),
            batch=str(job),
            started=as_text(dig(trial, "started_at")),
            reason=short_reason(as_text(dig(trial, "exception_info", "exception_type"))),
            cost=total(costs),
            seconds=seconds_between(dig(trial, "started_at"), dig(trial, "finished_at")),
            tokens=token_count(*tokens),
        )

    reading.attempts = source.each([document], attempt)
    return reading


def _totals(source: Source, planned: object) -> Reading:
    """The job's own file has no trials, but shows whether some are missing."""
    reading = Reading("Harbor job")
    prefix = source.name.removesuffix(source.path.name)
    inside = (name.removeprefix(prefix) for name in source.files if name.startswith(prefix))
    found = sum(name.partition("/")[2] == "result.json" for name in inside)
    if isinstance(planned, int) and found < planned:
        cause = (
            f"This job has {planned:,} trials, but only {found:,} were found. Give the job's whole "
            "folder. A task with no trial at all is not counted."
        )
        reading.warnings.append(Problem(cause, source.name))
    return reading
