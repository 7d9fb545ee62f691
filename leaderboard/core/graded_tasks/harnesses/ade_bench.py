"""ADE-bench's results.tsv, which is read as a table once its rows are repaired."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from judging.core.errors import Problem
from judging.core.formats.tables import Row
from leaderboard.core.graded_tasks.attempts import Attempt
from leaderboard.core.graded_tasks.columns import is_set_up

SET_UP = ("db_type", "project_type", "prompt_suffix")
# Its `passed` column counts a task's tests, so it is not the result.
IGNORED = ("tests", "passed", "tools")
_ENTRY = ("agent", "model_name", "plugin_set", *SET_UP)
_UNKNOWN_MODEL = "default"


def is_its_table(headings: Collection[str]) -> bool:
    return all(each in headings for each in ("task_id", "result", "agent", "model_name"))


def repaired(rows: list[Row]) -> list[Row]:
    """Give each row its experiment's set-up.

    A trial that broke before it started has blanks there, and one whose output could not be
    parsed has the model `default`.
    """
    keys = [key for key in _ENTRY if key in rows[0].cells]
    keys += [key for key in rows[0].cells if key not in keys and _is_older_set_up(key, rows)]

    def set_up(row: Row) -> tuple[str, ...]:
        return tuple(row.cells[key] for key in keys)

    graded: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for row in rows:
        if row.cells["agent"] and row.cells["result"]:
            graded[row.cells.get("experiment_id", "")].add(set_up(row))
    sure = {
        experiment: {each for each in found if each[1] != _UNKNOWN_MODEL} or found
        for experiment, found in graded.items()
    }
    anywhere = set().union(*sure.values())
    owners: dict[tuple[str, tuple[str, ...]], tuple[str, ...]] = {}

    def owner(experiment: str, own: tuple[str, ...]) -> tuple[str, ...]:
        known = sure.get(experiment, anywhere)
        if own in known:
            return own
        unknown = ("", _UNKNOWN_MODEL) if experiment in sure else ("",)
        fitting = [
            each
            for each in known
            if all(a == b or a in unknown for a, b in zip(own, each, strict=True))
        ]
        return fitting[0] if len(fitting) == 1 else own

    def repair(row: Row) -> Row:
        key = row.cells.get("experiment_id", ""), set_up(row)
        if key not in owners:
            owners[key] = owner(*key)
        return replace(row, cells=row.cells | dict(zip(keys, owners[key], strict=True)))

    return [repair(row) for row in rows]


def _is_older_set_up(key: str, rows: list[Row]) -> bool:
    """Such as `used_mcp`, which has one value in an experiment."""
    if not is_set_up(key):
        return False
    pairs = {(row.cells.get("experiment_id"), row.cells[key]) for row in rows if row.cells[key]}
    return len(pairs) == len({experiment for experiment, _ in pairs})


def as_it_counts(attempt: Attempt) -> Attempt:
    """It counts a blank result as a failure, and writes 0 for a cost that it does not know."""
    cells = attempt.columns
    attempt = replace(
        attempt,
        entry=(cells["agent"], cells["model_name"], cells.get("plugin_set", "")),
        set_up={key: cells[key] for key in SET_UP if key in cells},
        about_entry={key: v for key, v in attempt.about_entry.items() if key != "model"},
        cost=attempt.cost or None,
    )
    return replace(attempt, passed=False, is_error=True) if attempt.is_blank else attempt


def about_unknown_models(before: list[Row], after: list[Row], name: str) -> list[Problem]:
    return [
        Problem(
            f"ADE-bench wrote the model {_UNKNOWN_MODEL} here. The row was counted for "
            f"{new.cells['model_name']!r}, like the rest of its experiment.",
            name,
            f"line {old.line}",
        )
        for old, new in zip(before, after, strict=True)
        if old.cells["model_name"] == _UNKNOWN_MODEL != new.cells["model_name"]
    ]
