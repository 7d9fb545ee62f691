"""Reads votes from a table with a row for each cell and a column for each configuration."""

import re
from dataclasses import dataclass, field

from judging.core.errors import InputError, Problem
from judging.core.formats.labelfiles import run_number
from judging.core.formats.tables import Row, read_table
from judging.core.formats.text import MEGABYTE, describe_size
from judging.core.verdicts import Outcome
from leaderboard.core.judge_study.costs_file import read_dollars
from leaderboard.core.judge_study.grid import Votes

LARGEST_FILE = 10 * MEGABYTE
MOST_CONFIGURATIONS, MOST_VOTES, LONGEST_NAME = 200, 15, 200
_CELL_COLUMNS = ("entry", "book", "claim_id")
_RATING = "human_verdict"
_COST_SUFFIX = "__cost_usd"
# Some of these have verdicts in them, but none is a configuration.
_OTHER_COLUMNS = re.compile(r"entry|book|claim_id|cell|study_book|(human|rater|sampling)(_.*)?")
_BETWEEN_VOTES = re.compile(r"[|,;\s]+")
_NO_VOTES = {"", "-", "–", "—", "n/a", "na", "#n/a", "nan", "none", "null"}
_OUTCOMES = frozenset(Outcome)


@dataclass(frozen=True)
class CellRow:
    line: int
    entry: str
    run: int
    claim: str
    # The file's own id for the cell, and its rating. Either may be empty.
    cell_id: str
    rating: str


@dataclass
class Column:
    name: str
    votes: dict[CellRow, Votes] = field(default_factory=dict)
    # The dollars and the number of votes, of each cell that has a cost.
    costs: list[tuple[float, int]] = field(default_factory=list)

    @property
    def cost_a_vote(self) -> float | None:
        votes = sum(votes for _, votes in self.costs)
        return sum(dollars for dollars, _ in self.costs) / votes if votes else None


@dataclass(frozen=True)
class VotesFile:
    cells: list[CellRow]
    columns: list[Column]
    # Unknown headings with no vote under them.
    ignored: list[str]


def read_votes(data: bytes, name: str) -> VotesFile:
    """A configuration's cell has its votes, such as `correct|partial|correct`, or is empty."""
    if len(data) > LARGEST_FILE:
        raise InputError(f"This file is over {describe_size(LARGEST_FILE)}. Split it.", file=name)
    rows = read_table(data, name, required=_CELL_COLUMNS)
    columns, ignored = _columns(rows, name)
    cells: dict[tuple[str, int, str], tuple[CellRow, Row]] = {}
    problems = []
    for row in (row for row in rows if any(_words(row.cells[key]) for key in columns)):
        try:
            cell = _cell(row)
            first, same = cells.setdefault((cell.entry, cell.run, cell.claim), (cell, row))
            if first is cell:
                _add_votes(columns, cell, row)
            elif any(_words(row.cells[key]) != _words(same.cells[key]) for key in columns):
                raise ValueError(f"Line {first.line} gives this cell other votes. Keep one row.")
        except ValueError as error:
            problems.append(Problem(str(error), name, f"line {row.line}"))
    if problems:
        raise InputError(problems)
    return VotesFile([cell for cell, _ in cells.values()], list(columns.values()), ignored)


def _columns(rows: list[Row], name: str) -> tuple[dict[str, Column], list[str]]:
    headings = rows[0].headings if rows else {}
    costs = {key + _COST_SUFFIX for key in headings}
    unknown = [k for k in headings if k not in costs and not _OTHER_COLUMNS.fullmatch(_plain(k))]
    columns = {
        key: Column(" ".join(headings[key].split()))
        for key in unknown
        if any(_OUTCOMES.intersection(_words(row.cells[key])[:1]) for row in rows)
    }
    if not columns:
        cause = (
            "No column has votes. Give each configuration a column, with its name as the heading "
            "and votes such as correct|partial|correct under it."
        )
        raise InputError(cause, file=name)
    if len(columns) > MOST_CONFIGURATIONS:
        raise InputError(f"A study takes at most {MOST_CONFIGURATIONS} configurations.", file=name)
    if any(len(column.name) > LONGEST_NAME for column in columns.values()):
        raise InputError(f"A heading is over {LONGEST_NAME} characters. Shorten it.", file=name)
    return columns, [headings[key] for key in unknown if key not in columns]


def _plain(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading)


def _words(text: str) -> Votes:
    text = text.lower()
    return () if text in _NO_VOTES else tuple(filter(None, _BETWEEN_VOTES.split(text)))


def _cell(row: Row) -> CellRow:
    if empty := [column for column in _CELL_COLUMNS if not row.cells[column]]:
        raise ValueError(f"This row has votes but no {' or '.join(empty)}.")
    entry, book, claim = (row.cells[column] for column in _CELL_COLUMNS)
    rating = next((text.lower() for key, text in row.cells.items() if _plain(key) == _RATING), "")
    if rating and rating not in _OUTCOMES:
        raise ValueError(_not_a_verdict(rating, _RATING))
    return CellRow(row.line, entry, run_number(book), claim, row.cells.get("cell", ""), rating)


def _add_votes(columns: dict[str, Column], cell: CellRow, row: Row) -> None:
    for key, column in columns.items():
        if not (votes := _words(row.cells[key])):
            continue
        if unknown := [vote for vote in votes if vote not in _OUTCOMES]:
            raise ValueError(_not_a_verdict(unknown[0], column.name))
        if len(votes) > MOST_VOTES:
            raise ValueError(f"{column.name} has more than {MOST_VOTES} votes on this cell.")
        column.votes[cell] = votes
        if (cost := read_dollars(row.cells.get(key + _COST_SUFFIX, ""))) is not None:
            column.costs.append((cost, len(votes)))


def _not_a_verdict(word: str, column: str) -> str:
    return f"{word[:60]!r} under {column} is not a verdict. Use {', '.join(Outcome)}, or nothing."
