"""A workbook, a CSV file or pasted text as rows of cells, before any column has a meaning."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath

from judging.core.errors import InputError
from judging.core.formats.claimsheets.columns import HEADINGS_WITHIN, names_the_claims
from judging.core.formats.claimsheets.lists import read_items
from judging.core.formats.claimsheets.wording import BULLET, ends_sentence
from judging.core.formats.tables import split_each_way
from judging.core.formats.text import decode_text, tidied, without_fence
from judging.core.formats.workbooks import Marks, Records, is_workbook, read_sheets
from judging.core.humanize import listed

MAX_ROWS = 5_000
MAX_COLUMNS = 100
_MAX_CELLS = 1_000_000
# The last three are refused, with advice on how to save them.
_SHEETS = (".xlsx", ".xlsm", ".csv", ".tsv", ".xls", ".ods", ".numbers")
_LISTS = (".txt", ".md")
_YAML = re.compile(r"^[ {-]*(claim_id|claim_text|id|must_include):\s", re.MULTILINE)
_CELL = re.compile(r'(?:"((?:[^"]|"")*+)"|([^\t\n]*))(\t|\n|\Z)')


@dataclass(frozen=True)
class Grid:
    """One sheet of a workbook, or one way to read a text."""

    title: str
    rows: Records
    delimiter: str = ""
    hidden: list[int] = field(default_factory=list)
    is_list: bool = False
    asides: list[int] = field(default_factory=list)  # the rows of a list that are not its items
    notes: list[str] = field(default_factory=list)


def is_sheet(name: str, *, or_list: bool = False) -> bool:
    path = PurePosixPath(name.lower())
    is_known = path.suffix in _SHEETS or (or_list and path.suffix in _LISTS)
    return is_known and not path.name.startswith((".", "~$"))


def grids_in_file(data: bytes, name: str) -> list[Grid]:
    """Each has one row over the limit at most, which is enough to refuse it if it is chosen."""
    if is_workbook(data):
        marks: dict[str, Marks] = {}
        sheets = read_sheets(data, name, _MAX_CELLS, marks)
        grids = [_of_workbook(title, rows, marks[title]) for title, rows in sheets.items()]
    elif name.lower().endswith(_LISTS):
        return grids_in_text(decode_text(data, name), name, is_saved=True)
    else:
        grids = [_delimited(data, name) or _one_column(decode_text(data, name))]
    return _with_rows(grids, name)


def grids_in_text(text: str, name: str, *, is_saved: bool = False) -> list[Grid]:
    """Pasted text. Where lines look wrapped, the second grid has them apart."""
    text = without_fence(tidied(text).lstrip("\ufeff"))
    if _YAML.search(text):
        raise InputError("This looks like YAML. Upload it as a file that ends in .yaml.", file=name)
    rows = list(islice(_copied_rows(text, is_saved=is_saved), MAX_ROWS + 1))
    wide = sum(sum(map(bool, _after_bullet(cells))) > 1 for _, cells in rows)
    is_even = wide and len({len(cells) for _, cells in rows}) == 1
    if is_even or 2 * wide >= len(rows) or any(names_the_claims(cells) for _, cells in rows[:1]):
        return _with_rows([Grid("", [(n, [c.strip() for c in cells]) for n, cells in rows])], name)
    first = rows[0][1][0]
    if any(names_the_claims(first.split(mark)) for mark in ",;|" if mark in first):
        return _with_rows([_delimited(text.encode(), name) or _one_column(text)], name)
    lines = [(number, "\t".join(cells)) for number, cells in rows]
    joined, apart = _as_list(lines, join=True), _as_list(lines, join=False)
    return _with_rows([apart] if joined.rows == apart.rows else [joined, apart], name)


def _of_workbook(title: str, rows: Records, marks: Marks) -> Grid:
    struck = [str(number) for number in marks.struck]
    notes = [f"Crossed-out text was left out of these rows: {listed(struck)}."] if struck else []
    return Grid(title, rows[: MAX_ROWS + 1], hidden=marks.hidden[:MAX_ROWS], notes=notes)


def _with_rows(grids: list[Grid], name: str) -> list[Grid]:
    if filled := [grid for grid in grids if grid.rows]:
        return filled
    raise InputError("There are no claims, because this is empty.", file=name)


def _after_bullet(cells: list[str]) -> list[str]:
    """Word puts a tab after each bullet or number."""
    return [cell for cell in cells if not BULLET.fullmatch(f"{cell}\t")]


def _copied_rows(text: str, *, is_saved: bool) -> Iterator[tuple[int, list[str]]]:
    """Cells between tabs. On copying, a spreadsheet quotes only a cell with a tab or line end."""
    number, cells = 1, []
    for match in _CELL.finditer(text):
        quoted, cell, end = match.groups()
        if quoted is not None:
            is_needed = is_saved or re.search('[\t\n"]', quoted)
            cell = quoted.replace('""', '"') if is_needed else f'"{quoted}"'
        cells.append(cell)
        if end != "\t":
            if any(map(str.strip, cells)):
                yield number, cells
            number, cells = number + 1, []


def _as_list(lines: list[tuple[int, str]], *, join: bool) -> Grid:
    items = read_items(lines, join=join)
    notes = []
    if joined := [str(number) for item in items for number in item.joined]:
        notes.append(
            f"These lines look wrapped, and were joined to the one above: {listed(joined)}."
        )
    if lines[MAX_ROWS:]:
        raise InputError(f"The list has over {MAX_ROWS:,} lines. Split it.")
    kept = [item for item in items if not item.is_aside]
    if len({item.indent // 2 for item in kept if item.bullet}) > 1:
        notes.append("The list has levels. Each item is its own claim, so it must be clear alone.")
    unfinished = [str(item.line) for item in kept if not ends_sentence(item.lines[-1])]
    if unfinished and len(unfinished) < len(kept) and not any(item.bullet for item in kept):
        notes.append(
            f"These lines have no full stop, but each is read as a whole claim: "
            f"{listed(unfinished)}. If claims take several lines, start each with a dash."
        )
    rows = [(item.line, [item.text]) for item in items]
    return Grid(
        "Wrapped lines joined" if joined else "One claim on each line",
        [row for row in rows if row[1][0]],
        is_list=True,
        asides=[item.line for item in items if item.is_aside],
        notes=notes,
    )


def _delimited(data: bytes, name: str) -> Grid | None:
    """None if it has one column, whose sentences may have commas without quotes around them."""
    ways = split_each_way(data, name)
    fits = dict.fromkeys(ways, (False, 0.0))
    for delimiter, records in ways.items():
        rows: list[list[str]] = []
        with suppress(InputError):  # quotes can pair up differently under another delimiter
            for _, cells in islice(records(), HEADINGS_WITHIN):
                rows.append(cells)
        if wide := [cells for cells in rows if cells[1:]]:
            usual = Counter(map(len, wide)).most_common(1)[0][1]
            is_headed = any(names_the_claims(cells) for cells in wide)
            fits[delimiter] = is_headed, usual / len(rows)
    for delimiter in sorted(ways, key=lambda each: (fits[each], each != ","), reverse=True):
        is_headed, share = fits[delimiter]
        if is_headed or len(ways) == 1 or (share > 0.5 and _separates(delimiter, data, name)):
            found = (
                row for row in ways[delimiter]() if not re.fullmatch("[-: ]+", "".join(row[1]))
            )
            return Grid("", list(islice(found, MAX_ROWS + 1)), delimiter)
    return None


def _separates(mark: str, data: bytes, name: str) -> bool:
    """In a sentence, a comma or semicolon has a space after it, or digits on both sides."""
    text = re.sub(r'"[^"]*"', "x", decode_text(data, name)[:100_000])
    lines = [line for line in text.split("\n") if line.strip()]
    tight = re.compile(r"[,;](?<!\d.)(?! )|[,;](?![ \d])")
    with_mark = (any(found[0] == mark for found in tight.finditer(line)) for line in lines)
    return mark not in ",;" or 2 * sum(with_mark) > len(lines)


def _one_column(text: str) -> Grid:
    found = islice(_copied_rows(without_fence(text), is_saved=True), MAX_ROWS + 1)
    rows = [(number, [" ".join(cells).strip()]) for number, cells in found]
    note = (
        "Every row has a comma or semicolon, but the file was read as one column. "
        "If it has more, add a row of headings, with Claim above the claims."
    )
    is_doubtful = rows[1:] and all(re.search("[,;]", cells[0]) for _, cells in rows)
    return Grid("", rows, notes=[note] if is_doubtful else [])
