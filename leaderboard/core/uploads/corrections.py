"""Reading a correction of metadata. What an upload would leave out with a warning is refused."""

from collections.abc import Mapping
from typing import Any, TypedDict

from judging.core.errors import InputError, Problem
from judging.core.humanize import counted
from leaderboard.core.uploads.metadata import (
    CUSTOM,
    FROZEN_BRIEF,
    NAME_FIELDS,
    RUN_FIELDS,
    Metadata,
    current_key,
    parse_fields,
)

CORRECTABLE = (*NAME_FIELDS, "track", "notes", *RUN_FIELDS)


class Change(TypedDict):
    """A value is text, or a list with one figure for each run."""

    key: str
    before: Any
    after: Any


def changes_to(
    metadata: Metadata, typed: Mapping[str, object], run_count: int
) -> tuple[Metadata, list[Change]]:
    """The corrected metadata, and how it differs."""
    problems = [
        Problem(cause, place=key[:60])
        for key, value in typed.items()
        if (cause := _fault(current_key(key), value, run_count))
    ]
    if problems:
        raise InputError(problems)
    corrected, left_out = parse_fields(typed, over=metadata)
    if left_out:
        tracks = Problem(f"Write {FROZEN_BRIEF} or {CUSTOM}.", place="track")
        raise InputError(tracks if each.place == "track" else each for each in left_out)
    if not corrected.system_name:
        raise InputError("The system needs a name.", place="system_name")
    values = {key: (getattr(metadata, key), getattr(corrected, key)) for key in CORRECTABLE}
    return corrected, [
        Change(key=key, before=_as_json(before), after=_as_json(after))
        for key, (before, after) in values.items()
        if before != after
    ]


def _fault(key: str, value: object, run_count: int) -> str:
    if key not in CORRECTABLE:
        return f"This key cannot be corrected. These can: {', '.join(CORRECTABLE)}."
    if key in RUN_FIELDS:
        if value in (None, "", []) or (isinstance(value, list) and len(value) == run_count):
            return ""
        return f"Give a list of {counted(run_count, 'figure')}, one for each run; null if unknown."
    # JSON reads the version 1.10 as the number 1.1.
    is_text = value is None or type(value) in (str, int)
    return "" if is_text else "This must be text. Put the value in quotes."


def _as_json(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value
