"""Workbooks, as a person would make and edit them."""

import io
import re
import zipfile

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


def with_xml(data, pattern, replacement):
    """For what other programs write, and openpyxl cannot."""
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name)))
    return changed.getvalue()


def _saved(book, edit):
    if edit:
        edit(book.worksheets[0])
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
