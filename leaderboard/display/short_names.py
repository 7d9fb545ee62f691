"""Shortening names that stand side by side, so that they still differ."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from unicodedata import east_asian_width

# About what one line of a plot holds on a phone, in small Latin letters.
LINE = 40
# A word, a part of a long word, or one character of a script that has no spaces.
_PIECE = re.compile(r"\s*(?:[^\W\u2e80-\U0010ffff]{1,12}|\S)")


def width_of(text: str) -> float:
    """Roughly how wide the text is drawn, in small Latin letters."""
    return sum(
        2 if east_asian_width(c) in "WF" else 1.5 if c.isupper() else 1 if c.isascii() else 1.2
        for c in text
    )


def short_names(names: Sequence[str], width: int = LINE) -> list[str]:
    """Cuts out what the names share. If that is not enough, they are numbered."""
    pieces = [_PIECE.findall(name) for name in names]
    tree: dict[str, Any] = {}
    for name in pieces:
        node = tree
        for piece in [*name, ""]:
            node = node.setdefault(piece, {})
    cut = [
        name if width_of(name) <= width else _cut(own, list(_forks(own, tree)), width)
        for name, own in zip(names, pieces, strict=True)
    ]
    uses = Counter(cut)
    return [name if uses[name] == 1 else f"{name} ({n})" for n, name in enumerate(cut, 1)]


def _forks(pieces: list[str], node: dict[str, Any]) -> Iterator[int]:
    """The places where this name parts from another that began in the same way."""
    for at, piece in enumerate(pieces):
        if len(node) > 1:
            yield at
        node = node[piece]


def _cut(pieces: list[str], forks: list[int], width: int) -> str:
    """Keeps the forks, the two ends, and as much around them as fits."""
    anchors = [*reversed(forks), 0, len(pieces) - 1]
    wanted = (at + side * step for step in range(width) for at in anchors for side in (1, -1))
    kept: set[int] = set()
    used = width_of("…")
    for at in (at for at in wanted if 0 <= at < len(pieces) and at not in kept):
        # A piece may split a gap in two, shorten it or close it. Each gap is written as "…".
        gaps = 1 - sum(side in kept or not 0 <= side < len(pieces) for side in (at - 1, at + 1))
        used += width_of(pieces[at]) + gaps * width_of("…")
        if kept and used > width:
            break
        kept.add(at)
    text = "".join("…" * (at > 0 and at - 1 not in kept) + pieces[at] for at in sorted(kept))
    return text + "…" * (len(pieces) - 1 not in kept)
