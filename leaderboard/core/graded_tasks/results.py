"""Tasks graded elsewhere, grouped into entries and runs. Items become claims without rubrics."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from judging.core.claims import ClaimSpec, TaggedClaim
from judging.core.errors import InputError, Problem, collecting, summarised
from judging.core.humanize import counted, listed
from leaderboard.core.graded_tasks import items as tasks
from leaderboard.core.graded_tasks.attempts import Attempt, Identity, summed_up
from leaderboard.core.graded_tasks.files import read_files
from leaderboard.core.graded_tasks.identities import Group, group_entries, variant_label
from leaderboard.core.graded_tasks.one_entry import choose
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.runs import Run, copies, gaps, runs_of
from leaderboard.core.graded_tasks.scale import graded
from leaderboard.core.graded_tasks.sources import Files
from leaderboard.core.graded_tasks.summary import summary_of
from leaderboard.core.uploads.metadata import MAX_NAME_LENGTH, Metadata, parse_metadata

MAX_GROUPS = 30  # a tag with more values is kept, but is not a stratum
MAX_TRIALS = 2_000_000  # with the gaps that count as failures
SET_UP = "set_up"  # the key in an entry's `extras`, by which a later import finds it again
_FIGURES = {
    "model_cost": "cost",
    "warehouse_cost": "warehouse_cost",
    "seconds": "seconds",
    "tokens": "tokens",
}
_BY = "If one tells entries apart, give --entry-by."
_CHOICE = (
    "Add the missing results, or choose: --partial skip leaves such an entry out, and "
    "--partial fail counts its gaps as failures."
)


@dataclass(frozen=True)
class GradedEntry:
    slug: str
    metadata: Metadata
    runs: list[dict[str, bool]]  # whether each item passed
    # For each run, by item: the score as a share of its maximum, and why the trial failed.
    scores: list[dict[str, float]] = field(default_factory=list)
    reasons: list[dict[str, str]] = field(default_factory=list)
    identity: Identity = field(default=("", "", ""), compare=False)


@dataclass(frozen=True)
class GradedTasks:
    items: list[TaggedClaim]
    strata: list[str]
    entries: list[GradedEntry]
    warnings: list[str]
    # What was understood, in plain lines: entries, runs, tasks, scale and columns ignored.
    summary: list[str] = field(default_factory=list, compare=False)
    # The options that were used, with what the files showed, such as the maximum score.
    options: Options = field(default_factory=Options)
    offered: list[str] = field(default_factory=list)  # with `only_entry`: all, if there are several


def read_results(
    files: Mapping[str, bytes],
    *,
    pass_mark: str = "",
    blank_fails: bool = False,
    known_items: Sequence[str] = (),
) -> GradedTasks:
    """Every run needs a result for every item, `known_items` too, unless `blank_fails`."""
    options = Options(pass_mark=pass_mark, blank_fails=blank_fails, known_items=known_items)
    return read_graded(files, options, named=files)


def read_graded(files: Files, options: Options, *, named: Collection[str] = ()) -> GradedTasks:
    """Read tables and harnesses' files. The keys are their paths, with `/` between folders.

    Streams must be seekable. Files that hold no results are passed over, unless they are `named`.
    """
    readings = read_files(files, options, named)
    warnings = [warning for reading in readings for warning in reading.warnings]
    attempts, planned = tasks.name_items(readings, options, warnings)
    _require_known_items(attempts, options)
    scale = graded(attempts, options)
    warnings += scale.warnings
    groups = group_entries(scale.attempts, options, warnings)
    offered: list[str] = []
    if options.only_entry is not None:
        groups, offered = choose(groups, options.only_entry)
    planned = set(options.known_items) or planned
    items = sorted({*planned, *(attempt.item for attempt in attempts)})
    entries = _complete_entries(groups, items, options, warnings)
    attempts = [attempt for group, _ in entries for attempt in group.attempts]
    if len(counts := {len(runs) for _, runs in entries}) > 1:
        cause = (
            f"Entries have from {min(counts)} to {max(counts)} runs. You can compare their means, "
            "but not the shares of tasks passed in every run or in any run."
        )
        warnings.append(Problem(cause))

    tags, varying = tasks.tags_of(attempts, {key for group in groups for key in group.set_up})
    if varying:
        warnings.append(
            Problem(f"Columns that vary within an item are not tags: {listed(varying)}. {_BY}")
        )
    options = scale.options
    if options.cluster_by and not options.known_items:  # a board keeps the clusters that it has
        options = replace(options, cluster_by=tasks.tag_named(options.cluster_by, tags))
        tags[options.cluster_by] = tasks.clusters_of(attempts, items, options.cluster_by, warnings)
    claims = [
        TaggedClaim(ClaimSpec(item), {tag: of[item] for tag, of in tags.items() if item in of})
        for item in items
    ]
    sizes = {tag: len(set(of.values())) for tag, of in tags.items()}
    strata = [
        t for t, size in sizes.items() if size <= MAX_GROUPS and (t, size) != (tasks.TASK_SET, 1)
    ]
    made = [_entry(group, runs, items, options, warnings) for group, runs in entries]
    return GradedTasks(
        claims,
        strata,
        made,
        list(dict.fromkeys(map(str, summarised(warnings)))),
        summary_of(readings, entries, len(items), scale.description, options, sizes, varying),
        options,
        offered,
    )


def _require_known_items(attempts: list[Attempt], options: Options) -> None:
    known, is_on_board = set(options.known_items), options.has_pass_mark is not None
    if is_on_board and (new := {a.item: a for a in reversed(attempts) if a.item not in known}):
        example = min(known, default="")
        like = "" if options.are_items_secret else f" Its tasks are named like {example!r}."
        cause = (
            f"The board does not have {counted(len(new), 'of these tasks', 'of these tasks')}: "
            f"{listed(sorted(new), most=5)}.{like} "
            "Give results for the same tasks, or start another board."
        )
        raise InputError([new[min(new)].problem(cause)])


def _complete_entries(
    groups: list[Group], items: list[str], options: Options, warnings: list[Problem]
) -> list[tuple[Group, list[Run]]]:
    """The entries that have every result, or whose gaps may count as failures."""
    choice = options.partial or ("fail" if options.blank_fails else "")
    entries, problems, partial = [], list[Problem](), list[Problem]()
    for group in groups:
        with collecting(problems):
            runs = runs_of(group.attempts, group.name)
            lacking = list(gaps(runs, items, group.name, is_secret=options.are_items_secret))
            if lacking and choice == "skip":
                warnings.append(_with(lacking[0], "The whole entry was left out."))
                continue
            partial += summed_up(lacking)
            entries.append((group, runs))
            warnings += summed_up(list(copies(runs, group.name)))
            warnings += _errors(group)
    blanks = [
        attempt.problem(f"The result of {group.name} on {attempt.item} is blank.")
        for group, _ in entries
        for attempt in group.attempts
        if attempt.passed is None
    ]
    if not options.blank_fails:
        remedy = "Fill in the result, or count it as a failure with --blank-as-fail."
        problems += summed_up([_with(blank, remedy) for blank in blanks])
    if partial and not choice:
        problems += [*summarised(partial), Problem(_CHOICE)]
    if not (entries or problems):
        problems.append(Problem(f"No entry ran all {len(items):,} tasks, so none is left."))
    most = options.most_trials or MAX_TRIALS
    if sum(len(runs) for _, runs in entries) * len(items) > most:
        problems.append(Problem(f"There are over {most:,} trials. Import fewer at once."))
    if problems:
        raise InputError(problems)
    warnings += summed_up([_with(blank, "Counted as a failure.") for blank in blanks])
    warnings += [_with(gap, "Counted as a failure.") for gap in partial]
    return entries


def _with(problem: Problem, sentence: str) -> Problem:
    return replace(problem, cause=f"{problem.cause} {sentence}")


def _errors(group: Group) -> Iterator[Problem]:
    reasons = Counter(a.reason[:40] or "no reason" for a in group.attempts if a.is_error)
    if reasons:
        why = listed([f"{reason}: {count:,}" for reason, count in reasons.most_common()], most=4)
        yield Problem(
            f"{group.name} has {counted(reasons.total(), 'trial')} that ended in an error, with no "
            f"result ({why}). Each counts as a failure."
        )


def _entry(
    group: Group, runs: list[Run], items: list[str], options: Options, warnings: list[Problem]
) -> GradedEntry:
    passes = [{i: i in run.trials and bool(run.trials[i].passed) for i in items} for run in runs]
    scores = [
        dict.fromkeys(items, 0.0) | {item: a.share or 0.0 for item, a in run.trials.items()}
        for run in runs
        if options.max_score
    ]
    reasons = [
        {item: "not run" for item in items if item not in run.trials}
        | {item: a.reason for item, a in run.trials.items() if a.reason and not a.passed}
        for run in runs
    ]
    totals: dict[str, Any] = {key: _totals(runs, name) for key, name in _FIGURES.items()}
    for key in ("model_cost", "warehouse_cost"):
        unknown = [a for a in group.attempts if _lacks(a, _FIGURES[key])]
        if unknown and any(getattr(a, _FIGURES[key]) for a in group.attempts):
            cause = (
                f"The {key.replace('_', ' ')} of {counted(len(unknown), 'trial')} of {group.name} "
                "is not known, so a run with such a trial shows none."
            )
            warnings.append(unknown[0].problem(cause))
    metadata = replace(_metadata(group), **totals)
    return GradedEntry(group.slug, metadata, passes, scores, reasons, group.identity)


def with_variant(name: str, label: str) -> str:
    return f"{name[: MAX_NAME_LENGTH - len(label) - 3]} ({label})" if label else name


def _metadata(group: Group) -> Metadata:
    system, model, plugins = group.identity
    name = f"{system} + {plugins}" if plugins not in ("", "none") else system
    about: dict[str, dict[str, None]] = {"model": {model: None} if model else {}}
    for attempt in group.attempts:
        for key, value in attempt.about_entry.items():
            about.setdefault(key, {})[value] = None
    given = {key: listed(list(values), most=3) for key, values in about.items()}
    given["system_name"] = with_variant(name, variant_label(group.set_up, group.differs_in))
    metadata, _ = parse_metadata(given, group.attempts[0].file)
    if not metadata.system_name:
        raise InputError([group.attempts[0].problem("The entry's name has no visible letters.")])
    return replace(metadata, extras={SET_UP: group.set_up} if group.set_up else {})


def _lacks(attempt: Attempt, figure: str) -> bool:
    """A trial with no result may not have run at all, so it needs no figure."""
    return getattr(attempt, figure) is None and attempt.passed is not None and not attempt.is_error


def _totals(runs: list[Run], figure: str) -> tuple[float | None, ...]:
    """Each run's sum, unless a graded trial lacks its figure."""
    totals: list[float | None] = []
    for run in runs:
        trials = run.trials.values()
        total = round(sum(getattr(attempt, figure) or 0 for attempt in trials), 8)
        is_known = 0 < total < 1e18 and not any(_lacks(attempt, figure) for attempt in trials)
        totals.append(total if is_known else None)
    return tuple(totals) if any(totals) else ()
