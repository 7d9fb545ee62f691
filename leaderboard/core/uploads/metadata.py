"""What a team says about its entry: `metadata.yaml`, and the same fields in a form."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import yaml

from judging.core.errors import InputError, Problem, summarised
from judging.core.formats.keys import key_meant
from judging.core.formats.numbers import Ambiguous
from judging.core.formats.text import composed, storable
from judging.core.formats.yamldoubts import Doubt
from judging.core.formats.yamlfile import load_yaml
from leaderboard.core.uploads.quantities import (
    doubt_about,
    parse_dollars,
    parse_seconds,
    parse_tokens,
)

MAX_METADATA_BYTES = 256 * 1024
MAX_NAME_LENGTH = 200
MAX_NOTES_LENGTH = 10_000
FROZEN_BRIEF = "frozen-brief"
CUSTOM = "custom"

NAME_FIELDS = (
    "system_name",
    "version",
    "model",
    "effort",
    "environment_mode",
    "submitted_by",
    "contact",
)
RUN_FIELDS: dict[str, Callable[[str], float | None]] = {
    "model_cost": parse_dollars,
    "warehouse_cost": parse_dollars,
    "tokens": parse_tokens,
    "seconds": parse_seconds,
}
OTHER_NAMES = {
    "system": "system_name",
    "model_cost_usd": "model_cost",
    "warehouse_cost_usd": "warehouse_cost",
    "time_seconds": "seconds",
}
_SYNONYMS = {
    "warehouse_cost": "warehouse|bigquery|snowflake",
    "model_cost": "costs?|price|usd",
    "tokens": "tokens?",
    "seconds": "time|duration|runtime|minutes|hours",
    "model": "model|llm",
    "effort": "effort|reasoning",
    "submitted_by": "authors?|submitter|organi[sz]ation",
    "contact": "e?mail",
    "system_name": "^name|^agent$",
    "notes": "comments?|description",
}
# Kept without a warning: two of the older template, and the usual private ones.
_EXPECTED_EXTRAS = {"run_dates", "frozen_brief_attestation", "tags", "git_commit", "config"}
_TRACKS = {
    "": "",
    **dict.fromkeys((FROZEN_BRIEF, "frozen", "released-brief", "released"), FROZEN_BRIEF),
    **dict.fromkeys((CUSTOM, "custom-prompt"), CUSTOM),
}
_YES = {"true", "yes", "y", "on", "1"}
_NO = {"false", "no", "n", "off", "0", ""}
_CONTACT_KEY = re.compile("contact|mail|phone", re.IGNORECASE)
# Control characters and direction overrides could disguise a name or the text around it.
_INVISIBLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u200b\ufeff]")


@dataclass(frozen=True)
class Metadata:
    system_name: str = ""
    version: str = ""
    model: str = ""
    effort: str = ""
    environment_mode: str = ""
    track: str = ""  # FROZEN_BRIEF, CUSTOM, or "" when undeclared
    prompt_files: tuple[str, ...] = ()
    trajectories_included: bool = False
    submitted_by: str = ""
    contact: str = ""
    notes: str = ""
    # One figure for each run, None where it was not reported; empty when none was.
    model_cost: tuple[float | None, ...] = ()
    warehouse_cost: tuple[float | None, ...] = ()
    tokens: tuple[int | None, ...] = ()
    seconds: tuple[float | None, ...] = ()
    books: tuple[str, ...] = ()  # older files name their books, in run order
    extras: dict[str, object] = field(default_factory=dict)


_KEYS = [each.name for each in fields(Metadata) if each.name != "extras"]


def read_metadata(data: bytes, name: str) -> tuple[Metadata, list[str]]:
    """The metadata in a YAML file, with warnings. No field is required here."""
    doubts: list[Doubt] = []
    document = load_yaml(data, name, limit=MAX_METADATA_BYTES, doubts=doubts)
    if document is None:
        return Metadata(), [f"{name} is empty."]
    if not isinstance(document, dict):
        raise InputError(
            "Metadata must be lines of `key: value`, such as `system_name: My agent`, "
            "with a space after each colon.",
            file=name,
            place="line 1",
        )
    # A figure that was surely split would be published as two wrong ones.
    split = {d.key for d in doubts if d.is_sure and current_key(d.key) in RUN_FIELDS}
    notes = summarised(
        (replace(d, cause=f"Left out. {d.cause}") if d.key in split else d).problem(name)
        for d in doubts
    )
    kept = {key: value for key, value in document.items() if key not in split}
    metadata, warnings = parse_metadata(kept, name)
    return metadata, [*map(str, notes), *warnings]


def parse_metadata(
    given: Mapping[str, object], name: str = "", *, over: Metadata | None = None
) -> tuple[Metadata, list[str]]:
    """Metadata from a form's or a file's keys and values. `over` supplies the keys not given.

    Each problem's `place` is its field.
    """
    metadata, notes = parse_fields(given, name, over=over)
    left_out = {note.place for note in notes}
    for typed_key, value in given.items():
        key = current_key(typed_key)
        if key in RUN_FIELDS and key not in left_out and isinstance(value, list | tuple):
            typed = [figure for figure in value if isinstance(figure, str)]
            if cause := doubt_about(typed, whole=key == "tokens"):
                notes.append(Problem(cause, name, key))
    return metadata, [str(note) for note in notes]


def parse_fields(
    given: Mapping[str, object], name: str = "", *, over: Metadata | None = None
) -> tuple[Metadata, list[Problem]]:
    """Like `parse_metadata`, with each warning as a problem that names its field."""
    values: dict[str, Any] = {}
    extras: dict[str, object] = {}
    notes: list[Problem] = []
    problems: list[Problem] = []
    # Old names go last, so that the current name wins where a file has both.
    for typed_key, value in sorted(given.items(), key=lambda item: _key(item[0]) in OTHER_NAMES):
        key = current_key(typed_key)
        if key not in _KEYS:
            extras[typed_key] = value
            continue
        try:
            parsed = _parse(key, value)
        except _LeftOut as reason:
            notes.append(Problem(str(reason), name, key))
        except Ambiguous as reason:
            notes.append(Problem(f"Left out. {reason}", name, key))
        except ValueError as error:
            problems.append(Problem(str(error), name, key))
        else:
            if not values.get(key):
                values[key] = parsed
            elif parsed and parsed != values[key]:
                notes.append(Problem(f"Ignored, because {key} is also given.", name, typed_key))
    if problems:
        raise InputError(problems)
    if unknown := [key for key in extras if key not in _EXPECTED_EXTRAS]:
        listed = ", ".join(map(_with_suggestion, unknown[:10])) + ("…" if unknown[10:] else "")
        notes.append(
            Problem(f"These keys are not known, so they are kept private: {listed}.", name)
        )
    base = over or Metadata()
    return replace(base, **values, extras=base.extras | extras), notes


def current_key(typed: str) -> str:
    """A key under today's name, however it was spelled."""
    return OTHER_NAMES.get(_key(typed), _key(typed))


def unfit_figures(metadata: Metadata, run_count: int) -> dict[str, int]:
    """The length of each list of figures that does not have one for each run."""
    counts = {key: len(getattr(metadata, key)) for key in RUN_FIELDS}
    return {key: count for key, count in counts.items() if count not in (0, run_count)}


def fit_to_runs(metadata: Metadata, run_count: int) -> tuple[Metadata, list[str]]:
    """Leave out, with a warning, each list of figures that does not have one for each run."""
    unfit = unfit_figures(metadata, run_count)
    warnings = [
        f"{key} was left out: it needs one figure for each run ({run_count}), but has {count}."
        for key, count in unfit.items()
    ]
    emptied: dict[str, Any] = dict.fromkeys(unfit, ())
    return replace(metadata, **emptied), warnings


def write_metadata(metadata: Metadata) -> bytes:
    """A `metadata.yaml` for publication: it has neither `contact` nor any key like it."""
    document: dict[str, object] = {}
    for key in _KEYS:
        value = getattr(metadata, key)
        if key != "contact" and (value or key not in ("track", "books", *RUN_FIELDS)):
            document[key] = list(value) if isinstance(value, tuple) else value
    for key, value in _publishable(metadata.extras).items():
        document.setdefault(key, value)
    return yaml.dump(
        document, Dumper=_QuotingDumper, sort_keys=False, allow_unicode=True, width=10**6
    ).encode()


class _QuotingDumper(yaml.SafeDumper):
    """Quotes every text value, so that no YAML reader reads `1e3` or `off` as another type."""

    def choose_scalar_style(self) -> str:
        event: Any = self.event
        if event.tag.endswith(":str") and not self.simple_key_context:
            return '"'
        return str(super().choose_scalar_style())


class _LeftOut(Exception):
    """A value that cannot be used, but is no reason to refuse the file."""


def _publishable(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _publishable(v) for k, v in value.items() if not _CONTACT_KEY.search(k)}
    if isinstance(value, list):
        return [_publishable(item) for item in value]
    # Unknown keys were read as text; other readers would read a quoted "false" as true.
    return value == "true" if value in ("true", "false") else value


def _key(typed: str) -> str:
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


def _with_suggestion(key: str) -> str:
    meant = key_meant(key, _KEYS, _SYNONYMS)
    return f"{key[:60]} (did you mean {meant}?)" if meant else key[:60]


def _parse(key: str, value: object) -> object:
    if key in NAME_FIELDS:
        return _within(" ".join(_text(value, ", ").split()), MAX_NAME_LENGTH)
    if key == "notes":
        return _within(_text(value, "\n"), MAX_NOTES_LENGTH)
    if key in RUN_FIELDS:
        return _by_run(value, RUN_FIELDS[key])
    if key in ("prompt_files", "books"):
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(path for item in items if (path := _within(_text(item, ""), 1000)))
    word = _key(_text(value, " ")).replace("_", "-")
    if key == "track":
        if word not in _TRACKS:
            raise _LeftOut(f"{word[:40]!r} was left out. Write {FROZEN_BRIEF} or {CUSTOM}.")
        return _TRACKS[word]
    if word not in _YES | _NO:
        raise _LeftOut(f"{word[:40]!r} was left out. Write true or false.")
    return word in _YES


def _text(value: object, separator: str) -> str:
    if isinstance(value, list | tuple):
        return separator.join(_text(item, separator) for item in value)
    if isinstance(value, dict):
        raise ValueError("This must be text. Put the value in quotes if it has a colon.")
    text = "" if value is None else storable(str(value))
    text = composed(_INVISIBLE.sub("", re.sub(r"\r\n?", "\n", text))).strip()
    # Word processors curl the quotes around a value, and YAML then reads them as text.
    curled = re.fullmatch("“([^“”]*)”|‘([^‘’]*)’", text)
    return (curled[1] or curled[2] or "").strip() if curled else text


def _within(text: str, limit: int) -> str:
    if len(text) > limit:
        raise ValueError(f"This has {len(text):,} characters; the limit is {limit:,}. Shorten it.")
    return text


def _by_run(value: object, parse: Callable[[str], float | None]) -> tuple[float | None, ...]:
    if not isinstance(value, list | tuple):
        if not value:
            return ()
        # A single figure could be a total or a mean, and a wrong guess would be published.
        raise _LeftOut("Left out. Give a list with one figure for each run, such as [12, 9, 11].")
    figures = tuple(parse(_text(item, ",")) for item in value)
    return figures if any(figure is not None for figure in figures) else ()
