"""HTML as Markdown, by markdownify. The overrides keep meaning that its defaults would lose."""

import re
from collections.abc import Iterator
from typing import Any

from bs4.element import NavigableString, Tag
from markdownify import MarkdownConverter

from leaderboard.core.uploads.documents.conversion import Conversion
from leaderboard.core.uploads.documents.html_tree import IMAGES, visible_tree

_MERGED = "Table cells that cover several rows are repeated in each row"
_PLAIN_CHARACTERS = str.maketrans({"\xa0": " ", "\xad": "", "\u2011": "-"})
_TOUCHING_STAR = re.compile(r"(?<=\S)\*|\*(?=\S)")
_NUMBERED = re.compile(r"\d{1,9}[.)] ")
_Converter: Any = MarkdownConverter  # its type stubs leave out the methods that are overridden


def to_markdown(html: str, conversion: Conversion, *, has_list_numbers: bool = False) -> str:
    """With `has_list_numbers`, each item of a numbered list begins with its own number."""
    tree = visible_tree(html, conversion)
    conversion.check_length(sum(len(text.strip()) for text in tree.strings))
    return str(_Markdown(conversion, has_list_numbers).convert_soup(tree)).strip()


def _number(element: Tag, attribute: str, default: int) -> int:
    value = str(element.get(attribute, "")).strip()
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else default


def _one_line(text: str) -> str:
    return " ".join(text.split())


class _Markdown(_Converter):  # type: ignore[misc]
    def __init__(self, conversion: Conversion, has_list_numbers: bool) -> None:
        super().__init__(heading_style="atx")
        self.conversion, self.has_list_numbers = conversion, has_list_numbers
        # By the id() of an element: a list's latest number, and a cell's text.
        self.numbers: dict[int, int] = {}
        self.cells: dict[int, str] = {}
        self.added = 0

    def grow(self, length: int) -> None:
        """A few bytes can ask for a million cells, or for a deep indent on many lines."""
        self.added += length
        self.conversion.check_length(self.added)

    def process_text(self, el: NavigableString, parent_tags: set[str]) -> str:
        text = str(super().process_text(el, parent_tags)).translate(_PLAIN_CHARACTERS)
        if "pre" in parent_tags:
            return text
        text = text.replace("\n", " ")
        begins_line = el.previous_sibling is None and not parent_tags & {"_inline", "_noformat"}
        return f"\\{text}" if begins_line and re.match(r"#+ |>|```|~~~", text) else text

    def escape(self, text: str, parent_tags: set[str]) -> str:
        """As little as possible: the judge and the checks must find order_id and COUNT(*)."""
        return _TOUCHING_STAR.sub(r"\\*", text) if _TOUCHING_STAR.findall(text)[1:] else text

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """A link to a place in the document, or to a local file, leads nowhere here."""
        url = str(el.get("href", ""))
        if re.match(r"#(foot|end)note-ref-", url):
            return ""  # the arrow that leads back from a note
        if "\n" in text or not re.match(r"https?://|mailto:", url, re.IGNORECASE):
            return text
        return str(super().convert_a(el, text, parent_tags))

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        description = _one_line(str(el.get("alt", "")))
        self.conversion.note(IMAGES, description)
        return f"[Image: {description}]" if description else ""

    def convert_input(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        kind = str(el.get("type", "")).lower()
        if kind in ("checkbox", "radio"):
            return "[x] " if el.has_attr("checked") else "[ ] "
        return "" if kind in ("hidden", "password") else f" {el.get('value', '')} "

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Without a sign, 10 to the power of 6 would read as 106."""
        if re.fullmatch(r"\s*(st|nd|rd|th|\W*|\[.*)\s*", text[:40]):
            return text
        return f"^{text}" if re.fullmatch(r"-?\w+\s*", text) else f"^({text})"

    def convert_sub(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"_{text}" if text.strip() else text

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_inline" in parent_tags or not text.strip():
            return f" {self.convert_code(el, _one_line(text), set())} "
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        code = text.strip("\n")
        return f"\n\n{fence}\n{code}\n{fence}\n\n"

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return " " if "_inline" in parent_tags else "\n" if "pre" in parent_tags else "  \n"

    def convert_blockquote(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        self.grow(text.count("\n"))
        return str(super().convert_blockquote(el, text, parent_tags))

    def convert_dd(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        self.grow(text.count("\n"))
        return str(super().convert_dd(el, text, parent_tags))

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_inline" in parent_tags or not text.strip():
            return f" {text} "
        return str(super().convert_hN(n, el, text, parent_tags))

    def convert_list(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n{text.rstrip()}\n" if "li" in parent_tags else f"\n\n{text}\n"

    convert_ul = convert_ol = convert_list

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        text, marker = text.strip(), "- "
        if el.parent and el.parent.name == "ol":
            if not self.has_list_numbers or el.has_attr("id"):  # a Word note has an id
                last = self.numbers.get(id(el.parent), _number(el.parent, "start", 1) - 1)
                self.numbers[id(el.parent)] = number = _number(el, "value", last + 1)
                marker = f"[{number}] " if self.has_list_numbers else f"{number}. "
            elif own := _NUMBERED.match(text):
                marker, text = own[0], text[own.end() :]
        self.grow(text.count("\n"))
        if marker.startswith("["):
            return f"{marker}{text}\n\n"
        return marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), text) + "\n" if text else ""

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "table" not in parent_tags:
            return f" {text} "
        self.cells[id(el)] = _one_line(text)
        return ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"{text}\n"

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """`text` is what is outside the cells, such as the caption."""
        rows = [row for row in self.grid(el) if any(row)]
        if "_inline" in parent_tags:  # a table in a cell
            return f" {text} " + "; ".join(" / ".join(row) for row in rows) + " "
        width = max(map(len, rows), default=0)
        self.grow(width * len(rows))
        rows[1:1] = [["---"] * width] if rows else []
        padded = (row + [""] * (width - len(row)) for row in rows)
        lines = ("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in padded)
        return "\n\n" + "\n\n".join(filter(None, [text.strip(), "\n".join(lines)])) + "\n\n"

    def grid(self, table: Tag) -> Iterator[list[str]]:
        """Each cell's text in its own column, also beside merged cells."""
        above: dict[int, tuple[str, int]] = {}  # by column: the text, and the rows still covered
        for cells in _rows(table):
            row = {column: text for column, (text, _) in above.items()}
            self.grow(sum(len(text) + 1 for text in row.values()))
            above = {column: (text, left - 1) for column, (text, left) in above.items() if left > 1}
            column = 0
            for cell in cells:
                while column in row:
                    column += 1
                text, height = self.cells.pop(id(cell), ""), _number(cell, "rowspan", 1)
                width = min(max(_number(cell, "colspan", 1), 1), 1000)
                self.grow(width)
                covered = dict.fromkeys(range(column, column + width), "") | {column: text}
                row.update(covered)
                if height > 1:
                    above.update({at: (each, height - 1) for at, each in covered.items()})
                    self.conversion.note(_MERGED, text)
            self.grow(length := max(row, default=-1) + 1)
            yield [row.get(at, "") for at in range(length)]


def _rows(parent: Tag) -> list[list[Tag]]:
    """The cells of each row, without those of inner tables. Cells need not be in a `tr`."""
    rows: list[list[Tag]] = [[]]

    def collect(element: Tag) -> None:
        for child in element.children:
            if isinstance(child, Tag) and child.name != "table":
                if child.name == "tr":
                    rows.append([])
                elif child.name in ("td", "th"):
                    rows[-1].append(child)
                collect(child)

    collect(parent)
    return rows
