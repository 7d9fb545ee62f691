"""Workbooks, as a person would make and edit them."""

import io

import openpyxl


def workbook(rows=None, *, edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, lines in ({"Facts": rows} if rows else sheets).items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    return _saved(book, edit)


def edited(data, edit):
    return _saved(openpyxl.load_workbook(io.BytesIO(data)), edit)


def _saved(book, edit):
    if edit:
        edit(book.worksheets[0])
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
