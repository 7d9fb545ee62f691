"""Highlighting spans of a source text in the parser's output."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from html import escape

Span = tuple[int, int]

_PIECE = re.compile(r"\w+|\s+|.")
_SPACE = re.compile(r"\s")
# How much markup, such as a link's URL, may lie between two words.
_LONGEST_SKIP = 2_000


def anchor(span: Span) -> str:
    """The id of the place where a highlighted span begins."""
    return f"at-{span[0]}"


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, merged where they touch or overlap."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


class Highlighter:
    """Reads through the source once, and returns each part as escaped HTML."""

    def __init__(self, source: str, spans: Iterable[Span]) -> None:
        self._source = source
        self._cursor, self._limit = 0, len(source)
        ordered = sorted(spans)
        self._unanchored = list({span[0]: span for span in reversed(ordered)}.values())
        # Starts and ends alternate, so an offset is marked if an odd number precede it.
        self._edges = [edge for span in merged(ordered) for edge in span]

    def confine(self, start: int, end: int) -> None:
        """Set the part of the source that the next text was parsed from."""
        self._cursor, self._limit = max(self._cursor, start), end

    def follow(self, text: str) -> str:
        """HTML for the next parsed text, which is the source without some of its markup."""
        passed = bisect_right(self._edges, self._cursor)
        if passed % 2 == 0 and passed == bisect_right(self._edges, self._limit):
            return escape(text)
        pieces = _PIECE.findall(text)
        parts, done = [], 0
        while done < len(pieces):
            offset, quiet = self._cursor, self._pass_quiet(pieces, done)
            if quiet > done:
                parts.append(self._wrap("".join(pieces[done:quiet]), offset))
            parts += map(self._follow_piece, pieces[quiet : quiet + 1])
            done = quiet + 1
        return "".join(parts).replace("</mark><mark>", "")

    def _pass_quiet(self, pieces: list[str], first: int) -> int:
        """Move quickly over the pieces before the next edge or anchor. Returns the next index."""
        passed = bisect_right(self._edges, self._cursor)
        changes = [*self._edges[passed : passed + 1], *(at for at, _ in self._unanchored[-1:])]
        stop = min(self._limit, self._cursor + _LONGEST_SKIP, *changes)
        find, cursor = self._source.find, self._cursor
        for index in range(first, len(pieces)):
            piece = pieces[index]
            start = find(piece, cursor, stop)
            if start < 0:
                break
            if not piece.isspace():
                cursor = start + len(piece)
        else:
            index = len(pieces)
        self._cursor = cursor
        return index

    def _follow_piece(self, piece: str) -> str:
        reach = min(self._limit, self._cursor + len(piece) + _LONGEST_SKIP)
        if piece.isspace():
            # The parser may have trimmed or replaced it, so any space will do.
            space = _SPACE.search(self._source, self._cursor, reach)
            return self._wrap(piece, space.start() if space else self._cursor)
        start = self._source.find(piece, self._cursor, reach)
        if start < 0:
            return self._wrap(piece, self._cursor)
        self._cursor = start + len(piece)
        return self.between(start, self._cursor)

    def between(self, start: int, end: int) -> str:
        """HTML for a part of the source itself."""
        parts = []
        while start < end:
            parts.append(self._anchors_up_to(start))
            passed = bisect_right(self._edges, start)
            stop = min([end, *self._edges[passed : passed + 1]])
            if self._unanchored:
                stop = min(stop, self._unanchored[-1][0])
            parts.append(self._wrap(self._source[start:stop], start))
            start = stop
        return "".join(parts)

    def remaining_anchors(self) -> str:
        return self._anchors_up_to(len(self._source))

    def _anchors_up_to(self, offset: int) -> str:
        parts = []
        while self._unanchored and self._unanchored[-1][0] <= offset:
            parts.append(f'<span class="anchor" id="{anchor(self._unanchored.pop())}"></span>')
        return "".join(parts)

    def _wrap(self, text: str, offset: int) -> str:
        is_marked = bisect_right(self._edges, offset) % 2
        return f"<mark>{escape(text)}</mark>" if is_marked else escape(text)
