"""YAML read as plain text, lists and mappings, in bounded time and memory.

Values are built from the parser's events, so nothing recurses, no tag runs code, and
`1.10`, `off` and `41e3537` stay as they were typed.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from judging.core.errors import InputError
from judging.core.formats.text import MEGABYTE, decode_text, describe_size, storable, without_fence

MAX_YAML_BYTES = 16 * MEGABYTE
MAX_DEPTH = 32
# What aliases may add to a file, counting one for each value and each character.
MAX_ALIAS_GROWTH = 1_000_000

_TOO_DEEP = f"The YAML is nested too deeply: the depth limit is {MAX_DEPTH}. Flatten it."
_NULLS = {"", "~", "null", "Null", "NULL"}
_PLAIN_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{kind}"
    for kind in ("str", "int", "float", "bool", "null", "timestamp", "seq", "map")
}
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_NO_BREAK_AFTER_KEY = re.compile(r"^(\w+:)\xa0", re.MULTILINE)
# libyaml refuses the surrogate pairs that JSON writers escape emoji with.
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89abAB]")
_FAST_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass
class _Node:
    value: Any
    line: int
    anchor: str | None = None
    weight: int = 1  # its size with every alias written out
    height: int = 0
    text: str | None = None  # a scalar as typed, for use as a key
    key: str | None = None  # in a mapping, the key that awaits its value
    key_lines: dict[str, int] = field(default_factory=dict)


def load_yaml(data: bytes, name: str, *, limit: int = MAX_YAML_BYTES) -> object:
    """The file's one document. Every scalar is a `str`, except that null is `None`."""
    if len(data) > limit:
        raise InputError(
            f"This file is too large: the limit is {describe_size(limit)}. Shorten it.", file=name
        )
    text = without_fence(decode_text(data, name))
    text = _NO_BREAK_AFTER_KEY.sub(r"\1 ", text)
    if found := _UNPRINTABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        cause = f"YAML does not allow the control character U+{ord(found[0]):04X}. Remove it."
        raise InputError(cause, file=name, place=f"line {line}")
    builder = _Builder(name)
    loader = yaml.BaseLoader if _ESCAPED_SURROGATE.search(text) else _FAST_LOADER
    try:
        for event in yaml.parse(text, Loader=loader):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, name) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"This is not valid YAML: {error}. Correct it.", file=name) from None
    return builder.document


def _syntax_error(error: yaml.MarkedYAMLError, text: str, name: str) -> InputError:
    lines = text.rstrip("\n").split("\n")
    mark, opened = error.problem_mark, error.context_mark
    context = error.context or ""
    # An unclosed quote or bracket is noticed late; the fault is where it was opened.
    if opened and re.search("quoted|flow|simple key", context):
        mark = opened
    line = min(mark.line + 1, len(lines)) if mark else 1
    if "\t" in lines[line - 1]:
        remedy = "Indent with spaces, not tabs."
    elif "nesting depth" in (error.problem or ""):
        return InputError(_TOO_DEEP, file=name, place=f"line {line}")
    elif "escape" in (error.problem or ""):
        remedy = "Put a value that has backslashes in single quotes."
    else:
        remedy = "Check its quotes, brackets and indentation, and quote any value that has a colon."
    cause = f"This is not valid YAML: {error.problem} {context}".strip()
    return InputError(f"{cause}. {remedy}", file=name, place=f"line {line}")


class _Builder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.document: object = None
        self.open: list[_Node] = []
        self.anchors: dict[str, _Node] = {}
        self.growth = 0

    def take(self, event: Any) -> None:
        line = event.start_mark.line + 1
        if getattr(event, "tag", None) not in _PLAIN_TAGS:
            raise self.refuse(f"The YAML tag {event.tag[:80]!r} is not read. Remove it.", line)
        if isinstance(event, yaml.ScalarEvent):
            text = storable(event.value)
            null = text in _NULLS and not event.style and not (event.tag or "").endswith("str")
            self.add(_Node(None if null else text, line, event.anchor, 1 + len(text), text=text))
        elif isinstance(event, yaml.CollectionStartEvent):
            self.check_depth(1, line)
            empty: object = {} if isinstance(event, yaml.MappingStartEvent) else []
            self.open.append(_Node(empty, line, event.anchor, height=1))
        elif isinstance(event, yaml.CollectionEndEvent):
            self.add(self.open.pop())
        elif isinstance(event, yaml.AliasEvent):
            self.add(self.resolve(event.anchor or "", line))

    def resolve(self, anchor: str, line: int) -> _Node:
        target = self.anchors.get(anchor)
        if target is None:
            raise self.refuse(
                f"The alias *{anchor[:80]} names no earlier value. If it is text, quote it.", line
            )
        self.growth += target.weight
        if self.growth > MAX_ALIAS_GROWTH:
            raise self.refuse("YAML aliases expand too far. Write the values out instead.", line)
        self.check_depth(target.height, line)
        return _Node(target.value, line, None, target.weight, target.height, target.text)

    def check_depth(self, height: int, line: int) -> None:
        if len(self.open) + height > MAX_DEPTH:
            raise self.refuse(_TOO_DEEP, line)

    def add(self, node: _Node) -> None:
        if node.anchor:
            self.anchors[node.anchor] = node
        if not self.open:
            if node.value is not None:
                if self.document is not None:
                    cause = "A second YAML document starts here. Remove the --- line above it."
                    raise self.refuse(cause, node.line)
                self.document = node.value
            return
        parent = self.open[-1]
        parent.weight += node.weight
        parent.height = max(parent.height, node.height + 1)
        if isinstance(parent.value, list):
            parent.value.append(node.value)
        elif parent.key is None:
            parent.key = self.new_key(parent, node)
        else:
            if parent.key == "<<":
                self.merge(parent, node)
            else:
                parent.value[parent.key] = node.value
            parent.key = None

    def new_key(self, mapping: _Node, node: _Node) -> str:
        if node.text is None:
            raise self.refuse("A key must be text. Quote any value that starts with {.", node.line)
        if node.text in mapping.key_lines:
            first = mapping.key_lines[node.text]
            cause = f"The key {node.text[:80]!r} is a duplicate of line {first}. Keep one of them."
            raise self.refuse(cause, node.line)
        mapping.key_lines[node.text] = node.line
        return node.text

    def merge(self, mapping: _Node, node: _Node) -> None:
        for source in node.value if isinstance(node.value, list) else [node.value]:
            if not isinstance(source, dict):
                raise self.refuse("Only a mapping can be merged with <<.", node.line)
            for key, value in source.items():
                mapping.value.setdefault(key, value)

    def refuse(self, cause: str, line: int) -> InputError:
        return InputError(cause, file=self.name, place=f"line {line}")
