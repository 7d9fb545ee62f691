import io
import zipfile
from datetime import date, timedelta

import pytest

from judging.core.errors import InputError
from judging.core.formats import tables, workbooks
from judging.core.formats.tables import read_table
from tests.support.workbooks import workbook

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["Claim ID", "Verdict"], ["A-1", "correct"]]


def read(data):
    return read_table(data, "t.xlsx", required=["claim_id", "verdict"])


def edited(edit, compression=zipfile.ZIP_DEFLATED):
    changed = io.BytesIO()
    old = zipfile.ZipFile(io.BytesIO(workbook(Data=ROWS)))
    with zipfile.ZipFile(changed, "w", compression) as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if name == SHEET else old.read(name))
    return changed.getvalue()


def test_cells_are_the_text_that_the_sheet_shows():
    def change(book):
        sheet = book["Data"]
        sheet["C4"].number_format, sheet["C5"].number_format = "0.0%", "000"
        sheet.merge_cells("A1:C1")
        sheet.merge_cells("B4:B6")
        book["Old"].sheet_state = "hidden"

    values = [0.855, 7, 0.1 + 0.2, True, date(2026, 1, 2), timedelta(hours=26), "=1+1", " é\r\nb "]
    rows = [[n, "correct" if n in (0, 3) else None, value] for n, value in enumerate(values)]
    data = [["Labels"], [], ["Claim ID", "Verdict", "Value"], *rows]
    found = read(workbook(change, Notes=[["Read me"]], Data=data, Old=ROWS))
    assert [(row.line, *row.cells.values()) for row in found] == [
        (4, "0", "correct", "85.5%"),
        (5, "1", "correct", "007"),
        (6, "2", "correct", "0.3"),
        (7, "3", "correct", "TRUE"),
        (8, "4", "", "2026-01-02"),
        (9, "5", "", "26:00:00"),
        (10, "6", "", "#FORMULA NOT CALCULATED"),
        (11, "7", "", "é\nb"),
    ]


def test_a_wrong_stated_size_does_not_cut_the_table():
    [row] = read(edited(lambda xml: xml.replace(b'ref="A1:B2"', b'ref="A1:A1"')))
    assert row.cells == {"claim_id": "A-1", "verdict": "correct"}


def test_unclear_and_damaged_workbooks_are_refused():
    entity = b'<!DOCTYPE x [<!ENTITY a "b">]><worksheet'
    for data, message in (
        (workbook(One=ROWS, Two=ROWS), "Several sheets have these headings: One, Two"),
        (workbook(One=[["Claim ID", "Label"]]), "t.xlsx, sheet One, line 1: No column is headed"),
        (workbook(One=[]), "empty"),
        (workbook(One=ROWS)[:-30], "damaged"),
        (edited(lambda xml: xml[:-40]), "damaged"),
        (edited(lambda xml: xml.replace(b"<worksheet", entity)), "damaged"),
        (edited(bytes, zipfile.ZIP_BZIP2), "damaged"),
    ):
        with pytest.raises(InputError, match=message):
            read(data)


def test_a_small_file_cannot_stand_for_a_huge_one(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1024 * 1024)
    monkeypatch.setattr(tables, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match="may unpack to 1 MB"):
        read(edited(lambda xml: xml + b" " * 2_000_000))
    for old, new in ((b'<row r="2"', b'<row r="999999999"'), (b'r="B2"', b'r="XFD2"')):
        with pytest.raises(InputError, match="over 1,000 cells"):
            read(edited(lambda xml, old=old, new=new: xml.replace(old, new)))
