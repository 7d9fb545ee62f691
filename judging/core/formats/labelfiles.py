"""Reads people's ratings from a table with one row for each cell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from judging.core.errors import InputError, Problem
from judging.core.formats.tables import Row, read_table
from judging.core.humanize import counted, listed
from judging.core.verdicts import Outcome

_CELL_COLUMNS = ("entry", "book", "claim_id")
_VERDICT_COLUMN = "human_verdict"
_OPTIONAL_COLUMNS = ("rater", "rater_note", "sampling_judge", "sampling_judge_votes")
_RUN = re.compile(r"(?:book)?[ _-]?(?:run|r)?[ _-]?0*([1-9][0-9]{0,3})(?:\.md|[.,]0+)?", re.I)
MAX_PROBLEMS = 20  # offered by 1.0.0; repeated problems are now summarised
MAX_RATER_LENGTH = 100


@dataclass(frozen=True)
class LabelRow:
    line: int
    entry: str
    run: int
    claim: str
    outcome: Outcome
    # Empty where the file has one rater and doesn't name them.
    rater: str
    note: str


@dataclass(frozen=True)
class SampledRow:
    """A row that says which judge's votes it was sampled by: with its name, its votes or both."""

    entry: str
    run: int
    claim: str
    outcome: Outcome | None  # None if the cell was drawn, but not rated
    rater: str
    judge: str
    votes: tuple[str, ...]


@dataclass(frozen=True)
class LabelFile:
    labels: list[LabelRow]
    # How many rows have no rating.
    blank: int
    sampled: list[SampledRow] = field(default_factory=list)
    ignored_columns: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        """What was understood."""
        rows = self.labels
        raters = sorted({row.rater for row in rows if row.rater})
        ignored = [column[:40] for column in self.ignored_columns]
        return (
            f"The file has {counted(len(rows), 'rating')} of "
            f"{counted(len({row.entry for row in rows}), 'entry', 'entries')} and "
            f"{counted(len({row.claim for row in rows}), 'claim')}"
            + (f", by {counted(len(raters), 'rater')}." if raters else ", and names no rater.")
            + (f" Columns ignored: {listed(ignored)}." if ignored else "")
        )


def read_labels(data: bytes, name: str) -> LabelFile:
    """Read `entry`, `book`, `claim_id` and `human_verdict`; `rater` and `rater_note` if present."""
    rows = read_table(data, name, required=(*_CELL_COLUMNS, _VERDICT_COLUMN))
    filled = [row for row in rows if row.cells[_VERDICT_COLUMN]]
    labels: dict[tuple[str, int, str, str], LabelRow] = {}
    problems: list[Problem] = []
    for row in filled:
        try:
            label = _read_row(row)
        except ValueError as error:
            problems.append(Problem(str(error), name, f"line {row.line}"))
            continue
        first = labels.setdefault((label.entry, label.run, label.claim, label.rater), label)
        if first.outcome != label.outcome:
            cause = (
                f"Line {first.line} rates the same cell as {first.outcome}. Keep one of the two, "
                "or add a rater column if they are by different people."
            )
            problems.append(Problem(cause, name, f"line {row.line}"))
    if problems:
        raise InputError(problems)
    if not labels:
        raise InputError(f"No row has a {_VERDICT_COLUMN}.", file=name)
    known = (*_CELL_COLUMNS, _VERDICT_COLUMN, *_OPTIONAL_COLUMNS)
    ignored = tuple(column for column in rows[0].underscored if column not in known)
    return LabelFile(list(labels.values()), len(rows) - len(filled), list(_sampled(rows)), ignored)


def _sampled(rows: list[Row]) -> Iterator[SampledRow]:
    for row in rows:
        optional = row.underscored
        judge = optional.get("sampling_judge", "")
        votes = tuple(re.findall(r"\w+", optional.get("sampling_judge_votes", "").lower()))
        entry, book, claim = (row.cells[column] for column in _CELL_COLUMNS)
        if (judge or votes) and (run := _RUN.fullmatch(book)):
            verdict = row.cells[_VERDICT_COLUMN].lower()
            outcome, rater = Outcome(verdict) if verdict else None, optional.get("rater", "")
            yield SampledRow(entry, int(run[1]), claim, outcome, rater, judge, votes)


def run_number(book: str) -> int:
    if run := _RUN.fullmatch(book):
        return int(run[1])
    raise ValueError(f"The book {book[:60]!r} names no run. Write it as book_r1 or as 1.")


def _read_row(row: Row) -> LabelRow:
    if empty := [column for column in _CELL_COLUMNS if not row.cells[column]]:
        raise ValueError(f"This row has a verdict but no {' or '.join(empty)}.")
    entry, book, claim = (row.cells[column] for column in _CELL_COLUMNS)
    run = run_number(book)
    verdict = row.cells[_VERDICT_COLUMN]
    if verdict.lower() not in set(Outcome):
        raise ValueError(
            f"{verdict[:60]!r} is not a verdict. Use {', '.join(Outcome)}, or leave it empty."
        )
    optional = row.underscored
    rater, note = optional.get("rater", ""), optional.get("rater_note", "")
    if len(rater) > MAX_RATER_LENGTH:
        raise ValueError(f"The rater's name is longer than {MAX_RATER_LENGTH} characters.")
    return LabelRow(row.line, entry, run, claim, Outcome(verdict.lower()), rater, note)
