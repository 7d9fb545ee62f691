"""Reads people's ratings from a table with one row for each cell."""

import re
from dataclasses import dataclass

from judging.core.errors import InputError, Problem
from judging.core.formats.tables import Row, read_table
from judging.core.verdicts import Outcome

_CELL_COLUMNS = ("entry", "book", "claim_id")
_VERDICT_COLUMN = "human_verdict"
_RUN = re.compile(r"(?:book)?[ _-]?(?:run|r)?[ _-]?0*([1-9][0-9]{0,3})(?:\.md|[.,]0+)?", re.I)
MAX_PROBLEMS = 20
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
class LabelFile:
    labels: list[LabelRow]
    # How many rows have no rating.
    blank: int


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
        raise InputError(problems[:MAX_PROBLEMS])
    if not labels:
        raise InputError(f"No row has a {_VERDICT_COLUMN}.", file=name)
    return LabelFile(list(labels.values()), blank=len(rows) - len(filled))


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
    optional = {re.sub(r"[\s-]+", "_", heading): cell for heading, cell in row.cells.items()}
    rater, note = optional.get("rater", ""), optional.get("rater_note", "")
    if len(rater) > MAX_RATER_LENGTH:
        raise ValueError(f"The rater's name is longer than {MAX_RATER_LENGTH} characters.")
    return LabelRow(row.line, entry, run, claim, Outcome(verdict.lower()), rater, note)
