"""Undoes damage that would hide a book's structure. Every character keeps its offset."""

import re

_FENCED_BOOK = re.compile(r"\s*(`{3,})(?:markdown|md)\b", re.IGNORECASE)
_TABLE = re.compile(r"^[ \t]*\|.*(?:\n[ \t]*+(?!#+ |```|~~~)\S.*)*", re.MULTILINE)
_GAP = re.compile(r"(\S)(\s++)(?=(\S))")


def repaired(book: str) -> str:
    book = book.replace("\0", "\ufffd").replace("\ufeff", " ")
    return _TABLE.sub(_with_whole_rows, _without_fence(book))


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
