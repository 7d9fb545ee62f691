"""Reading a table back from one of our own pages, so that a download says what the page says."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

from leaderboard.core.tables.write import Cell, Table


@dataclass
class _Draft:
    text: list[str] = field(default_factory=list)
    note: list[str] = field(default_factory=list)
    is_number: bool = False

    def finished(self) -> Cell:
        text, note = (" ".join("".join(parts).split()) for parts in (self.text, self.note))
        return Cell(text, note, self.is_number)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[_Draft]] = []
        self.cell = _Draft()
        self.target: list[str] | None = None
        self.skipping = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if self.skipping:
            return
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.cell = _Draft(is_number="num" in given.get("class", "").split())
            self.rows[-1] += [self.cell] * int(given.get("colspan", 1))
            self.target = self.cell.text
        elif tag == "small":
            self.target = self.cell.note
        elif tag == "svg" or given.get("role") == "img" or (tag == "a" and "title" in given):
            # A drawing, or a shortened name, gives its words in an attribute.
            self.handle_data(given.get("title", ""))
            self.skipping = tag

    def handle_endtag(self, tag: str) -> None:
        if tag == self.skipping:
            self.skipping = ""
        elif tag == "small" and self.target is not None:
            self.target = self.cell.text
        elif tag in ("td", "th"):
            self.target = None

    def handle_data(self, data: str) -> None:
        if self.target is not None and not self.skipping:
            self.target.append(data)


def last_table(html: str) -> Table:
    """Without the columns that only have drawings."""
    reader = _Reader()
    reader.feed(html[html.rindex("<table") : html.rindex("</table>")])
    columns = list(_columns(reader.rows))
    kept = [c for c in columns if any(cell.text for cell in c[1:])] or columns
    return [list(row) for row in zip(*kept, strict=True)]


def _columns(rows: list[list[_Draft]]) -> Iterator[list[Cell]]:
    for at in range(max(map(len, rows))):
        yield [row[at].finished() if at < len(row) else Cell("") for row in rows]
