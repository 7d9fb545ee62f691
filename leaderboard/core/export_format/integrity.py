"""Checking an export's files, books and labels against its manifest and provenance files."""

from collections.abc import Iterator

from judging.core.digests import digest_bytes, mint_label
from judging.core.errors import InputError, Problem
from leaderboard.core.export_format.additions import (
    MANIFEST,
    PROVENANCE,
    Manifest,
    Provenance,
    book_name,
)
from leaderboard.core.export_format.entries import EntryFolder
from leaderboard.core.export_format.folders import Folder


def check_hashes(folder: Folder, manifest: Manifest) -> Iterator[Problem]:
    unseen = set(manifest.files)
    for path in folder.files():
        unseen.discard(path)
        if path not in manifest.files:
            if path != MANIFEST:
                yield Problem("The manifest does not list this file.", path)
            continue
        try:
            if digest_bytes(folder.read(path)) != manifest.files[path]:
                yield Problem("This file's SHA-256 differs from the manifest's.", path)
        except InputError as error:
            yield from error.problems
    for path in sorted(unseen):
        yield Problem("The manifest lists this file, but it is missing.", path)


def check_provenance(entry: EntryFolder) -> Iterator[Problem]:
    provenance, path = entry.provenance, f"{entry.path}/{PROVENANCE}"
    if provenance is None or len(provenance.runs) != len(entry.books):
        yield Problem("This file is missing, or does not have one label for each run.", path)
        return
    yield from check_labels(provenance, path)
    for run, (proof, book) in enumerate(zip(provenance.runs, entry.books, strict=True), 1):
        name = f"{book_name(run)}.md"
        if book and digest_bytes(book.data) != proof.sha256:
            cause = f"This is not the book that was judged as {proof.label}: its SHA-256 differs."
            yield Problem(cause, f"{entry.path}/{name}")
        elif not book and proof.sha256 and name not in provenance.withheld:
            yield Problem("This book is missing, and no reason is given.", f"{entry.path}/{name}")


def check_labels(provenance: Provenance, path: str) -> Iterator[Problem]:
    for run, proof in enumerate(provenance.runs, 1):
        if proof.label != mint_label(provenance.nonce, provenance.entry_id, run):
            yield Problem("This label does not match the nonce and entry id.", path, f"run {run}")
    if provenance.registration:
        # An import gives an entry new labels if its own are in use on that site.
        labels = [] if provenance.imported else [proof.label for proof in provenance.runs]
        for cause in provenance.registration.faults(labels):
            yield Problem(cause, path, "registration")
