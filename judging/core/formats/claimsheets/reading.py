"""What a sheet is understood to say, given any corrections by the person who sent it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from judging.core.claims import TaggedClaim
from judging.core.errors import InputError, Problem
from judging.core.formats import claimkeys
from judging.core.formats.claimfiles import ClaimFiles
from judging.core.formats.claimsheets.columns import (
    Column,
    Role,
    find_headings,
    guess_columns,
    is_answer,
    names_the_claims,
)
from judging.core.formats.claimsheets.grids import MAX_COLUMNS, MAX_ROWS, Grid
from judging.core.formats.claimsheets.ids import Known
from judging.core.formats.claimsheets.rows import Row, make_claims
from judging.core.formats.claimsheets.wording import count_words, ends_sentence, is_heading
from judging.core.formats.claimtags import useful_strata
from judging.core.formats.tables import sheet_name
from judging.core.humanize import counted, listed

_ONLY_ONE = (Role.TEXT, Role.QUESTION, Role.ID, Role.RUBRIC)


@dataclass(frozen=True)
class Choices:
    """Whatever is not chosen is guessed. Rows go by their numbers, and columns by their letters."""

    sheet: str = ""
    heading_row: int | None = None  # 0 if the sheet has no headings
    text_column: str = ""  # a heading or a letter
    roles: Mapping[str, Role] = field(default_factory=dict)
    leave_out: frozenset[int] = frozenset()
    keep: frozenset[int] = frozenset()


@dataclass
class Reading:
    """It is complete as far as it got, so that a page can offer corrections beside `problems`."""

    name: str
    grids: Sequence[Grid]
    grid: Grid | None = None
    heading_row: int = 0
    columns: list[Column] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def claims(self) -> list[TaggedClaim]:
        return [row.claim for row in self.rows if row.claim]

    @property
    def left_out(self) -> list[Row]:
        return [row for row in self.rows if row.left_out]

    @property
    def strata(self) -> list[str]:
        return useful_strata([claim.tags for claim in self.claims])

    @property
    def source(self) -> str:
        is_named = self.grid and not self.grid.is_list
        return sheet_name(self.name, self.grid.title if self.grid and is_named else "")

    @property
    def has_ids(self) -> bool:
        return any(column.role is Role.ID for column in self.columns)

    def found(self) -> ClaimFiles:
        if self.problems:
            raise InputError(replace(problem, file=self.source) for problem in self.problems)
        return ClaimFiles(self.claims, self.strata)

    def describe(self) -> Iterator[str]:
        headings = f"headings in row {self.heading_row}" if self.heading_row else "no headings"
        roles = (f"{column.name}: {column.role}" for column in self.columns)
        yield f"Read {self.source}, with {headings}. {'; '.join(roles)}."
        if not self.has_ids:
            yield "Each claim's id is made from its text."
        for reason in dict.fromkeys(row.left_out for row in self.left_out):
            numbers = [str(row.number) for row in self.rows if row.left_out == reason]
            yield f"Left out {counted(len(numbers), 'row')} ({reason}): {listed(numbers, 20)}."
        yield from self.notes


def read_sheet(
    name: str,
    grids: Sequence[Grid],
    choices: Choices | None = None,
    known: Known | None = None,
) -> Reading:
    """A row for a `known` claim changes only what its cells change."""
    reading, choices = Reading(name, grids), choices or Choices()
    try:
        grid = reading.grid = _choose_grid(grids, choices.sheet)
        reading.notes += grid.notes
        if not (choices.sheet or grid.is_list) and grids[1:]:
            others = [each.title for each in grids if each is not grid]
            reading.notes.append(f"These other sheets were not read: {listed(others)}.")
        headings = _find_columns(reading, grid, choices)
        _check_roles(reading.columns)
        reading.rows = list(_rows(reading, grid, headings, choices))
        reading.problems += make_claims(reading.rows, reading.columns, known, reading.notes)
        reading.notes += _doubts(reading, grid, headings)
        if not (reading.claims or reading.problems):
            raise InputError("There are no claims: no row has a claim in it.")
    except InputError as error:
        reading.problems += error.problems
    return reading


def _choose_grid(grids: Sequence[Grid], title: str) -> Grid:
    if title:
        for grid in grids:
            if grid.title.casefold() == title.casefold():
                return grid
        titles = listed([grid.title for grid in grids if grid.title]) or "none"
        raise InputError(f"There is no visible sheet called {title!r}. The sheets are: {titles}.")
    if len(grids) == 1 or grids[0].is_list:
        return grids[0]
    headed = [
        grid
        for grid in grids
        if not _is_too_wide(grid)
        and names_the_claims(dict(grid.rows).get(find_headings(grid.rows), []))
    ]
    if len(headed) == 1:
        return headed[0]
    titles = listed([grid.title for grid in headed or grids])
    raise InputError(f"Several sheets could have the claims: {titles}. Choose one.")


def _is_too_wide(grid: Grid) -> bool:
    return any(any(cells[MAX_COLUMNS:]) for _, cells in grid.rows)


def _find_columns(reading: Reading, grid: Grid, choices: Choices) -> list[str]:
    if len(grid.rows) > MAX_ROWS or _is_too_wide(grid):
        raise InputError(f"A sheet may have {MAX_ROWS:,} rows and {MAX_COLUMNS} columns. Split it.")
    if grid.is_list:
        reading.columns = [Column(0, "Each item", [], Role.TEXT)]
        return []
    number = find_headings(grid.rows) if choices.heading_row is None else choices.heading_row
    headings = dict(grid.rows).get(number, [])
    if number and not headings:
        raise InputError(f"Row {number} is empty, so it cannot have the headings.")
    reading.heading_row = number
    below = [(n, cells[:MAX_COLUMNS]) for n, cells in grid.rows if n > number]
    if not below:
        raise InputError(f"There are no claims under the headings in row {number}.")
    columns = guess_columns(headings[:MAX_COLUMNS], below)
    roles = dict(choices.roles)
    if choices.text_column:
        roles |= {c.letter: Role.TAG for c in columns if c.role in (Role.TEXT, Role.QUESTION)}
        roles[_column_called(choices.text_column, columns).letter] = Role.TEXT
    reading.columns = [replace(c, role=roles.get(c.letter, c.role)) for c in columns]
    return headings


def _column_called(typed: str, columns: list[Column]) -> Column:
    called = {c.letter.casefold(): c for c in columns} | {c.name.casefold(): c for c in columns}
    if typed.casefold() not in called:
        names = listed([column.name for column in columns], 20)
        raise InputError(f"There is no column {typed!r}. The columns are: {names}.")
    return called[typed.casefold()]


def _check_roles(columns: list[Column]) -> None:
    if not any(column.role is Role.TEXT for column in columns):
        likely = [column.name for column in columns if column.has_sentences]
        cause = (
            f"It could be {listed(likely)}" if likely else "No column has a sentence in most rows"
        )
        raise InputError(
            f"It is not clear which column has the claims. {cause}. "
            "Choose the column, or give it the heading Claim."
        )
    for role in _ONLY_ONE:
        if len(names := [column.name for column in columns if column.role is role]) > 1:
            raise InputError(f"Only one column can be {role}, but these are: {listed(names)}.")
    tags = Counter(column.name for column in columns if column.role is Role.TAG)
    if repeated := [name for name, count in tags.items() if count > 1]:
        raise InputError(f"Two columns are headed {repeated[0]!r}. Rename one, or do not use it.")


def _rows(reading: Reading, grid: Grid, headings: list[str], choices: Choices) -> Iterator[Row]:
    below = [cells for number, cells in grid.rows if number > reading.heading_row]
    width = len(headings) or Counter(map(len, below)).most_common(1)[0][0]
    asides = set(grid.asides)
    for number, cells in grid.rows:
        if number == reading.heading_row:
            continue
        row = Row(number, cells)
        text, question = (row.cell(reading.columns, role) for role in (Role.TEXT, Role.QUESTION))
        if number < reading.heading_row:
            row.left_out = "above the headings"
        elif cells == headings:
            row.left_out = "the headings again"
        elif number in choices.leave_out:
            row.left_out = "your choice"
        elif grid.delimiter and any(cells[width:]):
            cause = (
                f"This row has {len(cells)} cells, where the table has {width}. "
                f"Put double quotes around any value that contains {grid.delimiter!r}."
            )
            row.is_faulty = True
            reading.problems.append(Problem(cause, place=f"row {number}"))
        elif not text:
            row.left_out = "no answer" if question else "no claim in it"
        elif number in asides if grid.is_list else _is_title(row, text):
            row.can_keep = True
            row.left_out = "" if number in choices.keep else "looks like a title or remark"
        yield row


def _is_title(row: Row, text: str) -> bool:
    filled = list(filter(None, row.cells))
    if re.fullmatch(r"((grand|sub) ?)?total:?", filled[0], re.IGNORECASE):
        return count_words(text) <= 2
    return len(filled) == 1 and is_heading(text)


def _doubts(reading: Reading, grid: Grid, headings: list[str]) -> Iterator[str]:
    used = {row.number for row in reading.rows if row.claim}
    if hidden := [str(number) for number in grid.hidden if number in used]:
        yield f"These rows are hidden or filtered out in Excel, but were read: {listed(hidden)}."
    if grid.is_list:
        return
    texts = [(row, row.cell(reading.columns, Role.TEXT)) for row in reading.rows if row.claim]
    odd = [str(r.number) for r, text in texts if r.preview == text and not ends_sentence(text)]
    if odd and 2 * sum(ends_sentence(text) for _, text in texts) > len(texts):
        yield (
            f"These rows have no full stop, unlike most, but are read as claims: {listed(odd)}. "
            "Leave out any that is a title or remark."
        )
    for column in reading.columns:
        heading = column.heading
        if column.role is Role.TEXT and count_words(heading) > 2 and not names_the_claims(headings):
            yield f"“{heading[:80]}” is read as a heading. If it is a claim, choose no headings."
        elif column.role is Role.TAG and (hint := _hint(heading)):
            yield f"The column {column.name} is only a tag, which no judge reads. {hint}"


def _hint(heading: str) -> str:
    if is_answer(heading):
        return "If it completes each claim, head the two columns Question and Answer."
    return claimkeys.hint_for_heading(heading)
