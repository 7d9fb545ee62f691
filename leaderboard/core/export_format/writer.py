"""Writing a board as a stream of files, with the manifest of their hashes last."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel

from judging.core.digests import digest_bytes
from judging.core.formats.jsonfile import dump_json
from leaderboard.core.export_format.additions import (
    BOARD,
    MANIFEST,
    PROTOCOL,
    PROVENANCE,
    Manifest,
    Provenance,
    Rulings,
    book_name,
)
from leaderboard.core.export_format.definition import Definition, write_definition
from leaderboard.core.export_format.ledger_files import HEAD, LINES, ExportedLedger
from leaderboard.core.export_format.packing import File
from leaderboard.core.export_format.records import write_record
from leaderboard.core.export_format.results import Results
from leaderboard.core.export_format.settings import SETTINGS, write_settings
from leaderboard.core.uploads.archives import is_clutter
from leaderboard.core.uploads.metadata import Metadata, write_metadata
from leaderboard.core.uploads.runs import Role, role_of


@dataclass(frozen=True)
class Contents:
    """The parts of an entry that are left out of a sealed benchmark's public export."""

    books: Sequence[bytes | None]  # in run order
    prompts: dict[str, bytes]  # under names from `prompt_paths`
    results: Results
    judged_on: date | None = None


@dataclass(frozen=True)
class ExportedEntry:
    slug: str
    metadata: Metadata
    date: date
    provenance: Provenance
    row: dict[str, Any]  # the figures that the board shows
    contents: Contents | None


def write_layout(
    definition: Definition,
    manifest: Manifest,
    entries: Iterable[ExportedEntry],
    protocol: str = "",
    more: Iterable[File] = (),
    ledger: ExportedLedger | None = None,
) -> Iterator[File]:
    hashes = {}
    files = _files(definition, entries, figures_only=manifest.figures_only)
    for path, data in chain([(PROTOCOL, protocol.encode())] if protocol else [], more, files):
        hashes[path] = digest_bytes(data)
        yield path, data
    manifest = manifest.model_copy(update={"files": hashes, "method": definition.method})
    if ledger:
        manifest.ledger_judge = ledger.judge
        yield LINES, (data := ledger.write_lines())
        hashes[LINES] = digest_bytes(data)
        yield HEAD, (data := ledger.write_head(manifest.model_dump(mode="json")))
        hashes[HEAD] = digest_bytes(data)
    yield MANIFEST, _dump(manifest)


def prompt_paths(names: Sequence[str]) -> list[str]:
    """A path for each prompt that is valid on any system and overwrites no other file."""
    paths: list[str] = []
    for number, name in enumerate(names, 1):
        plain = re.sub(r"[^A-Za-z0-9._-]+", "_", PurePosixPath(name).name)[-100:].strip(".")
        path = plain if role_of(plain) is Role.PROMPT else f"prompts/{plain}"
        taken = {"prompts", *(each.lower() for each in paths)}
        is_unfit = not plain or plain.isdigit() or is_clutter(path) or path.lower() in taken
        if is_unfit or role_of(path) is not Role.PROMPT:
            path = f"prompts/{number}/prompt-{plain}"
        paths.append(path)
    return paths


def published_entry(
    entry: ExportedEntry, contents: Contents, definition: Definition
) -> dict[str, Any]:
    """What `verified_entry.json` says."""
    figures = contents.results.verified_entry(definition)
    judged = {"verified_at": str(contents.judged_on)} if contents.judged_on else {}
    return figures | {"verified": True, "date": str(entry.date)} | judged


def _files(
    definition: Definition, entries: Iterable[ExportedEntry], *, figures_only: bool
) -> Iterator[File]:
    if figures_only:
        yield SETTINGS, write_settings(definition.settings)
    else:
        yield from write_definition(definition)
    rows = {}
    for entry in entries:
        rows[entry.slug] = entry.row
        for name, data in _entry_files(entry, definition):
            yield f"submissions/{entry.slug}/{name}", data
    yield BOARD, dump_json({"rows": rows})


def _entry_files(entry: ExportedEntry, definition: Definition) -> Iterator[File]:
    contents = entry.contents
    prompts = contents.prompts if contents else {}
    yield "metadata.yaml", write_metadata(replace(entry.metadata, prompt_files=tuple(prompts)))
    yield PROVENANCE, _dump(entry.provenance)
    if contents is None:
        return
    for run, data in enumerate(contents.books, 1):
        if data is not None:
            yield f"{book_name(run)}.md", data
    yield from prompts.items()
    results = contents.results
    yield "judge_record.json", write_record(results.record, len(definition.codes))
    if results.rulings:
        yield "rulings.json", _dump(Rulings(rulings=list(results.rulings)))
    yield "verified_entry.json", dump_json(published_entry(entry, contents, definition))
    yield "verified_verdicts.json", dump_json(results.verified_verdicts())


def _dump(model: BaseModel) -> bytes:
    return dump_json(model.model_dump(mode="json"))
