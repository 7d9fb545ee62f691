"""What a Word file's styles say about a paragraph, and the numbers that Word would show."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from leaderboard.core.uploads.documents.word_package import W, value

LEVELS = 9
_MOST_ANCESTORS = 10
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in root.iter(f"{W}style")}
        self._known: dict[tuple[str | None, ...], str | None] = {}

    def setting(self, style_id: str | None, *path: str) -> str | None:
        """From the style, or else from the styles that it is based on."""
        if (style_id, *path) not in self._known:
            found, ancestor = None, style_id
            for _ in range(_MOST_ANCESTORS):
                if ancestor is None or (found := self._own(ancestor, *path)) is not None:
                    break
                ancestor = self._own(ancestor, "basedOn")
            self._known[style_id, *path] = found
        return self._known[style_id, *path]

    def _own(self, style_id: str, *path: str) -> str | None:
        if ("own", style_id, *path) not in self._known:
            self._known["own", style_id, *path] = value(self._styles.get(style_id), *path)
        return self._known["own", style_id, *path]

    def of_paragraph(self, properties: Element | None, *path: str) -> str | None:
        own = value(properties, *path)
        return self.setting(value(properties, "pStyle"), "pPr", *path) if own is None else own

    def name(self, style_id: str | None) -> str:
        return (self.setting(style_id, "name") or style_id or "").lower().replace(" ", "")


@dataclass(frozen=True)
class _Level:
    form: str  # such as decimal, lowerLetter or bullet
    pattern: str  # such as "%1.%2"
    start: int


def whole_number(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"[0-9]{1,6}", text) else default


def _levels(parent: Element) -> dict[int, _Level]:
    return {
        whole_number(level.get(f"{W}ilvl")): _Level(
            value(level, "numFmt") or "decimal",
            value(level, "lvlText") or "",
            whole_number(value(level, "start"), 1),
        )
        for level in parent.findall(f"{W}lvl")[:LEVELS]
    }


class Numbering:
    """The file has no numbers in it. Word counts them, and text refers to "step 4" or "2.1"."""

    def __init__(self, root: Element) -> None:
        kinds = {each.get(f"{W}abstractNumId"): each for each in root.findall(f"{W}abstractNum")}
        levels = {key: _levels(kind) for key, kind in kinds.items()}
        by_style = {value(kind, "styleLink"): key for key, kind in kinds.items()}
        for key, kind in kinds.items():
            if style := value(kind, "numStyleLink"):
                levels[key] = levels.get(by_style.get(style), {})
        self._lists: dict[str | None, tuple[str | None, dict[int, _Level]]] = {}
        self._restarts: dict[tuple[str | None, int], int] = {}
        self._counts: dict[str | None, dict[int, int]] = {}
        for each in root.findall(f"{W}num"):
            list_id, key = each.get(f"{W}numId"), value(each, "abstractNumId")
            own = dict(levels.get(key, {}))
            for override in each.findall(f"{W}lvlOverride")[:LEVELS]:
                own |= _levels(override)
                if start := value(override, "startOverride"):
                    depth = whole_number(override.get(f"{W}ilvl"))
                    self._restarts[list_id, depth] = whole_number(start)
            self._lists[list_id] = key, own

    def next_label(self, list_id: str | None, depth: int) -> str | None:
        """The next paragraph's number: "" for a bullet, and None if it is in no list."""
        key, levels = self._lists.get(list_id, (None, {}))
        if list_id is None or depth not in levels:
            return None
        counts = {at: count for at, count in self._counts.get(key, {}).items() if at <= depth}
        following = counts[depth] + 1 if depth in counts else levels[depth].start
        counts[depth] = self._restarts.pop((list_id, depth), following)
        self._counts[key] = counts

        def spelled(mark: re.Match[str]) -> str:
            level = levels.get(at := int(mark[1]) - 1, levels[depth])
            return _spelled(counts.get(at, level.start), level.form)

        is_bullet = levels[depth].form in ("bullet", "none")
        return "" if is_bullet else re.sub(r"%([1-9])", spelled, levels[depth].pattern)


def _spelled(number: int, form: str) -> str:
    text = f"{number:02}" if form == "decimalZero" else str(number)
    if form.endswith("Letter") and 0 < number < 200:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for worth, letters in _ROMAN:
            times, number = divmod(number, worth)
            text += letters * times
    return text.upper() if form.startswith("upper") else text
