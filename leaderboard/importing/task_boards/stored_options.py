"""The options that a task board was built with. All later results are read with the same."""

from dataclasses import replace

from judging import claimsets
from judging.core.errors import InputError, Problem
from judging.models import Benchmark
from leaderboard.core.graded_tasks.columns import plain
from leaderboard.core.graded_tasks.items import TASK_SET, tag_named
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.values import is_number, parse_number

KEPT = ("pass_mark", "max_score", "cluster_by", "scorer")


def options_for(benchmark: Benchmark, given: Options, *, may_change: bool = False) -> Options:
    """Add the board's tasks and the options that it was built with. Other ones are refused."""
    tags = claimsets.require_current(benchmark).tags
    names = {name for own in tags.values() for name in own}
    if given.cluster_by:
        given = replace(given, cluster_by=tag_named(given.cluster_by, names))
        if given.cluster_by not in names:
            cause = f"The tasks of {benchmark.slug} have no tag {given.cluster_by!r}."
            raise InputError(f"{cause} Import them under another slug.", place="--cluster-by")
    chosen, problems = {}, []
    for key in KEPT:
        stored, typed = getattr(benchmark, key), getattr(given, key).strip()
        is_same = not typed or _value(typed, benchmark) == _value(stored, benchmark)
        chosen[key] = stored if is_same else typed
        # Version 1.0.0 stored none of them, so one that is unset may be given later.
        is_unset = not stored and key != "cluster_by" and benchmark.has_pass_mark
        if not (is_same or is_unset or may_change):
            flag = "--" + key.replace("_", "-")
            how = f"with {flag} {stored}" if stored else f"without {flag}"
            cause = (
                f"{benchmark.slug} was built {how}, so {typed} cannot be used. Leave it out, or "
                "import every entry's files again with --replace."
            )
            problems.append(Problem(cause, place=flag))
    if problems:
        raise InputError(problems)
    task_sets = {own.get(TASK_SET, "") for own in tags.values()}
    return replace(
        given,
        pass_mark=chosen["pass_mark"],
        max_score=chosen["max_score"],
        cluster_by=chosen["cluster_by"],
        scorer=chosen["scorer"],
        known_items=list(tags),
        has_pass_mark=benchmark.has_pass_mark or bool(chosen["pass_mark"]),
        known_task_set=task_sets.pop() if len(task_sets) == 1 else "",
    )


def settings_of(options: Options) -> dict[str, str | bool]:
    """As the benchmark's fields."""
    kept: dict[str, str | bool] = {key: getattr(options, key).strip() for key in KEPT}
    if long := [key for key, value in kept.items() if len(str(value)) > 200]:
        raise InputError("This may have 200 characters at most.", place=long[0])
    return kept | {"has_pass_mark": options.has_pass_mark is not False}


def _value(typed: str, benchmark: Benchmark) -> object:
    """The same for 0.7 and 0.70, and for 70% on a scale from 0 to 1."""
    if not is_number(typed):
        return plain(typed)
    number, is_percent = parse_number(typed, "")
    if is_percent and is_number(benchmark.max_score):
        return number * parse_number(benchmark.max_score, "")[0] / 100
    return number / 100 if is_percent else number
