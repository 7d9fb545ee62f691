"""A table as Markdown, LaTeX or CSV. In each, users' text stays text."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

# Without this mark, Excel reads a CSV in the machine's legacy encoding.
FOR_EXCEL = "\ufeff"
# Where a spreadsheet would see a formula: at a cell's start, also if it splits on semicolons.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
_SIGNED = re.compile(r"[+−]\d+(\.\d+)?")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]")
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    # After a line break, [ and * would be taken as its options.
    | {mark: f"{{{mark}}}" for mark in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$"}
    | {up: f"$^{down}$" for up, down in zip("⁰¹²³⁴⁵⁶⁷⁸⁹ᵏ", "0123456789k", strict=True)}
)


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""  # the small print under it, such as an interval
    is_number: bool = False

    def __str__(self) -> str:
        return f"{self.text} ({self.note})" if self.note else self.text


Table = list[list[Cell]]  # the headings first


def no_formula(text: str) -> str:
    return _FORMULA.sub(r"\1'", text)


def as_markdown(table: Table, source: str) -> str:
    rows = [[_MARKDOWN.sub(r"\\\g<0>", str(cell)) for cell in row] for row in table]
    rows.insert(1, ["---:" if cell.is_number else "---" for cell in table[0]])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\nSource: <{source}>\n"


def as_latex(table: Table, source: str) -> str:
    head, *body = (" & ".join(str(c).translate(_LATEX) for c in row) + r" \\" for row in table)
    columns = "".join("r" if cell.is_number else "l" for cell in table[0])
    lines = [f"% Source: {source}", r"% Needs \usepackage{booktabs}"]
    lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def as_csv(table: Table, source: str) -> str:
    """Small print gets a column of its own, so that a number stays a number."""
    columns = [part for column in zip(*table, strict=True) for part in _split(*column)]
    columns.append(["Source", *[source] * (len(table) - 1)])
    written = io.StringIO()
    csv.writer(written).writerows(map(_for_spreadsheet, row) for row in zip(*columns, strict=True))
    return FOR_EXCEL + written.getvalue()


def _split(heading: Cell, *cells: Cell) -> Iterator[list[str]]:
    yield [str(heading), *(cell.text for cell in cells)]
    if any(cell.note for cell in cells):
        yield [f"{heading.text}: detail", *(cell.note for cell in cells)]


def _for_spreadsheet(text: str) -> str:
    if _SIGNED.fullmatch(text):
        return text.replace("−", "-").removeprefix("+")
    return "" if text == "—" else no_formula(text)
