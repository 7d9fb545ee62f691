"""Reading large JSON files as a stream, and keeping only their small values."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import IO, Any

import ijson

from judging.core.errors import InputError
from judging.core.formats.text import MEGABYTE, describe_size, tidied

MAX_VALUES = 5_000_000
_MAX_DEPTH = 8
_MAX_TEXT = 1000
_CHUNK = 64 * 1024
# Lists and objects under these keys are transcripts and the like, which make up most of a file.
_BULKY = {
    *("messages", "events", "events_data", "timelines", "attachments", "store", "input", "output"),
    *("choices", "reductions", "logging", "error_retries", "history", "traj", "trajectory", "info"),
    *("transcript", "steps", "parser_results", "rollout_details", "trial_results", "tests_status"),
}
# Python writes these, though JSON has no such numbers.
_NOT_FINITE = re.compile(r"([:,\[]\s{0,40})(?:NaN|-?Infinity)(?=\s{0,40}[,\]}])")
_HELD_BACK = 100


def looks_like_json(start: bytes) -> bool:
    text = start.decode(json.detect_encoding(start), "ignore")
    return bool(re.match(r'\s*(?:\{\s*["}]|\[\s*[{\["\]\d])', text))


@dataclass
class Budget:
    """What all the JSON in one import may use together."""

    values: int = MAX_VALUES
    unpacked: int = 512 * MEGABYTE  # counts only what comes out of a zip


def skim(stream: IO[bytes], name: str, budget: Budget, *, is_packed: bool = False) -> list[Any]:
    """Each JSON value in the file: one, or many in JSON Lines. Long texts are cut."""
    documents: list[Any] = []
    source = _Utf8(stream, budget if is_packed else None)
    try:
        events = ijson.basic_parse(source, multiple_values=True)
        for event, value in events:
            documents.append(_Builder(events, budget).build(event, value, 0))
    except UnicodeError:
        cause = "This JSON is not Unicode text. Save it as UTF-8."
    except ijson.JSONError as error:
        said = error.args[0] if error.args else ""
        said = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
        cause = f"This JSON is damaged or was cut short ({said.splitlines()[0][:80].strip('. ')})."
    except (ValueError, ArithmeticError) as error:
        cause = str(error) if type(error) is ValueError else "A number here is too large."
    else:
        return documents
    raise InputError(cause, file=name, place=f"record {len(documents) + 1}" if documents else "")


class _Builder:
    def __init__(self, events: Iterator[tuple[str, Any]], budget: Budget) -> None:
        self.events, self.budget = events, budget

    def build(self, event: str, value: Any, depth: int) -> Any:
        self.budget.values -= 1
        if self.budget.values < 0:
            raise ValueError(f"These files have over {MAX_VALUES:,} values. Import fewer at once.")
        if not event.startswith("start_"):
            return value[:_MAX_TEXT] if isinstance(value, str) else value
        if depth > _MAX_DEPTH:
            return self.skip()
        if event == "start_array":
            items = []
            while (inner := next(self.events))[0] != "end_array":
                items.append(self.build(*inner, depth + 1))
            return items
        mapping: dict[str, Any] = {}
        while (key := next(self.events)[1]) is not None:
            if key in mapping:
                raise ValueError(f"The key {key[:60]!r} appears twice in one object. Keep one.")
            inner = next(self.events)
            is_bulky = key in _BULKY and inner[0].startswith("start_")
            mapping[key] = self.skip() if is_bulky else self.build(*inner, depth + 1)
        return mapping

    def skip(self) -> Any:
        """Pass over the rest of a list or object. It is kept as an empty object."""
        depth = 1
        for event, _ in self.events:
            if event in ("start_map", "start_array"):
                depth += 1
            elif event in ("end_map", "end_array") and not (depth := depth - 1):
                break
        return {}


class _Utf8:
    """The stream as the parser needs it: in UTF-8, and with null for NaN."""

    def __init__(self, stream: IO[bytes], budget: Budget | None) -> None:
        self.stream, self.budget = stream, budget
        self.decoder: codecs.IncrementalDecoder | None = None
        self.held = ""

    def read(self, size: int) -> bytes:
        while size:
            data = self.stream.read(_CHUNK)
            self.count(len(data))
            self.decoder = (
                self.decoder or codecs.getincrementaldecoder(json.detect_encoding(data))()
            )
            text = self.held + self.decoder.decode(data, final=not data)
            if "NaN" in text or "Infinity" in text:
                text = _NOT_FINITE.sub(r"\1null", text)
            ready = max(len(text) - _HELD_BACK, 0) if data else len(text)
            self.held = text[ready:]
            if ready or not data:
                return text[:ready].encode()
        return b""

    def count(self, size: int) -> None:
        if self.budget:
            self.budget.unpacked -= size
            if self.budget.unpacked < 0:
                limit = describe_size(Budget.unpacked)
                raise ValueError(f"The results unpack to over {limit}. Import fewer at once.")


def as_text(value: object) -> str:
    """A JSON value as a table's cell would have it. Null, a list or an object is blank."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return (value if value.isascii() and value.isprintable() else tidied(value)).strip()
    return str(value) if isinstance(value, int | Decimal) else ""


def dig(value: object, *keys: str) -> Any:
    """The value under these keys, or None if it is not there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
