"""A book's statements: its sentences, list items, table rows and blocks of code."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from markdown_it.token import Token

from judging.core.markdown import TooIntricate, parse_blocks
from judging.core.statements.repair import repaired
from judging.core.statements.sentences import (
    LONGEST,
    Span,
    pieces,
    plain,
    says_enough,
    sentences,
    without_emphasis,
)

# Bounds the parser's time and memory. A real book of the largest size would take two million.
_MOST_STEPS = 3_000_000
_LONGEST_HEADING = 150
_LONGEST_COLUMN = 60
_LONGEST_LEAD = 300
_LONGEST_LABEL = 12  # words
# These only count the rows, and would make a repeated row look new.
_ROW_NUMBERS = ("#", "no.")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_FIGURE = re.compile(r"\b\d")
_SECTION_NUMBER = re.compile(r"^\W*(?:\w+ )??(?:[A-Z]\.?)?\d\d?(?:\.\d+)*\b")
_PLAIN_BLOCK = re.compile(r"\w[^\r\n]*(?:(?:\r\n?|\n)[ \t]*[^\W\d][^\r\n]*)*")


@dataclass(frozen=True)
class Statement:
    """`text` is `book[start:end]` on one line, with no emphasis. A row names its columns."""

    text: str
    start: int
    end: int
    # The headings above it, as in "Payments > Fees".
    heading: str = ""
    # The statement before it, after the words that introduce its list, table or paragraph.
    before: str = ""
    after: str = ""


class _Part(NamedTuple):
    text: str
    start: int
    end: int
    heading: str = ""
    lead: str = ""


def split_book(book: str) -> list[Statement]:
    """Every statement in the book's order, repeats included."""
    book = repaired(book)
    try:
        parts = list(_Reader(book).parts(parse_blocks(book, _MOST_STEPS)))
    except TooIntricate:
        # Markup that is too costly to parse must not hide a book from the check.
        blocks = _PLAIN_BLOCK.finditer(book)
        parts = [part for block in blocks for part in _prose(block[0], block.start())]
    statements = []
    padded = [_Part("", 0, 0), *parts, _Part("", 0, 0)]
    for previous, part, following in zip(padded, parts, padded[2:], strict=False):
        if text := _wording(part, following):
            before = previous.text if previous.heading == part.heading else ""
            if not before.startswith(part.lead):
                before = " … ".join(filter(None, (part.lead, before)))
            after = following.text if following.heading == part.heading else ""
            statements.append(Statement(text, part.start, part.end, part.heading, before, after))
    return statements


def _wording(part: _Part, following: _Part) -> str:
    """Empty for a part that is only context."""
    if not says_enough(part.text):
        # A list of single names says something together with the words that introduce it.
        is_item = part.lead.endswith(":") and any(map(str.isalnum, part.text))
        return f"{part.lead} {part.text}" if is_item else ""
    introduces = part.text.endswith(":") and following.lead == part.text
    return "" if introduces and _is_label(part.text) else part.text


def _is_label(text: str) -> bool:
    """Anything else could assert something, so no kind of markup may keep it from the check."""
    return len(text.split()) <= _LONGEST_LABEL and not (_FIGURE.search(text) or text[-1:] == ".")


def _prose(text: str, offset: int) -> list[_Part]:
    text = without_emphasis(text)
    return _parts(text, offset, sentences(text))


def _parts(text: str, offset: int, spans: Iterable[Span]) -> list[_Part]:
    return [_Part(plain(text[start:end]), offset + start, offset + end) for start, end in spans]


class _Reader:
    def __init__(self, book: str) -> None:
        self._book = book
        self._starts = [0, *accumulate(map(len, _LINE.findall(book))), len(book)]
        self._headings: dict[str, str] = {}
        # What introduces the next blocks, for each depth of nesting.
        self._leads: dict[int, str] = {}
        self._columns: list[str] = []

    def parts(self, tokens: list[Token]) -> Iterator[_Part]:
        for at, token in enumerate(tokens):
            if token.type == "heading_open":
                yield from self._placed(self._heading(token.tag, tokens[at + 1]))
            elif token.type == "paragraph_open":
                yield from self._paragraph(tokens[at + 1])
            elif token.type == "thead_open":
                self._columns = _cells(tokens, at + 1)
                if any(len(name) > _LONGEST_COLUMN for name in self._columns) or (
                    tokens[at + 3 * len(self._columns) + 4].type == "table_close"
                ):  # no row repeats all of it
                    yield from self._placed(_prose(*self._lines(token)))
            elif token.type == "tr_open" and tokens[at + 1].type == "td_open":
                yield from self._placed(self._row(token, _cells(tokens, at)))
            elif token.type in ("fence", "code_block"):
                has_words = says_enough(token.info)  # where the name of its language belongs
                skip = token.type == "fence"
                text, offset = self._lines(token) if has_words else self._source(token, skip=skip)
                yield from self._placed(_parts(text, offset, pieces(text, 0, len(text))))
            elif token.type == "list_item_close":
                self._forget_leads(token.level + 1)

    def _placed(self, parts: list[_Part], lead: str = "") -> list[_Part]:
        heading = " > ".join(filter(None, self._headings.values()))
        lead = lead or next(reversed(self._leads.values()), "")
        return [part._replace(heading=heading, lead=lead[:_LONGEST_LEAD]) for part in parts]

    def _forget_leads(self, level: int) -> None:
        self._leads = {above: text for above, text in self._leads.items() if above < level}

    def _heading(self, tag: str, inline: Token) -> list[_Part]:
        """A heading is only context, unless it is more than a label."""
        title = plain(without_emphasis(inline.content))
        self._headings = {above: text for above, text in self._headings.items() if above < tag}
        self._headings[tag] = title[:_LONGEST_HEADING]
        self._leads = {}
        is_label = len(title) <= _LONGEST_HEADING and _is_label(_SECTION_NUMBER.sub("", title))
        return [] if is_label else _prose(*self._source(inline))

    def _paragraph(self, inline: Token) -> list[_Part]:
        """Its first sentence often names what the others are about."""
        self._forget_leads(inline.level)
        if not (parts := _prose(*self._source(inline))):
            return []
        placed = self._placed(parts[:1]) + self._placed(parts[1:], parts[0].text)
        self._leads[inline.level] = parts[-1 if parts[-1].text.endswith(":") else 0].text
        return placed

    def _row(self, token: Token, cells: list[str]) -> list[_Part]:
        line, start = self._lines(token)
        text = " | ".join(
            f"{name[:_LONGEST_COLUMN]}: {cell}" if name else cell
            for name, cell in zip(self._columns, cells, strict=True)
            if cell and not (name.lower() in _ROW_NUMBERS and cell.isdigit())
        )
        if len(text) > 2 * LONGEST:
            return _prose(line, start)
        indent = len(line) - len(line.lstrip("> \t"))
        return [_Part(text, start + indent, start + len(line.rstrip()))]

    def _lines(self, token: Token) -> tuple[str, int]:
        start, end = (self._starts[line] for line in token.map or ())
        return self._book[start:end], start

    def _source(self, token: Token, *, skip: int = 0) -> tuple[str, int]:
        """A block's lines with spaces for the marks of lists and quotes, and their offset."""
        first = (token.map or [0])[0] + skip
        lines = []
        for number, content in enumerate(token.content.removesuffix("\n").split("\n"), first):
            line = self._book[self._starts[number] : self._starts[number + 1]]
            words = content.strip()
            lines.append((" " * line.rfind(words) + words).ljust(len(line)))
        return "".join(lines), self._starts[first]


def _cells(tokens: list[Token], row: int) -> list[str]:
    cells = []
    while tokens[row + 1].type != "tr_close":
        cells.append(plain(without_emphasis(tokens[row + 2].content)))
        row += 3
    return cells
