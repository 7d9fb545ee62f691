"""Finds the one JSON object that is a model's reply. Protocol 1.1 and protocol files use it.

The reply may have a code fence, remarks or reasoning around it, and slips that JSON5 allows,
such as `\\'`. Nothing is completed or guessed, so a reply that was cut off is never read.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import json5

from judging.llm.parse_reply import UnreadableReply

_END_OF_REASONING = "</think>"
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_OBJECTS = 200
# The JSON5 parser is slow, so it is not tried on a longer text.
_LONGEST_LENIENT = 200_000
_DECODER = json.JSONDecoder(strict=False)


def find_reply(raw: str, key: str) -> dict[str, Any]:
    """The object that has `key`."""
    found = list(_objects(raw))
    if (start := _answer_start(raw, found)) > 0:
        found = list(_objects(raw[start:]))
    # Any whole object beside a broken one may be only a part of it, or a draft.
    if len(found) == _MOST_OBJECTS or any(value is None for value, _ in found):
        raise UnreadableReply("Its JSON is broken or incomplete.")
    replies = [value for value, _ in found if value and key in value]
    if not replies:
        raise UnreadableReply(f"It has no JSON object with the key {key}.")
    # A second reply may be one that the book planted and the model repeated.
    if any(other != replies[0] for other in replies):
        raise UnreadableReply("It has several different replies.")
    return replies[0]


def _answer_start(raw: str, found: list[tuple[dict[str, Any] | None, range]]) -> int:
    """Some servers drop the opening <think>. A closing tag inside an object is only a quote."""
    whole = [span for value, span in found if value is not None]
    for tag in re.finditer(_END_OF_REASONING, raw):
        if not any(tag.start() in span for span in whole):
            return tag.end()
    if raw.lstrip().startswith("<think>"):
        raise UnreadableReply("Its reasoning does not end.")
    return 0


def _objects(text: str) -> Iterator[tuple[dict[str, Any] | None, range]]:
    """Each outermost object with its place. A broken one is None."""

    def scan() -> Iterator[tuple[dict[str, Any] | None, range]]:
        end = 0
        while start := _OBJECT_START.search(text, end):
            value, end = _parse(text, start.start())
            end = max(end, start.end())
            yield value, range(start.start(), end)

    return islice(scan(), _MOST_OBJECTS)


def _parse(text: str, start: int) -> tuple[dict[str, Any] | None, int]:
    try:
        try:
            return _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if len(text) - start > _LONGEST_LENIENT:
                return None, error.pos
        value, _, end = json5.parse(text, start=start, strict=False, consume_trailing=False)
    except (RecursionError, ValueError):
        return None, len(text)
    return value, end
