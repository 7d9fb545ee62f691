"""What an import understood, in a few lines that a person can check against the files."""

from collections import Counter

from judging.core.humanize import counted, dollars, listed
from leaderboard.core.graded_tasks.attempts import Reading
from leaderboard.core.graded_tasks.identities import Group
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.runs import Run

_MOST_ENTRIES = 30


def summary_of(
    readings: list[Reading],
    entries: list[tuple[Group, list[Run]]],
    task_count: int,
    scale: str,
    options: Options,
    tag_sizes: dict[str, int],
    varying: list[str],
) -> list[str]:
    kinds = Counter(reading.kind for reading in readings if reading.attempts)
    lines = [
        f"Read {', '.join(counted(count, kind) for kind, count in kinds.items())}: "
        f"{counted(len(entries), 'entry', 'entries')} and {counted(task_count, 'task')}.",
        *(_about(group, runs, task_count, options) for group, runs in entries[:_MOST_ENTRIES]),
    ]
    if more := len(entries[_MOST_ENTRIES:]):
        lines.append(f"And {counted(more, 'more entry', 'more entries')}.")
    if errors := sum(attempt.is_error for group, _ in entries for attempt in group.attempts):
        lines.append(f"Errors: {counted(errors, 'trial')} with no result, counted as failed.")
    lines.append(f"Scale: {scale}.")
    if size := tag_sizes.get(options.cluster_by):
        lines.append(f"Clusters: {size:,}, by {options.cluster_by}.")
    ignored = [*(column for reading in readings for column in reading.ignored), *varying]
    for title, names in (
        ("Columns read", [each for reading in readings for each in reading.used]),
        ("Tags", list(tag_sizes)),
    ):
        if names:
            lines.append(f"{title}: {listed(list(dict.fromkeys(names)), most=20)}.")
    if ignored or any(kind.endswith("table") for kind in kinds):
        lines.append(f"Columns ignored: {listed(list(dict.fromkeys(ignored)), most=30) or 'none'}.")
    return lines


def _about(group: Group, runs: list[Run], task_count: int, options: Options) -> str:
    attempts, trials = group.attempts, len(runs) * task_count
    parts = [counted(len(runs), "run")]
    if options.has_pass_mark:
        passed = sum(bool(attempt.passed) for attempt in attempts)
        parts.append(
            f"{passed:,} of {counted(trials, 'trial')} passed ({_percent(passed, trials)})"
        )
    if options.max_score:
        total = sum(attempt.share or 0 for attempt in attempts)
        parts.append(f"mean score {_percent(total, trials)}")
    for name, figure in (("model", "cost"), ("warehouse", "warehouse_cost")):
        if cost := sum(getattr(attempt, figure) or 0 for attempt in attempts):
            parts.append(f"{name} cost {dollars(cost)}")
    return f"{group.name}: {', '.join(parts)}."


def _percent(part: float, whole: int) -> str:
    return f"{100 * part / whole:.1f}%"
