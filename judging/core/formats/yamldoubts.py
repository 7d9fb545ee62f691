"""Finds where valid YAML may not say what its author typed: a value cut, split or joined.

Each value is compared with the text around it in the file. Nothing here changes a value.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from judging.core.errors import Problem
from judging.core.formats.numbers import COULD_BE_THOUSANDS

# The keys, in any of our files, whose values are sentences.
PROSE_KEYS = {
    *("text", "claim_text", "must_include", "must_not_include", "traps", "rubric"),
    *("evidence", "excerpt", "notes", "description", "brief", "citation", "system", "user"),
}
_QUOTE = "put the whole value in single quotes."
_LINE_END = re.compile("[\n\x85\u2028\u2029]")
_COMMENT = re.compile(r"(?P<gap>[ \t]+|[ \t]*\n[ \t]+)#(?P<words>[^\n]{0,60})")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]?$")
_NUMBER = re.compile(r"[$\d.]+[kKmM]?")
_LEADING_ZERO = re.compile(r"0\d")
# A line that starts like a list item or a key, after a line too short to have been wrapped.
_JOINED_LINE = re.compile(
    r"(?:^.{0,60}|[.!?])\n[ \t]*((?:[-–•*] ?[^\W\d]|[-–•*]\s|\d\d?[.)] |\w+:[^\s/:\d]).{0,30})",
    re.M,
)
_ESCAPE = re.compile(r"\\[abefv][a-z]|\b[A-Za-z]:\\[nrt]\w|(?<!\\[nt])\\[rt][a-z]{2}")
_ESCAPE_IN_PATH = re.compile(r'"[\w./:-]+(\\[nrt0])[\w/\\-]*\.\w+"')
_MARKER = re.compile(r"&([\w-]+)|!(?=\s)|[>|]\d(?=[ \t]*$)", re.M)


@dataclass(frozen=True)
class Doubt:
    key: str  # the nearest key above the value
    line: int
    cause: str
    is_sure: bool = False  # nobody would mean what YAML reads

    def problem(self, file: str) -> Problem:
        place = f"line {self.line}, {self.key[:60]}" if self.key else f"line {self.line}"
        return Problem(self.cause, file, place)


def find_doubts(root: Node, text: str) -> list[Doubt]:
    """`root` was composed from `text`, with its depth and its aliases limited."""
    return list(dict.fromkeys(_Finder(text).within(root, "", 0)))


class _Finder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.line_starts = [0, *(end.end() for end in _LINE_END.finditer(text)), len(text)]
        self.aliases = set(re.findall(r"\*([\w-]+)", text))

    def start(self, node: Node) -> int:
        return int(self.line_starts[node.start_mark.line] + node.start_mark.column)

    def end(self, node: Node) -> int:
        return int(self.line_starts[node.end_mark.line] + node.end_mark.column)

    def within(self, node: Node, key: str, indent: int) -> Iterator[Doubt]:
        if isinstance(node, ScalarNode):
            if found := self.cut(node, key, indent) or self.altered(node):
                yield Doubt(key, node.start_mark.line + 1, *found)
        elif isinstance(node, SequenceNode):
            if node.flow_style:
                yield from self.split_items(node.value, key)
            for item in node.value:
                yield from self.within(item, key, node.start_mark.column)
        elif isinstance(node, MappingNode):
            if node.flow_style:
                yield from self.split_values(node.value)
            for name, value in node.value:
                yield from self.within(value, name.value, name.start_mark.column)

    def cut(self, node: ScalarNode, key: str, indent: int) -> tuple[str, bool] | None:
        comment = None if node.style else _COMMENT.match(self.text, self.end(node))
        if not comment or not comment["words"].strip("# "):
            return None
        gap, words = comment["gap"], comment["words"]
        is_prose, is_spaced = key in PROSE_KEYS, words[0] in " #"
        is_unfinished = bool(node.value) and not _SENTENCE_END.search(node.value)
        if "\n" in gap:  # a wrapped sentence is indented further than its key
            is_deeper = len(gap.partition("\n")[2]) > indent
            is_doubtful = is_prose and is_deeper and (is_unfinished or not is_spaced)
        elif is_spaced:  # as comments are usually written
            is_doubtful = gap == " " and is_unfinished and (is_prose or words[1:2].isdigit())
        else:
            is_doubtful = is_prose or words[0].isdigit() or node.tag.endswith((":str", ":null"))
        if not is_doubtful:
            return None
        cause = (
            f"' #' begins a comment in YAML, so the value ends at {node.value[-40:]!r} and "
            f"{'#' + words!r} is left out. If that is part of the value, {_QUOTE} "
            "If it is a comment, write two spaces before the # and one after it."
        )
        goes_on = re.match(r"\d\S* \w", words) is not None
        return cause, gap == " " and is_prose and is_unfinished and goes_on

    def altered(self, node: ScalarNode) -> tuple[str, bool] | None:
        typed = self.text[self.start(node) : self.end(node)]
        marker = _MARKER.match(typed)
        if marker and marker[1] not in self.aliases and not (node.style and node.value):
            cause = f"YAML reads {marker[0][:40]!r} as a marker and leaves it out. If it is text,"
        elif node.style == '"' and "\\" in typed:
            single = typed.replace("\\\\", "/")
            if not (escape := _ESCAPE.search(single) or _ESCAPE_IN_PATH.fullmatch(single)):
                return None
            cause = (
                f"In double quotes, the backslash in '{escape[0][:40]}' makes a control "
                "character, such as a tab or a line break. To keep the backslash,"
            )
        elif not node.style and "\n" in typed and (line := _JOINED_LINE.search(typed)):
            cause = (
                f"The line {line[1]!r} was joined to the line above it. To make it a separate "
                "item or key, align it with the others and put a space after its - or colon. "
                "If it is one value,"
            )
        elif typed in ("NULL", "Null"):
            cause = f"YAML reads {typed!r} as no value. If you mean the word,"
        else:
            return None
        return f"{cause} {_QUOTE}", False

    def split_items(self, items: list[Node], key: str) -> Iterator[Doubt]:
        """In `[...]` every comma ends an item, even in a number or a sentence."""
        pairs = [(a, b) for a, b in pairwise(items) if _is_plain(a) and _is_plain(b)]
        tight = [self.end(a) + 1 == self.start(b) for a, b in pairs]
        is_compact = all(tight) and all(_NUMBER.fullmatch(n.value) for pair in pairs for n in pair)
        for (first, second), is_tight in zip(pairs, tight, strict=True):
            left, right = first.value[-40:], second.value[:40]
            if is_tight and left[-1].isdigit() and right[0].isdigit():
                is_padded = bool(_LEADING_ZERO.match(right))
                is_grouped = bool(COULD_BE_THOUSANDS.search(f"{left},{right}"))
                if is_compact and not (is_padded or is_grouped):
                    continue
                is_sure = is_padded or (is_grouped and not is_compact)
                remedy = (
                    "If it is one number, write it without the comma, like 1200 or 12.5, or put "
                    "the item in quotes. If not, put a space after each comma."
                )
            elif key in PROSE_KEYS and _could_be_one_sentence(first.value, second.value):
                is_sure = False
                remedy = "Put each item in quotes, or on its own line after '- '."
            else:
                continue
            cause = f"A comma in [...] ends an item, so {left!r} and {right!r} are two items."
            yield Doubt(key, first.end_mark.line + 1, f"{cause} {remedy}", is_sure)

    def split_values(self, pairs: list[tuple[Node, Node]]) -> Iterator[Doubt]:
        """In `{...}` the words after a comma become a key, which has no colon."""
        for (key, value), (rest, nothing) in pairwise(pairs):
            has_colon = ":" in self.text[self.end(rest) : self.end(nothing)]
            if _is_plain(value) and _is_plain(rest) and not nothing.value and not has_colon:
                cause = (
                    f"A comma in {{...}} ends a value, so it ends at {value.value[-40:]!r} and "
                    f"{rest.value[:40]!r} is left out. To keep it, {_QUOTE}"
                )
                yield Doubt(key.value, value.end_mark.line + 1, cause, is_sure=True)


def _is_plain(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.style and bool(node.value)


def _could_be_one_sentence(left: str, right: str) -> bool:
    if _SENTENCE_END.search(left):
        return left[0].isupper() and right[0].islower()  # as after "e.g."
    return " " in left or " " in right
