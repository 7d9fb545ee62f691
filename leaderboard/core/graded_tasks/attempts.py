"""The one shape that every reader gives: what a file says about each trial of a task."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

from judging.core.errors import Problem, summarised
from judging.core.formats.claimfiles import MAX_ID_LENGTH

Identity = tuple[str, str, str]  # system, model and ADE-bench's plugin set; it decides the slug
_MAX_REASON = 200


@dataclass(frozen=True)
class Attempt:
    """One trial. A blank result has neither `passed` nor `score`."""

    file: str
    line: int
    entry: Identity
    run: str  # "" where it is not given
    item: str
    passed: bool | None
    cost: float | None = None  # of the model
    seconds: float | None = None
    tags: dict[str, str] = field(default_factory=dict)
    about_entry: dict[str, str] = field(default_factory=dict)
    place: str = ""  # in a file that is not read by lines
    # A run's name means something only in its batch: a file, or a job's folder. With no batch,
    # it means the same in every file.
    batch: str = ""
    started: str = ""  # puts the repeats of a task in order, where they have no numbers
    has_name: bool = True  # if not, `entry` is blank or made from the file's name
    set_up: dict[str, str] = field(default_factory=dict)  # trials that differ here are two entries
    task_set: str = ""  # where ids may be the same in different sets of tasks
    columns: Mapping[str, str] = field(default_factory=dict)  # for --entry-by and --cluster-by
    score: Decimal | None = None
    maximum: Decimal | None = None  # only where the file gives it
    is_percent: bool = False
    is_maximum_in_column: bool = False  # and not part of the score, as in 70% or 7/10
    pass_mark: str = ""
    share: float | None = None  # the score over its maximum, once the scale is known
    is_error: bool = False  # it ended without a result, which counts as a failure
    reason: str = ""
    warehouse_cost: float | None = None
    tokens: int | None = None

    @property
    def is_blank(self) -> bool:
        return self.passed is None and self.score is None

    def problem(self, cause: str) -> Problem:
        return Problem(cause, self.file, self.place or f"line {self.line}")


@dataclass
class Reading:
    """What one file holds."""

    kind: str  # such as "Inspect log"
    attempts: list[Attempt] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    # Tasks that the harness was to run, as (task set, id). A stopped run has no trial for some.
    planned: list[tuple[str, str]] = field(default_factory=list)
    used: list[str] = field(default_factory=list)  # such as "cost_usd as the model cost"
    ignored: list[str] = field(default_factory=list)  # columns
    # Inspect logs a retry again in full: what the two logs share, and whether this one finished.
    retry: tuple[str, bool] | None = None


def summed_up(problems: list[Problem]) -> list[Problem]:
    """Problems of one kind that name different tasks. Many become the first, with a count."""
    alike = summarised(replace(each, cause=problems[0].cause) for each in problems)
    return alike if len(alike) < len(problems) else problems


def are_whole_runs(trials: Iterable[tuple[str, str]], task_count: int) -> bool:
    """Whether each run, in these pairs of run and task, has every task equally often."""
    counts = Counter(trials)
    runs = {run for run, _ in counts}
    sizes = {(run, count) for (run, _), count in counts.items()}
    return len(counts) == len(runs) * task_count and len(sizes) == len(runs)


def full_name(identity: Identity) -> str:
    return " / ".join(filter(None, identity))


def item_name(text: str) -> str:
    item = " ".join(text.split())
    if not item:
        raise ValueError("The item is blank. Fill it in.")
    if len(item) > MAX_ID_LENGTH or not item.isprintable():
        raise ValueError(f"An item's name may have at most {MAX_ID_LENGTH} printable characters.")
    return item


def short_reason(text: str) -> str:
    """One line for a task's page. Terminal-Bench and ADE-bench write "unset" for no reason."""
    line = "".join(filter(str.isprintable, " ".join(text[: 2 * _MAX_REASON].split())))
    if line.lower() in ("unset", "none", "null", "nan", "n/a", "false", "-"):
        return ""
    return line if len(line) <= _MAX_REASON else line[: _MAX_REASON - 1] + "…"


def likeness(name: str) -> str:
    """The same for names that differ only in case, accents, spaces, hyphens or extra zeros."""
    plain = re.sub(
        r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", name).casefold()
    )
    if number := re.fullmatch(r"0*(\d+?)(?:[.,]0+)?", plain):
        return number[1]
    # Keep a mark between digits, so that 1-12 is not 11-2.
    plain = re.sub(r"(?<=\d)[\s_.\u2010-\u2015-]+(?=\d)", "/", plain)
    return re.sub(r"[\s_\u200b\u2010-\u2015-]+|\.$", "", plain)
