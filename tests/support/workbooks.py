"""Excel workbooks for tests."""

import io

import openpyxl


def workbook(change=None, **sheets):
    """Each sheet is a list of rows. `change` gets the workbook before it is saved."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(saved := io.BytesIO())
    return saved.getvalue()
