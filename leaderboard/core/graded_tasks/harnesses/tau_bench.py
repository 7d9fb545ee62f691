"""tau-bench: a list of trajectories, each with a reward. Only the file's name says the model."""

import re
from typing import Any

from leaderboard.core.graded_tasks.attempts import Attempt, Reading
from leaderboard.core.graded_tasks.skimming import as_dict, as_list, as_text, dig
from leaderboard.core.graded_tasks.sources import Source

_KEYS = {"task_id", "reward", "trial"}
_NAME = re.compile(r"(.*?)(?:[-_](airline|retail|telecom))?(?:_range_.*)?", re.DOTALL)


def read(source: Source) -> Reading | None:
    trials = as_list(source.document)
    keys = as_dict(trials[0]).keys() if trials else set()
    # With other keys, it is someone's own table, which may name its entries.
    if not (keys >= _KEYS and keys <= {*_KEYS, "info", "traj"}):
        return None
    parts = _NAME.fullmatch(source.path.stem)
    name, domain = parts.groups("") if parts else (source.path.stem, "")

    def attempt(trial: Any) -> Attempt:
        return source.attempt(
            dig(trial, "task_id"),
            dig(trial, "reward"),
            entry=(name, "", ""),
            has_name=False,
            run=as_text(dig(trial, "trial")),
            task_set=domain,
        )

    return Reading("tau-bench file", source.each(trials, attempt))
