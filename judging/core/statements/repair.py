"""Undoes damage that would hide a book's structure. Every character keeps its offset."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from judging.core.statements.sentences import LONGEST, without_code

_FENCED_BOOK = re.compile(r"\s*(`{3,})(?:markdown|md)\b", re.IGNORECASE)
_TABLE = re.compile(r"^[ \t]*\|.*(?:\n[ \t]*+(?!#+ |```|~~~)\S.*)*", re.MULTILINE)
_GAP = re.compile(r"(\S)(\s++)(?=(\S))")

_LONG_LINE = re.compile(rf"^.{{{LONGEST},}}", re.MULTILINE)
_INNER_HEADING = re.compile(r" #{2,6} ")
_RULE_UNDER_HEADER = re.compile(r"(?<=\| )\|(?: ?:?-{2,}+:? ?\|)++")
_BAR = re.compile(r"(?<!\\)\|")
# A blank line, or the space before a heading or an item, or on either side of a fence.
_LOST_BREAK = re.compile(
    r"(?<=\S)(  )(?=\S)|( )(?=#{2,6} |[#*-] [^\sa-z\d]|```)"
    r"|(?<=[.:;)\]`* ])( )(?=[*-] |\d\d?\. )|```\w{0,20}+( )"
)


def repaired(book: str) -> str:
    book = book.replace("\0", "\ufffd").replace("\ufeff", " ")
    return _LONG_LINE.sub(_with_line_breaks, _TABLE.sub(_with_whole_rows, _without_fence(book)))


def _without_fence(book: str) -> str:
    """A model often writes its whole answer as one block of code."""
    opening, body = _FENCED_BOOK.match(book), book.rstrip()
    if not (opening and body.endswith(f"\n{opening[1]}")):
        return book
    return ("\n" * opening.end() + body[opening.end() :].rstrip("`")).ljust(len(book))


def _with_whole_rows(table: re.Match[str]) -> str:
    """Join rows that an editor wrapped: only a line break between two bars ends a row."""
    end = max(table[0].rfind(f"|{line_end}") for line_end in ("\n", "\r")) + 1
    end = len(table[0]) if table[0].rstrip().endswith("|") else end
    return _GAP.sub(_joined, table[0][:end]) + table[0][end:]


def _joined(gap: re.Match[str]) -> str:
    return gap[0] if gap[1] == gap[3] == "|" else gap[1].ljust(len(gap[0]))


def _with_line_breaks(line: re.Match[str]) -> str:
    """A heading or a table in the middle of a line shows that many lines were joined."""
    masked, letters = without_code(line[0]), list(line[0])
    if not (_INNER_HEADING.search(masked) or _RULE_UNDER_HEADER.search(masked)):
        return line[0]
    for gap in _LOST_BREAK.finditer(masked):
        start, end = gap.span(gap.lastindex or 0)
        letters[start:end] = "\n" * (end - start)
    for start, *row_ends, end in _joined_tables(masked):
        letters[start:end] = line[0][start:end]
        # Its first and last bars are optional, which leaves room for a blank line on each side.
        outer = (at for at in (start - 1, start, end, end + 1) if masked[at : at + 1] in ("|", " "))
        for at in (*outer, *row_ends):
            letters[at] = "\n"
    return "".join(letters)


def _joined_tables(line: str) -> Iterator[list[int]]:
    """The offsets of each table's first bar, the spaces between its rows, and its last bar."""
    bars, last = [bar.start() for bar in _BAR.finditer(line)], -1
    for rule in _RULE_UNDER_HEADER.finditer(line):
        width = rule[0].count("|")
        if (first := bisect_left(bars, rule.start()) - width) > last:
            last, row_ends = first + width - 1, []
            while last + width < len(bars) and line.startswith("| |", bars[last]):
                row_ends.append(bars[last] + 1)
                last += width
            yield [bars[first], *row_ends, bars[last]]
