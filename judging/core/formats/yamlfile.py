"""YAML read as plain text, lists and mappings: `1.10`, `off` and `41e3537` stay as typed."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import Any

import yaml

from judging.core.errors import InputError
from judging.core.formats.text import MEGABYTE, decode_text, describe_size, storable, without_fence
from judging.core.formats.warnings import warn
from judging.core.formats.yamldoubts import Doubt, find_doubts

MAX_YAML_BYTES = 16 * MEGABYTE
MAX_DEPTH = 32
MAX_VALUES = 500_000  # each uses about 400 bytes while the file is read
# What aliases may add to a file, counting one for each value and each character.
MAX_ALIAS_GROWTH = 1_000_000

_TOO_DEEP = f"The YAML is nested too deeply: the depth limit is {MAX_DEPTH}. Flatten it."
_TAG = "tag:yaml.org,2002:"
_TEXT_TAGS = [
    _TAG + kind for kind in ("str", "int", "float", "bool", "timestamp", "merge", "value")
]
_TYPED_TAGS = [_TAG + kind for kind in ("int", "float", "bool")]
_PLAIN_TAGS = {None, "!", *_TEXT_TAGS, _TAG + "null", _TAG + "seq", _TAG + "map"}
_NO_BREAK_AFTER_KEY = re.compile(r"^(\w+:)\xa0", re.MULTILINE)
# libyaml refuses the surrogate pairs that JSON writers escape emoji with.
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89abAB]")
# Loading removes this character from text, so it is free to use as a mark.
UNQUOTED = "\0"


class Located(str):
    line: int


def load_yaml(
    data: bytes, name: str, *, limit: int = MAX_YAML_BYTES, doubts: list[Doubt] | None = None
) -> object:
    """The file's one document. Every scalar is a `str`, except that null is `None`.

    A value that YAML may have cut or split gives a warning, or is added to `doubts` if given.
    """
    return _load(_Loader, data, name, limit, doubts)


def load_located_yaml(data: bytes, name: str, *, limit: int) -> object:
    """Like `load_yaml`, but every key and text is `Located`."""
    return _load(_LocatingLoader, data, name, limit)


def load_marked_yaml(data: bytes, name: str, *, doubts: list[Doubt] | None = None) -> object:
    """Like `load_yaml`, but an unquoted number or boolean starts with `UNQUOTED`."""
    return _load(_MarkingLoader, data, name, MAX_YAML_BYTES, doubts)


def as_text(marked: Any) -> Any:
    """What `load_yaml` gives for a marked value."""
    return _unmarked(marked, str)


def with_types(marked: Any) -> Any:
    """The value with numbers and booleans as PyYAML reads them. Dates stay text, as in JSON."""
    return _unmarked(marked, _typed)


def _unmarked(value: Any, convert: Callable[[str], object]) -> Any:
    if isinstance(value, dict):
        return {key: _unmarked(item, convert) for key, item in value.items()}
    if isinstance(value, list):
        return [_unmarked(item, convert) for item in value]
    return convert(value[1:]) if isinstance(value, str) and value.startswith(UNQUOTED) else value


def _typed(text: str) -> object:
    with suppress(ValueError, OverflowError):
        if math.isfinite(value := yaml.safe_load(text)):
            return value
    return text


def _load(
    loader: "type[_Loader]", data: bytes, name: str, limit: int, doubts: list[Doubt] | None = None
) -> object:
    if len(data) > limit:
        raise InputError(
            f"This file is too large: the limit is {describe_size(limit)}. Shorten it.", file=name
        )
    text = without_fence(decode_text(data, name))
    text = _NO_BREAK_AFTER_KEY.sub(r"\1 ", text)
    try:
        reader = loader(text, name)
        root = reader.only_document()
        found = find_doubts(root, text) if root else []
        document = root and reader.construct_document(root)
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        cause = f"YAML does not allow the control character U+{error.character:04X}. Remove it."
        raise InputError(cause, file=name, place=f"line {line}") from None
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, name) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"This is not valid YAML: {error}. Correct it.", file=name) from None
    if doubts is None:
        warn(doubt.problem(name) for doubt in found)
    else:
        doubts += found
    return document


def _syntax_error(error: yaml.MarkedYAMLError, text: str, name: str) -> InputError:
    lines = text.rstrip("\n").split("\n")
    mark, opened = error.problem_mark, error.context_mark
    context = error.context or ""
    # The parser notices an unclosed quote or bracket late, so report where it was opened.
    if opened and re.search("quoted|flow|simple key", context):
        mark = opened
    line = min(mark.line + 1, len(lines)) if mark else 1
    if "\t" in lines[line - 1]:
        remedy = "Indent with spaces, not tabs."
    elif any(re.match(r"[ -]*(\w+:)?\xa0", each) for each in lines[max(line - 2, 0) : line]):
        remedy = "A no-break space, as copied from a web page, is here. Type a normal space."
    elif "nesting depth" in (error.problem or ""):
        return InputError(_TOO_DEEP, file=name, place=f"line {line}")
    elif "escape" in (error.problem or ""):
        remedy = "Put a value that has backslashes in single quotes."
    else:
        remedy = "Check its quotes, brackets and indentation, and quote any value that has a colon."
    cause = f"This is not valid YAML: {error.problem} {context}"[:200].strip()
    return InputError(f"{cause}. {remedy}", file=name, place=f"line {line}")


class _Loader(yaml.SafeLoader):
    """Checks each node as it is composed, so nothing recurses deeper than MAX_DEPTH."""

    def __init__(self, text: str, name: str) -> None:
        super().__init__(text)
        self.name, self.depth, self.values, self.growth = name, 0, 0, 0
        if yaml.__with_libyaml__ and not _ESCAPED_SURROGATE.search(text):
            # Only libyaml's fast parser is used. Its composer would skip the checks below.
            parser = yaml.CSafeLoader(text)
            for method in ("check_event", "peek_event", "get_event"):
                setattr(self, method, getattr(parser, method))

    def only_document(self) -> Any:
        nodes = (node for node in iter(self.next_node, None) if node.tag != _TAG + "null")
        first, second = next(nodes, None), next(nodes, None)
        if second:
            cause = "A second YAML document starts here. Remove the --- line above it."
            raise self.refuse(cause, second)
        return first

    def next_node(self: Any) -> Any:
        return self.get_node() if self.check_node() else None

    def compose_node(self: Any, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if isinstance(event, yaml.AliasEvent):
            target = self.anchors.get(event.anchor)
            if target is None or target.end_mark is None:
                cause = f"The alias *{event.anchor:.80} names no earlier value."
                raise self.refuse(f"{cause} If it is text, quote it.", event)
            self.count_alias(target, self.depth, event)
        elif event.tag not in _PLAIN_TAGS:
            raise self.refuse(f"The YAML tag {event.tag[:80]!r} is not allowed. Remove it.", event)
        elif self.depth >= MAX_DEPTH and not isinstance(event, yaml.ScalarEvent):
            raise self.refuse(_TOO_DEEP, event)
        else:
            self.anchors.pop(event.anchor, None)  # YAML allows an anchor's name to be used again
        self.depth, self.values = self.depth + 1, self.values + 1
        if self.values > MAX_VALUES:
            raise self.refuse(f"The YAML has over {MAX_VALUES:,} values. Split the file.", event)
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def count_alias(self, node: yaml.Node, depth: int, alias: yaml.Event) -> None:
        self.growth += 1 + (len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
        if self.growth > MAX_ALIAS_GROWTH:
            raise self.refuse("YAML aliases expand too far. Write the values out instead.", alias)
        if isinstance(node, yaml.CollectionNode):
            if depth >= MAX_DEPTH:
                raise self.refuse(_TOO_DEEP, alias)
            for child in chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value:
                self.count_alias(child, depth + 1, alias)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.refuse("A key must be text. Quote any value that starts with {.", key)
            if (text := storable(key.value)) in lines:
                cause = f"The key {text[:80]!r} is a duplicate of line {lines[text]}."
                raise self.refuse(f"{cause} Keep one of them.", key)
            lines[text] = key.start_mark.line + 1
            key.tag = key.tag if text == "<<" else _TAG + "str"
        return node

    def construct_text(self, node: Any) -> str:
        return storable(self.construct_scalar(node))

    def refuse(self, cause: str, at: Any) -> InputError:
        return InputError(cause, file=self.name, place=f"line {at.start_mark.line + 1}")


class _LocatingLoader(_Loader):
    def construct_text(self, node: Any) -> str:
        text = Located(super().construct_text(node))
        text.line = node.start_mark.line + 1
        return text


class _MarkingLoader(_Loader):
    def construct_text(self: Any, node: Any) -> str:
        text = super().construct_text(node)
        is_typed = node.tag in _TYPED_TAGS and text == text.strip()
        is_unquoted = is_typed and self.resolve(yaml.ScalarNode, text, (True, False)) == node.tag
        return UNQUOTED + text if is_unquoted else text


for _loader in (_Loader, _LocatingLoader, _MarkingLoader):
    for _tag in _TEXT_TAGS:
        _loader.add_constructor(_tag, _loader.construct_text)
