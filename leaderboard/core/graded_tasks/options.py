"""The choices that say how result files are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

UNNAMED = "Unnamed entry"  # with `only_entry`, for files that give no name


@dataclass(frozen=True)
class Options:
    """The flags of `import_results`, as typed. A board keeps the first four."""

    pass_mark: str = ""
    max_score: str = ""  # a number, or the name of a column
    cluster_by: str = ""
    scorer: str = ""  # which score to read, where a trial has several
    entry: str = ""  # the entry's name, for files that give none
    entry_by: Sequence[str] = ()  # the columns that tell entries apart
    blank_fails: bool = False  # a blank or missing result is a failure
    # What to do with an entry that ran only some tasks. With neither, it is refused.
    partial: Literal["", "skip", "fail"] = ""
    # Read one entry only: that with this name, or with "" the only one that there is.
    only_entry: str | None = None
    most_trials: int | None = None  # a lower limit than the usual one
    # Of a board that exists: its tasks, and whether it tells passes from failures.
    known_items: Sequence[str] = ()
    has_pass_mark: bool | None = None
    known_task_set: str = ""  # where its tasks are all from one named set
    are_items_secret: bool = False  # then no message names a task that the files lack
