"""Tables: Excel workbooks, and CSV and TSV files as spreadsheets re-save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

from judging.core.errors import InputError, Problem
from judging.core.formats.text import decode_text, without_fence
from judging.core.formats.workbooks import is_workbook, read_sheets
from judging.core.humanize import listed

MAX_CELLS = 10_000_000
_DELIMITERS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_HEADER_WITHIN = 50  # rows that are not blank
_EMPTY = "This file is empty. It needs a row of headings."
# An extra last line. Decoded text has no NUL, so a cell that ends with it has an unclosed quote.
_END = "\x00"


@dataclass(frozen=True)
class Row:
    """`cells` has every named column, trimmed, under its lower-cased heading."""

    line: int
    cells: dict[str, str]
    # Each heading as the file has it, under the same keys.
    headings: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def underscored(self) -> dict[str, str]:
        """`cells`, with _ for the spaces and hyphens in headings."""
        return {re.sub(r"[\s-]+", "_", heading): cell for heading, cell in self.cells.items()}


class NoHeadings(InputError):
    """No row has the required headings, so this may be another kind of file."""


@dataclass(frozen=True)
class _Layout:
    """One way to see a file as rows: a sheet, or the text split at one delimiter."""

    name: str
    records: Callable[[], Iterable[tuple[int, list[str]]]]
    delimiter: str = ""


def read_table(data: bytes, name: str, *, required: Sequence[str]) -> list[Row]:
    """The rows under the first heading row that has every required column.

    In a workbook, just one visible sheet may have those headings.
    """
    tables = read_tables(data, name, required=required)
    if len(tables) > 1:
        cause = f"Several sheets have these headings: {listed(list(tables))}. Hide all but one."
        raise InputError(cause, file=name)
    return next(iter(tables.values()))


def read_tables(
    data: bytes, name: str, *, required: Sequence[str], meaning: Callable[[str], str] = str
) -> dict[str, list[Row]]:
    """Each sheet that has the required columns, by its title. A text file's title is "".

    `meaning` gives the required column that another heading stands for.
    """
    if not is_workbook(data):
        return {"": _rows(_text_layouts(data, name), name, required, meaning)}
    tables, refusals = {}, []
    for title, records in read_sheets(data, name, MAX_CELLS).items():
        if records:
            sheet = _Layout(sheet_name(name, title), records.copy)
            try:
                tables[title] = _rows([sheet], name, required, meaning)
            except NoHeadings as refusal:
                refusals += refusal.problems
    if not tables:
        raise NoHeadings(refusals or _EMPTY, file=name)
    return {title: rows for title, rows in tables.items() if rows} or dict([tables.popitem()])


def sheet_name(file: str, title: str) -> str:
    """What messages call one of the tables in a file."""
    return f"{file}, sheet {title}" if title else file


def split_each_way(
    data: bytes, name: str
) -> dict[str, Callable[[], Iterable[tuple[int, list[str]]]]]:
    """A text file's rows under each possible delimiter, for a table that may have no headings."""
    return {layout.delimiter: layout.records for layout in _text_layouts(data, name)}


def _text_layouts(data: bytes, name: str) -> list[_Layout]:
    text = without_fence(decode_text(data, name, form="CSV or .xlsx"))
    delimiters = _DELIMITERS
    if declared := _SEPARATOR_LINE.match(text):
        delimiters = declared[1] if declared[1] != '"' else delimiters
        text = text[declared.end() - 1 :]  # keep the line end, so line numbers stay right
    return [_Layout(name, partial(_records, text, name, each), each) for each in delimiters]


def _rows(
    layouts: list[_Layout], name: str, required: Sequence[str], meaning: Callable[[str], str]
) -> list[Row]:
    layout, header_line, columns = _find_header(layouts, name, required, meaning)
    name, named = layout.name, [column for column in columns if column]
    if repeated := [column for column, count in Counter(named).items() if count > 1]:
        cause = f"Two columns are headed {min(repeated)!r}. Rename or remove one."
        raise InputError(cause, file=name, place=f"line {header_line}")

    rows: list[Row] = []
    headings: dict[str, str] = {}
    problems: list[Problem] = []
    for line, cells in layout.records():
        if line == header_line:
            headings = {column: cell for column, cell in zip(columns, cells, strict=True) if column}
        if line <= header_line or _is_repeated_header(cells, columns, required):
            continue
        if layout.delimiter and any(cells[len(columns) :]):
            cause = (
                f"This row has {len(cells)} cells under {len(columns)} headings. "
                f"Put double quotes around any value that contains {layout.delimiter!r}."
            )
            problems.append(Problem(cause, name, f"line {line}"))
        elif (len(rows) + 1) * len(columns) > MAX_CELLS:
            raise InputError(f"The table has over {MAX_CELLS:,} cells. Split it.", file=name)
        else:
            filled = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
            rows.append(Row(line, dict.fromkeys(named, "") | filled, headings))
    if problems:
        raise InputError(problems)
    return rows


def _find_header(
    layouts: list[_Layout], name: str, required: Sequence[str], meaning: Callable[[str], str]
) -> tuple[_Layout, int, list[str]]:
    def lacking(columns: list[str]) -> list[str]:
        present = set(map(meaning, columns))
        return [column for column in required if column not in present]

    candidates: list[tuple[_Layout, int, list[str]]] = []
    unreadable: InputError | None = None
    for layout in layouts:
        try:
            for line, cells in islice(layout.records(), _HEADER_WITHIN):
                columns = _columns(cells, required)
                candidates.append((layout, line, columns))
                if required and not lacking(columns):
                    break
        except InputError as error:  # quotes can pair up differently under another delimiter
            unreadable = unreadable or error
    if not candidates:
        raise unreadable or NoHeadings(_EMPTY, file=name)

    def fit(candidate: tuple[_Layout, int, list[str]]) -> tuple[int, int, int]:
        _, line, columns = candidate
        return -len(lacking(columns)), sum(map(bool, columns)), -line

    layout, line, columns = max(candidates, key=fit)
    if missing := lacking(columns):
        found = ", ".join(filter(None, columns))[:200]
        cause = (
            f"No column is headed {' or '.join(missing)}. The table needs the headings "
            f"{', '.join(required)}; the nearest row has: {found}."
        )
        raise NoHeadings(cause, file=layout.name, place=f"line {line}")
    return layout, line, columns


def _columns(cells: list[str], required: Sequence[str]) -> list[str]:
    """Headings in lower case. "Claim ID" also matches a required `claim_id`."""
    headings = [cell.lower() for cell in cells]
    joined = [re.sub(r"[\s-]+", "_", heading) for heading in headings]
    return [new if new in required else old for old, new in zip(headings, joined, strict=True)]


def _is_repeated_header(cells: list[str], columns: list[str], required: Sequence[str]) -> bool:
    return _columns(cells[:1], required) == columns[:1] and _columns(cells, required) == columns


def _records(text: str, name: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line it starts on."""
    lines = chain(io.StringIO(text), [_END])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            if record == [_END]:
                return
            if record and record[-1].endswith(_END):
                raise csv.Error("unclosed quote")
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        cause = "A double quote in this row is never closed, or a cell is too long. Correct it."
        raise InputError(cause, file=name, place=f"line {line}") from None
