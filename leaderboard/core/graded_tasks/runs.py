"""An entry's trials as runs, and what is missing or repeated in them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from judging.core.errors import InputError, Problem
from judging.core.humanize import counted, listed
from leaderboard.core.export_format.settings import MAX_RUNS
from leaderboard.core.graded_tasks.attempts import Attempt, summed_up

# With fewer tasks, two real runs often have the same results.
_UNLIKELY_TO_MATCH = 20


@dataclass
class Run:
    name: str  # for messages
    is_repeat: bool = False  # it exists only because a task came again
    trials: dict[str, Attempt] = field(default_factory=dict)  # by item
    batches: set[str] = field(default_factory=set)

    @property
    def first(self) -> Attempt:
        return next(iter(self.trials.values()))


def runs_of(attempts: list[Attempt], entry: str) -> list[Run]:
    """In order. Files that have different tasks are parts of the same run."""
    runs: list[Run] = []
    for batch, block in _blocks(attempts, entry):
        fitting = (
            run
            for run in runs
            if batch not in run.batches and run.trials.keys().isdisjoint(block.trials)
        )
        if run := next(fitting, None):
            run.trials |= block.trials
        else:
            runs.append(run := block)
        run.batches.add(batch)
        if len(runs) > MAX_RUNS:
            cause = f"{entry} has more than {MAX_RUNS} runs, which is the limit."
            raise InputError(cause, file=attempts[0].file)
    return runs


def _blocks(attempts: list[Attempt], entry: str) -> Iterator[tuple[str, Run]]:
    batches: dict[str, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    repeats: Counter[tuple[str, str, str]] = Counter()
    numbered_files = {attempt.file for attempt in attempts if not attempt.batch}
    blank, twice = [], []
    has_several_batches = len({attempt.batch for attempt in attempts}) > 1
    for attempt in sorted(attempts, key=lambda each: each.started):
        batch, label, item = attempt.batch, attempt.run, attempt.item
        blocks, index = batches[batch][label], repeats[batch, label, item]
        if batch and attempt.file in numbered_files:
            cause = "The run is blank here, but not in this entry's other rows. Fill it in."
            blank.append(attempt.problem(cause))
        elif index and not batch:
            first = blocks[0].trials[item].problem("")
            cause = (
                f"{entry} already has a result for {item} in run {label}, on {first.place} of "
                f"{first.file}. Remove one, or give it another run."
            )
            twice.append(attempt.problem(cause))
        else:
            if index == len(blocks):
                name = f"run {label or index + 1}" + f" of {batch}" * bool(
                    batch and has_several_batches
                )
                blocks.append(Run(f"a repeat of {name}" if label and index else name, index > 0))
            blocks[index].trials[item] = attempt
            repeats[batch, label, item] += 1
    if blank or twice:
        raise InputError([*blank, *summed_up(twice)])
    for batch, by_label in batches.items():
        labels = sorted(by_label, key=lambda text: (len(text), text))
        counting = [str(number) for number in range(len(labels) + 1)]
        # Seeds and other names stay in the file's order, as 1.0.0 stored them.
        is_sorted = not batch or labels in (counting[:-1], counting[1:])
        for label in labels if is_sorted else by_label:
            yield from ((batch, block) for block in by_label[label])


def gaps(
    runs: list[Run], items: Sequence[str], entry: str, *, is_secret: bool = False
) -> Iterator[Problem]:
    """A problem for each run that lacks some tasks."""
    for run in runs:
        if lacking := len(items) - len(run.trials):
            absent = list(islice((item for item in items if item not in run.trials), 5))
            names = listed(absent) + f" and {lacking - 5:,} more" * (lacking > 5)
            names = counted(lacking, "task") if is_secret else names
            cause = (
                f"{entry} has no row for {names} in {run.name}: it ran {len(run.trials):,} of "
                f"{counted(len(items), 'task')}."
            )
            if run.is_repeat and len(run.trials) * 2 <= len(items):
                again = f"{run.first.item} comes again here, which begins a new run."
                yield run.first.problem(f"{again} {cause}")
            else:
                yield Problem(cause, run.first.file)


def copies(runs: list[Run], entry: str) -> Iterator[Problem]:
    """A warning for each run that looks like a copy of an earlier one."""
    seen: dict[object, Run] = {}
    for run in runs:
        trials = run.trials.values()
        content = frozenset((a.item, a.passed, a.score, a.cost, a.seconds) for a in trials)
        if (earlier := seen.setdefault(content, run)) is run:
            continue
        has_figures = len({(a.cost, a.seconds) for a in trials}) > 1
        is_long = len(trials) >= _UNLIKELY_TO_MATCH and len({a.passed for a in trials}) > 1
        if has_figures or is_long or earlier.first.run == run.first.run:
            yield run.first.problem(
                f"For {entry}, {run.name} is identical to {earlier.name}. They count as two runs. "
                "If one is a copy, remove it."
            )
