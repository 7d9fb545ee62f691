"""The tasks that the trials are of: their names, tags and clusters."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from judging.core.errors import InputError, Problem
from judging.core.formats.claimtags import spelled_alike
from judging.core.humanize import counted, listed
from leaderboard.core.graded_tasks import columns
from leaderboard.core.graded_tasks.attempts import Attempt, Reading, item_name, likeness
from leaderboard.core.graded_tasks.identities import no_such_column, value_in
from leaderboard.core.graded_tasks.options import Options

TASK_SET = "task_set"
Tags = dict[str, dict[str, str]]  # each tag's value by item


def name_items(
    readings: list[Reading], options: Options, warnings: list[Problem]
) -> tuple[list[Attempt], set[str]]:
    """The attempts with each task under one name, and the tasks that harnesses were to run."""
    attempts = [attempt for reading in readings for attempt in reading.attempts]
    sets, known = {a.task_set for a in attempts} - {""}, set(options.known_items)
    if options.known_task_set and (others := sorted(sets - {options.known_task_set})):
        cause = f"These results are for {listed(others)}, but the board is for "
        raise InputError(f"{cause}{options.known_task_set}. Give results for the same tasks.")

    def in_set(task_set: str, item: str) -> str:
        full = f"{task_set}/{item}"
        try:
            return item_name(full) if task_set and (len(sets) > 1 or full in known) else item
        except ValueError as error:
            raise InputError(str(error), place=f"task {full[:60]}") from None

    if sets:
        attempts = [replace(a, item=in_set(a.task_set, a.item)) for a in attempts]
    usual = _usual_spellings(attempts, known, warnings)
    attempts = [replace(a, item=usual[a.item]) if a.item in usual else a for a in attempts]
    planned = {
        in_set(*pair) for each in readings if each.attempts for pair in each.planned if pair[1]
    }
    return attempts, {usual.get(item, item) for item in planned if item.isprintable()}


def _usual_spellings(
    attempts: list[Attempt], known: set[str], warnings: list[Problem]
) -> dict[str, str]:
    """`T1` and `t1` are one task, unless one run has both."""
    uses = Counter(attempt.item for attempt in attempts)
    alike = defaultdict(list)
    for item in dict.fromkeys((*sorted(known), *uses)):
        alike[likeness(item)].append(item)
    doubtful = {item: key for key, items in alike.items() if len(items) > 1 for item in items}
    together = defaultdict(set)
    for a in attempts:
        if a.item in doubtful:
            together[doubtful[a.item], a.entry, a.batch, a.run].add(a.item)
    distinct = {key[0] for key, items in together.items() if len(items) > 1}
    usual: dict[str, str] = {}
    for key, items in alike.items():
        if len(items) == 1 or known.issuperset(items):
            continue
        names = " and ".join(map(repr, items[:5]))
        if key in distinct or len(known.intersection(items)) > 1:
            cause = f"{names} are different tasks here. If they are one, spell them the same."
        else:
            best = max(items, key=lambda item: (item in known, uses[item]))
            usual |= {item: best for item in items if item != best}
            cause = f"{names} were read as one task, {best!r}."
        warnings.append(Problem(cause))
    return usual


def tags_of(attempts: list[Attempt], about_entries: Collection[str]) -> tuple[Tags, list[str]]:
    """The tags, and the columns that are not constant for a task."""
    tags: Tags = defaultdict(dict)
    varying = set()
    for attempt, own in zip(attempts, spelled_alike([a.tags for a in attempts]), strict=True):
        if attempt.task_set:
            own[TASK_SET] = attempt.task_set
        for tag, value in own.items():
            if tag not in about_entries and tags[tag].setdefault(attempt.item, value) != value:
                varying.add(tag)
    return {tag: of for tag, of in tags.items() if tag not in varying}, sorted(varying)


def clusters_of(
    attempts: list[Attempt], items: list[str], column: str, warnings: list[Problem]
) -> dict[str, str]:
    """Each task's cluster. A task with none is a cluster of its own."""
    values = [value_in(attempt, column) for attempt in attempts]
    if all(value is None for value in values):
        raise no_such_column(attempts[0], column, "--cluster-by")
    clusters: dict[str, str] = {}
    problems = []
    for attempt, own in zip(attempts, spelled_alike([{"": v or ""} for v in values]), strict=True):
        if own[""] and (first := clusters.setdefault(attempt.item, own[""])) != own[""]:
            cause = f"{attempt.item!r} has the {column} {own['']!r} here but {first!r} earlier."
            problems.append(attempt.problem(f"{cause} A task can be in only one cluster."))
    if problems:
        raise InputError(problems)
    if alone := [item for item in items if item not in clusters]:
        cause = f"The {column} is blank for {counted(len(alone), 'task')}: {listed(alone, most=3)}."
        warnings.append(Problem(f"{cause} Each is a cluster of its own."))
    clusters |= {item: f"task {item}" for item in alone}
    if len(set(clusters.values())) < 2:
        cause = f"Every task has the same {column}, so no interval can be worked out from it."
        raise InputError(f"{cause} Choose another column.", place="--cluster-by")
    return clusters


def tag_named(column: str, tags: Collection[str]) -> str:
    """The tag that a column's heading gives."""
    same = (tag for tag in tags if columns.plain(tag) == columns.plain(column))
    return next(same, "_".join(column.lower().replace("-", " ").split()))
