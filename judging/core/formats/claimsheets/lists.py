"""The items of a typed or pasted list."""

from dataclasses import dataclass, field

from judging.core.formats.claimsheets.wording import BULLET, ends_sentence, is_heading

_WRAPPED_FROM = 40  # characters: no program wraps a shorter line


@dataclass
class Item:
    line: int
    lines: list[str]
    indent: int
    has_bullet: bool
    is_aside: bool = False  # a title, or a remark around the list
    joined: list[int] = field(default_factory=list)


def read_items(lines: list[tuple[int, str]], *, join: bool) -> list[Item]:
    """`lines` are numbered, and not blank. With `join`, an item may go on over several lines."""
    items: list[Item] = []
    bullets = [number for number, line in lines if BULLET.match(line)]
    numbers = {number for number, _ in lines}
    last_lines = [line for number, line in lines if number + 1 not in numbers]
    # A line without a full stop only looks unfinished among lines that have one.
    has_stops = 2 * sum(ends_sentence(line.strip()) for line in last_lines) > len(last_lines)
    has_paragraphs = len(last_lines) > 2
    for number, line in lines:
        bullet = BULLET.match(line)
        text = line[bullet.end() if bullet else 0 :].strip()
        item = Item(number, [text], len(line) - len(line.lstrip()), bool(bullet))
        above = items[-1] if join and not bullet and number - 1 in numbers else None
        if above and _goes_on(above, item, has_stops=has_stops, has_paragraphs=has_paragraphs):
            above.lines.append(text)
            above.joined.append(number)
        else:
            item.is_aside = text.endswith(":") if bullet else is_heading(text)
            items.append(item)
    if 2 * len(bullets) > sum(not item.is_aside for item in items):
        for item in items:
            item.is_aside |= not item.has_bullet
    return items


def _goes_on(item: Item, following: Item, *, has_stops: bool, has_paragraphs: bool) -> bool:
    last, text = item.lines[-1], following.lines[0]
    if item.is_aside:
        return False
    if following.indent > item.indent + 1 or not last:
        return True
    if ends_sentence(last) or text.endswith(":") or text.startswith("#"):
        return False
    if item.has_bullet:
        return text[0].islower() or not is_heading(text)
    if has_stops and has_paragraphs and len(last) >= _WRAPPED_FROM:
        return True
    return last.endswith(",") or (has_stops and text[0].islower() and len(last) >= _WRAPPED_FROM)
