"""Claims as an Excel workbook, to edit and upload again."""

import io
import re
from collections.abc import Sequence

from judging.core.claims import TaggedClaim
from judging.core.errors import Conflict
from judging.core.formats.claimsheets.columns import TAG_PREFIX, is_plain_tag
from judging.core.formats.claimsheets.wording import for_cell, plain

_WIDTHS = {
    "Id": 12,
    "Claim": 70,
    "Must include": 60,
    "Must not include": 40,
    "Traps": 30,
    "Rubric": 30,
}
_MOST_IN_A_CELL = 32_767
# Excel would read _x000A_ as the code of a character.
_LIKE_A_CODE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(claims: Sequence[TaggedClaim]) -> bytes:
    import openpyxl  # slow to import, and most processes never need it
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    tags = sorted({name for claim in claims for name in claim.tags})
    headings = [name if is_plain_tag(name) else TAG_PREFIX + name for name in map(plain, tags)]
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Claims", "B2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    for index, width in enumerate([*_WIDTHS.values(), *[18] * len(tags)], 1):
        column = sheet.column_dimensions[get_column_letter(index)]
        column.width, column.number_format, column.alignment = width, "@", wrapped
    rows = [[*_WIDTHS, *headings], *(_cells(claim, tags) for claim in claims)]
    for number, row in enumerate(rows, 1):
        for index, text in enumerate(row, 1):
            stored = _LIKE_A_CODE.sub("_x005F_", for_cell(text))
            if len(stored) > _MOST_IN_A_CELL:
                raise Conflict(f"Claim {row[0]} is too long for Excel. Download it as YAML.")
            if stored:
                cell = sheet.cell(number, index, stored)
                # Never a formula, number or date, even after someone edits the cell.
                cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
    for heading in sheet[1]:
        heading.font = Font(bold=True)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def _cells(claim: TaggedClaim, tags: list[str]) -> list[str]:
    spec = claim.spec
    lists = (() if spec.is_own_point else spec.points, spec.forbidden, spec.traps)
    lines = ("\n".join(map(plain, each)) for each in lists)
    return [spec.code, spec.text, *lines, spec.rubric, *(claim.tags.get(name, "") for name in tags)]
