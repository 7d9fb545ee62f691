"""The cells of an Excel workbook, as text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from functools import partial
from typing import Any

from judging.core.errors import InputError
from judging.core.formats import cell_styles
from judging.core.formats.text import MEGABYTE, describe_size, tidied

MAX_UNPACKED_BYTES = 64 * MEGABYTE
_MAX_PARTS = 2000
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^<>]*hidden="[1t])[^<>]*?\br="(\d{1,7})"')
# How a workbook stores a control character, such as the _x000D_ of a Windows line end.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F)_")
# A program wrote this formula, and no spreadsheet has calculated it yet.
_NO_VALUE = re.compile(rb'<c (r="\w+")(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
# XlsxWriter, which pandas uses, saves 0 as the result of every formula instead.
_ZERO = re.compile(rb'<c (r="\w+")(?: s="\d+")?><f>[^<]*</f><v>0</v></c>')
_AS_ERROR = rb'<c \1 t="e"><v>#FORMULA NOT CALCULATED</v></c>'
_LITERAL = re.compile(r'"[^"]*"|\\.')

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and drawings that it skips

Records = list[tuple[int, list[str]]]


@dataclass
class Marks:
    """The numbers of a sheet's rows that a person sees differently from how they are stored."""

    hidden: list[int] = field(default_factory=list)
    struck: list[int] = field(default_factory=list)


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in data


def read_sheets(
    data: bytes, name: str, max_cells: int, marks: dict[str, Marks] | None = None
) -> dict[str, Records]:
    """For each visible sheet, its rows that are not blank, with their numbers.

    Hidden rows are read too. With `marks`, which gets each sheet's, cells are read as a person
    sees them: numbers are rounded and have their units, and crossed-out text is left out.
    """
    import openpyxl  # slow to import, and most processes never need it

    try:
        parts = _unpacked(data, name, as_shown=marks is not None)
        book = openpyxl.load_workbook(parts, read_only=True, data_only=True, keep_links=False)
        tally = _Tally(name, max_cells)
        return {
            tidied(sheet.title): list(_records(sheet, tally, marks))
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
        }
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever error a damaged part causes
        cause = "This Excel workbook is damaged or was cut short. Save it again, or save it as CSV."
        raise InputError(cause, file=name) from None


def _unpacked(data: bytes, name: str, *, as_shown: bool) -> io.BytesIO:
    """The same zip without compression, so that no part can grow past the size that it states."""
    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(plain, "w") as copy:
        parts = packed.infolist()
        if len(parts) > _MAX_PARTS or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise _too_large(name)
        contents = {}
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("Excel uses no other compression")
            with packed.open(part) as file:
                contents[part.filename] = b"".join(iter(partial(file.read, MEGABYTE), b""))
        is_uncalculated = b'fullCalcOnLoad="1"' in contents.get("xl/workbook.xml", b"")
        for path, content in contents.items():
            marked, zeros = _ZERO.subn(_AS_ERROR, content)
            xml = marked if is_uncalculated and zeros == content.count(b"<f>") else content
            xml = _NO_VALUE.sub(_AS_ERROR, xml)
            copy.writestr(path, cell_styles.with_styled_runs(xml) if as_shown else xml)
    return plain


def _too_large(name: str) -> InputError:
    return InputError(
        f"This workbook is too large: it may unpack to {describe_size(MAX_UNPACKED_BYTES)} at "
        "most. Remove other sheets and images, or save the table as CSV.",
        file=name,
    )


class _Tally:
    """A few bytes can stand for a million empty rows, or for many copies of a long text."""

    def __init__(self, name: str, max_cells: int) -> None:
        self.name, self.max_cells = name, max_cells
        self.cells = self.size = 0

    def count(self, cells: int, size: int) -> None:
        self.cells, self.size = self.cells + cells, self.size + size
        if self.cells > self.max_cells:
            cause = f"The workbook has over {self.max_cells:,} cells. Split it."
            raise InputError(cause, file=self.name)
        if self.size > 2 * MAX_UNPACKED_BYTES:
            raise _too_large(self.name)


def _records(
    sheet: Any, tally: _Tally, marks: dict[str, Marks] | None
) -> Iterator[tuple[int, list[str]]]:
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:  # the streaming reader does not list merged cells
        xml = source.read()
    tally.count(0, len(xml))
    own = Marks([int(number) for number in _HIDDEN_ROW.findall(xml)])
    if marks is not None:
        marks[tidied(sheet.title)] = own
    merged = {
        (int(top), column_index_from_string(letters.decode()) - 1): int(bottom)
        for letters, top, bottom in _MERGED.findall(xml)
    }
    above: dict[int, tuple[int, str]] = {}  # by column: a merged cell's last row, and its text
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut the table
    for number, row in enumerate(sheet.iter_rows(), 1):
        tally.count(len(row) + 1, 0)
        cells = []
        for cell in row:
            cells.append("" if cell.value is None else (_text if marks is None else _shown)(cell))
            tally.count(0, len(cells[-1]))
        if marks is not None and any(cell_styles.STRUCK in text for text in cells):
            own.struck.append(number)
            cells = [re.sub(f" ?{cell_styles.STRUCK}+ ?", _gap, text).strip() for text in cells]
        if not any(cells):
            continue
        above = {column: each for column, each in above.items() if each[0] >= number}
        for column, (_, text) in above.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        above |= {c: (merged[number, c], v) for c, v in enumerate(cells) if (number, c) in merged}
        tally.count(len(cells) - len(row), 0)
        yield number, cells


def _gap(removed: re.Match[str]) -> str:
    return " " if " " in removed[0] else ""


def _shown(cell: Any) -> str:
    value = cell.value
    if cell_styles.is_struck(cell):
        return cell_styles.STRUCK
    if isinstance(value, datetime) and cell_styles.is_month(cell.number_format):
        return f"{value:%Y-%m}"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return cell_styles.shown_number(value, cell.number_format) or _text(cell)
    return _text(cell)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if "%" in _LITERAL.sub("", cell.number_format):
            return f"{value * 100:.15g}%"
        if re.fullmatch("00+", cell.number_format) and isinstance(value, int):
            return str(value).zfill(len(cell.number_format))
        return f"{value:.15g}"
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return tidied(_ESCAPED.sub(lambda code: chr(int(code[1], 16)), str(value))).strip()
