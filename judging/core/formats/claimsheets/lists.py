"""The items of a typed or pasted list."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from judging.core.formats.claimsheets.wording import BULLET, ends_sentence, is_heading

_WRAP_WIDTHS = range(40, 161)  # characters


@dataclass
class Item:
    line: int
    lines: list[str]
    indent: int
    bullet: str  # the same for every number
    is_aside: bool = False  # a title, or a remark around the list
    joined: list[int] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.lines).strip()


def read_items(lines: list[tuple[int, str]], *, join: bool) -> list[Item]:
    """`lines` are numbered, and not blank. With `join`, an item may go on over several lines."""
    items: list[Item] = []
    by_number = {number: line.rstrip() for number, line in lines}
    endings = [line for number, line in by_number.items() if number + 1 not in by_number]
    width = _wrap_width(by_number, endings)
    for number, line in by_number.items():
        bullet = BULLET.match(line)
        text = line[bullet.end() if bullet else 0 :].strip()
        kind = re.sub(r"\w+", "0", bullet[0].split()[0]) if bullet else ""
        item = Item(number, [text], len(line) - len(line.lstrip()), kind)
        above = by_number.get(number - 1) if join else None
        # A program breaks a line where the next word would not fit.
        is_full = bool(above and width and len(above) + len(line.split()[0]) >= 0.85 * width)
        if above and _goes_on(items[-1], item, is_full=is_full, has_paragraphs=len(endings) > 2):
            items[-1].lines.append(line.strip())
            items[-1].joined.append(number)
        else:
            items.append(item)
    for item in items:
        item.is_aside = item.text.endswith(":") if item.bullet else is_heading(item.text)
    kept = [item for item in items if not item.is_aside]
    if 2 * sum(bool(item.bullet) for item in kept) > len(kept):
        for item in kept:
            item.is_aside = not item.bullet
    return items


def _wrap_width(lines: dict[int, str], endings: list[str]) -> int:
    """0 unless the lines look wrapped. In a list with no full stops, no line looks unfinished."""
    width = max(map(len, lines.values()))
    has_stops = 2 * sum(map(ends_sentence, endings)) > len(endings)
    is_broken = any(
        len(line) >= _WRAP_WIDTHS.start and not ends_sentence(line) and below.lstrip()[0].islower()
        for line, below in pairwise(lines.values())
    )
    return width if has_stops and is_broken and width in _WRAP_WIDTHS else 0


def _goes_on(item: Item, following: Item, *, is_full: bool, has_paragraphs: bool) -> bool:
    last, text = item.lines[-1], following.lines[0]
    is_finished = ends_sentence(last)
    if following.bullet:  # a wrapped line may happen to start with a dash or a number
        is_odd = following.bullet != item.bullet and following.bullet in ("—", "–", "+", "0)")
        is_mid_sentence = is_full and not is_finished and not last.endswith(":")
        return is_mid_sentence and (is_odd or (text[:1].islower() and item.lines[0][:1].isupper()))
    if not item.bullet and not item.joined and is_heading(last) and not is_full:
        return False
    if following.indent > item.indent + 1 or not last:
        return True
    is_title = not text[0].islower() and is_heading(text)
    if is_finished:
        return is_full and not is_title and (bool(item.bullet) or has_paragraphs)
    return is_full or last.endswith(",") or (bool(item.bullet) and not is_title)
