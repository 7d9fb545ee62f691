"""Tags and free-form keys, such as `git_commit`. Only the team sees them, on any of its work."""

import json
from collections.abc import Mapping
from typing import Any

from judging.core.errors import InputError
from judging.core.formats.jsonfile import load_json
from judging.core.formats.text import describe_size
from leaderboard.models import Entry
from leaderboard.models.experiments import Experiment

MAX_BYTES = 64 * 1024
KEYS = ("tags", "private_metadata")  # in the API and in forms


def tags_of(entry: Entry) -> list[str]:
    return _as_tags(entry.private_metadata.get("tags"))


def described(entry: Entry) -> dict[str, Any]:
    others = {key: value for key, value in entry.private_metadata.items() if key != "tags"}
    return {"tags": tags_of(entry), "private_metadata": others}


def checked(extras: Mapping[str, Any]) -> dict[str, Any]:
    data = json.dumps(extras).encode()
    if len(data) > MAX_BYTES:
        cause = f"Tags and private metadata can take {describe_size(MAX_BYTES)}. Shorten them."
        raise InputError(cause, place="private_metadata")
    return dict(load_json(data, "private_metadata"))


def change(entry: Entry, given: Mapping[str, Any]) -> None:
    """Each of `KEYS` that is given replaces what the entry has. The caller checks ownership."""
    wanted = described(entry) | {key: given[key] for key in KEYS if key in given}
    tags, others = wanted["tags"] or [], wanted["private_metadata"] or {}
    if not isinstance(tags, str | list) or not all(isinstance(tag, str) for tag in tags):
        raise InputError("Give a list of texts, or one text with commas.", place="tags")
    if not isinstance(others, dict) or "tags" in others:
        cause = "Give keys and values, such as `git_commit: 4f2a9c1`. Tags have their own field."
        raise InputError(cause, place="private_metadata")
    extras = checked(others | {"tags": _as_tags(tags)})
    if entry.is_experiment:
        Experiment.objects.filter(pk=entry.pk).update(extras=extras)
    else:
        Entry.objects.filter(pk=entry.pk).update(edited_extras=extras)
    entry.edited_extras = extras


def _as_tags(value: object) -> list[str]:
    if isinstance(value, dict):
        value = [f"{key}: {each}" for key, each in value.items()]
    items = value if isinstance(value, list) else [value or ""]
    tags = (" ".join(tag.split()) for item in items for tag in str(item).split(","))
    return list(dict.fromkeys(filter(None, tags)))
