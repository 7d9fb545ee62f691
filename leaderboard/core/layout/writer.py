"""Writing a board as a stream of files, with the manifest of their hashes last."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel

from judging.core.digests import digest_bytes
from judging.core.jsonfile import dump_json
from leaderboard.core.layout.additions import (
    BOARD,
    MANIFEST,
    PROVENANCE,
    Manifest,
    Provenance,
    Rulings,
    book_name,
)
from leaderboard.core.layout.definition import Definition, write_definition
from leaderboard.core.layout.records import write_record
from leaderboard.core.layout.results import Results
from leaderboard.core.metadata import Metadata, write_metadata
from leaderboard.core.runs import Role, role_of

File = tuple[str, bytes]


@dataclass(frozen=True)
class ExportedEntry:
    slug: str
    metadata: Metadata
    date: date
    books: Sequence[bytes | None]  # in run order
    prompts: dict[str, bytes]  # under names from `prompt_paths`
    results: Results
    provenance: Provenance
    row: dict[str, Any]  # the figures that the board shows
    judged_on: date | None = None


def write_layout(
    definition: Definition, manifest: Manifest, entries: Iterable[ExportedEntry]
) -> Iterator[File]:
    hashes = {}
    for path, data in _files(definition, entries):
        hashes[path] = digest_bytes(data)
        yield path, data
    yield MANIFEST, _dump(manifest.model_copy(update={"files": hashes}))


def prompt_paths(names: Sequence[str]) -> list[str]:
    """A path for each prompt that is valid on any system and displaces no other file."""
    paths: list[str] = []
    for number, name in enumerate(names, 1):
        plain = re.sub(r"[^A-Za-z0-9._-]+", "_", PurePosixPath(name).name)[-100:].strip(".")
        path = plain if role_of(plain) is Role.PROMPT else f"prompts/{plain}"
        taken = {"prompts", *(each.lower() for each in paths)}
        if not plain or path.lower() in taken or role_of(path) is not Role.PROMPT:
            path = f"prompts/{number}/prompt-{plain}"
        paths.append(path)
    return paths


def _files(definition: Definition, entries: Iterable[ExportedEntry]) -> Iterator[File]:
    yield from write_definition(definition)
    rows = {}
    for entry in entries:
        rows[entry.slug] = entry.row
        for name, data in _entry_files(entry, definition):
            yield f"submissions/{entry.slug}/{name}", data
    yield BOARD, dump_json({"rows": rows})


def _entry_files(entry: ExportedEntry, definition: Definition) -> Iterator[File]:
    results = entry.results
    metadata = replace(entry.metadata, prompt_files=tuple(entry.prompts))
    yield "metadata.yaml", write_metadata(metadata)
    for run, data in enumerate(entry.books, 1):
        if data is not None:
            yield f"{book_name(run)}.md", data
    yield from entry.prompts.items()
    yield "judge_record.json", write_record(results.record, len(definition.codes))
    if results.rulings:
        yield "rulings.json", _dump(Rulings(rulings=list(results.rulings)))
    published = results.verified_entry(definition) | {"verified": True, "date": str(entry.date)}
    if entry.judged_on:
        published["verified_at"] = str(entry.judged_on)
    yield "verified_entry.json", dump_json(published)
    yield "verified_verdicts.json", dump_json(results.verified_verdicts())
    yield PROVENANCE, _dump(entry.provenance)


def _dump(model: BaseModel) -> bytes:
    return dump_json(model.model_dump(mode="json"))
