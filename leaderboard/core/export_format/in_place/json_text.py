"""Writing JSON that looks like a file that is already there, and editing parts of such a file."""

import json
import re
from dataclasses import dataclass
from typing import Any

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*")


def with_line_ends_of(sample: bytes, data: bytes) -> bytes:
    return data.replace(b"\n", b"\r\n") if b"\r\n" in sample else data


def dump_like(sample: bytes, value: object) -> bytes:
    """The value, with the sample's indent, line ends and last newline."""
    indent = re.search(rb"\n([ \t]*)\S", sample)
    text = json.dumps(value, indent=indent[1].decode() if indent else None)
    return with_line_ends_of(sample, text.encode() + b"\n" * sample.endswith(b"\n"))


@dataclass(frozen=True)
class Span:
    """A value, and where it is in the text."""

    value: Any
    start: int
    end: int


def items(text: str, start: int) -> list[Span]:
    """The items of the valid array that opens at `start`. For an object: key, value, key..."""
    found: list[Span] = []
    position = start + 1
    while True:
        gap = _BETWEEN.match(text, position)
        position = gap.end() if gap else position
        if text[position] in "]}":
            return found
        value, end = _DECODER.raw_decode(text, position)
        found.append(Span(value, position, end))
        position = end


def members(text: str) -> dict[str, Span]:
    found = items(text, text.index("{"))
    return {key.value: value for key, value in zip(found[::2], found[1::2], strict=True)}


def with_values(text: str, values: dict[str, Any]) -> str:
    """An object's text with other values for some of its keys. Everything else keeps its place."""
    for key, span in reversed(members(text).items()):
        if key in values and values[key] != span.value:
            new = _value_like(text[span.start : span.end], values[key])
            text = text[: span.start] + new + text[span.end :]
    return text


def with_items(array: str, texts: list[str]) -> str:
    """An array of these JSON texts, spaced like `array`, which has at least one item."""
    spans = items(array, 0)
    opening, closing = array[: spans[0].start], array[spans[-1].end :]
    gap = array[spans[0].end : spans[1].start] if spans[1:] else f",{opening[1:] or ' '}"
    return opening + gap.join(texts) + closing


def _value_like(old: str, value: Any) -> str:
    if isinstance(value, list) and old.startswith("[") and items(old, 0):
        return with_items(old, [json.dumps(item) for item in value])
    return json.dumps(value, ensure_ascii="\\u" in old)
