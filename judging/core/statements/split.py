"""A book's statements: its sentences, list items, table rows and blocks of code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from markdown_it.token import Token

from judging.core.markdown import TooIntricate, parse_blocks
from judging.core.statements.sentences import (
    LONGEST,
    pieces,
    plain,
    says_enough,
    sentences,
    without_emphasis,
)

_STEPS_PER_KB = 10_000
_LONGEST_HEADING = 150
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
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
    book = book.replace("\0", "\ufffd")
    try:
        parts = list(_Reader(book).parts(parse_blocks(book, _STEPS_PER_KB)))
    except TooIntricate:
        # Markup that is too costly to parse must not hide a book from the check.
        blocks = _PLAIN_BLOCK.finditer(book)
        parts = [part for block in blocks for part in _prose(block[0], block.start())]
    statements = []
    for at, part in enumerate(parts):
        if says_enough(part.text):
            before, after = (
                parts[near].text
                if 0 <= near < len(parts) and parts[near].heading == part.heading
                else ""
                for near in (at - 1, at + 1)
            )
            before = " … ".join(filter(None, dict.fromkeys((part.lead, before))))
            statements.append(Statement(*part[:4], before, after))
    return statements


def _prose(text: str, offset: int) -> list[_Part]:
    text = without_emphasis(text)
    return [_Part(plain(text[a:b]), offset + a, offset + b) for a, b in sentences(text)]


class _Reader:
    def __init__(self, book: str) -> None:
        self._book = book
        self._starts = [0, *accumulate(map(len, _LINE.findall(book))), len(book)]

    def parts(self, tokens: list[Token]) -> Iterator[_Part]:
        headings: dict[str, str] = {}
        # What introduces the blocks at each depth of nesting.
        leads: dict[int, str] = {}
        heading, columns = "", []
        for at, token in enumerate(tokens):
            found: list[_Part] = []
            if token.type == "heading_open":
                title = plain(without_emphasis(tokens[at + 1].content))
                headings = {tag: text for tag, text in headings.items() if tag < token.tag}
                headings[token.tag] = title[:_LONGEST_HEADING]
                heading, leads = " > ".join(filter(None, headings.values())), {}
                if len(title) > _LONGEST_HEADING:
                    found = self._paragraph(tokens[at + 1])
            elif token.type == "paragraph_open":
                found = self._paragraph(tokens[at + 1])
                leads = {level: text for level, text in leads.items() if level < token.level}
            elif token.type == "tr_open" and tokens[at - 1].type == "thead_open":
                columns = _cells(tokens, at)
            elif token.type == "tr_open":
                found = self._row(token, columns, _cells(tokens, at))
            elif token.type in ("fence", "code_block"):
                text, offset = self._source(token, skip=token.type == "fence")
                found = [
                    _Part(plain(text[a:b]), offset + a, offset + b)
                    for a, b in pieces(text, 0, len(text))
                ]
            lead = leads[max(leads)] if leads else ""
            for number, part in enumerate(found):
                is_later_sentence = number and token.type == "paragraph_open"
                yield part._replace(
                    heading=heading, lead=found[0].text if is_later_sentence else lead
                )
            if found and token.type == "paragraph_open":
                leads[token.level] = found[-1 if found[-1].text.endswith(":") else 0].text

    def _paragraph(self, inline: Token) -> list[_Part]:
        return _prose(*self._source(inline))

    def _row(self, token: Token, columns: list[str], cells: list[str]) -> list[_Part]:
        start, end = (self._starts[line] for line in token.map or ())
        line = self._book[start:end]
        named = zip(columns, cells, strict=True)
        text = " | ".join(f"{name[:60]}: {cell}" if name else cell for name, cell in named if cell)
        if len(text) > 2 * LONGEST:
            return _prose(line, start)
        return [_Part(text, end - len(line.lstrip("> \t")), start + len(line.rstrip()))]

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
