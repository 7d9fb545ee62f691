"""CSV and TSV files, as spreadsheets re-save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from judging.core.errors import InputError, Problem
from judging.core.formats.text import decode_text, without_fence

MAX_CELLS = 10_000_000
_DELIMITERS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_HEADER_WITHIN = 50  # rows that are not blank
_MAX_PROBLEMS = 20
# An extra last line. Decoded text has no NUL, so a cell that ends with it has an unclosed quote.
_END = "\x00"


@dataclass(frozen=True)
class Row:
    """`cells` has every named column, trimmed, under its lower-cased heading."""

    line: int
    cells: dict[str, str]
    # Each heading as the file has it, under the same keys.
    headings: dict[str, str] = field(default_factory=dict, compare=False)


def read_table(data: bytes, name: str, *, required: Sequence[str]) -> list[Row]:
    """The rows under the first heading row that has every required column."""
    text = without_fence(decode_text(data, name, form="CSV"))
    delimiters = _DELIMITERS
    if declared := _SEPARATOR_LINE.match(text):
        delimiters = declared[1] if declared[1] != '"' else delimiters
        text = text[declared.end() - 1 :]  # keep the line end, so line numbers stay right
    delimiter, header_line, columns = _find_header(text, name, delimiters, required)
    named = [column for column in columns if column]
    if repeated := [column for column, count in Counter(named).items() if count > 1]:
        cause = f"Two columns are headed {min(repeated)!r}. Rename or remove one."
        raise InputError(cause, file=name, place=f"line {header_line}")

    rows: list[Row] = []
    headings: dict[str, str] = {}
    problems: list[Problem] = []
    for line, cells in _records(text, name, delimiter):
        if line == header_line:
            headings = {column: cell for column, cell in zip(columns, cells, strict=True) if column}
        if line <= header_line or _is_repeated_header(cells, columns, required):
            continue
        if any(cells[len(columns) :]):
            cause = (
                f"This row has {len(cells)} cells under {len(columns)} headings. "
                f"Put double quotes around any value that contains {delimiter!r}."
            )
            problems.append(Problem(cause, name, f"line {line}"))
        elif (len(rows) + 1) * len(columns) > MAX_CELLS:
            raise InputError(f"The table has over {MAX_CELLS:,} cells. Split it.", file=name)
        else:
            filled = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
            rows.append(Row(line, dict.fromkeys(named, "") | filled, headings))
    if problems:
        raise InputError(problems[:_MAX_PROBLEMS])
    return rows


def _find_header(
    text: str, name: str, delimiters: str, required: Sequence[str]
) -> tuple[str, int, list[str]]:
    candidates: list[tuple[str, int, list[str]]] = []
    unreadable: InputError | None = None
    for delimiter in delimiters:
        try:
            for line, cells in islice(_records(text, name, delimiter), _HEADER_WITHIN):
                columns = _columns(cells, required)
                candidates.append((delimiter, line, columns))
                if required and set(required) <= set(columns):
                    break
        except InputError as error:  # quotes can pair up differently under another delimiter
            unreadable = unreadable or error
    if not candidates:
        raise unreadable or InputError("This file is empty. It needs a row of headings.", file=name)

    def fit(candidate: tuple[str, int, list[str]]) -> tuple[int, int, int]:
        _, line, columns = candidate
        return len(set(required) & set(columns)), sum(map(bool, columns)), -line

    best = max(candidates, key=fit)
    if missing := [column for column in required if column not in best[2]]:
        found = ", ".join(column for column in best[2] if column)[:200]
        cause = (
            f"No column is headed {' or '.join(missing)}. The table needs the headings "
            f"{', '.join(required)}; the nearest row has: {found}."
        )
        raise InputError(cause, file=name, place=f"line {best[1]}")
    return best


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
