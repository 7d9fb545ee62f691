"""`precision.json` with each entry's precision, and `precision/` with the verdicts behind it."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel, PositiveInt

from judging.core.errors import InputError, Problem
from judging.core.formats.jsonfile import dump_json
from judging.core.statements.draw import METHOD, draw_order
from leaderboard.core.export_format.additions import book_name
from leaderboard.core.export_format.entries import EntryFolder
from leaderboard.core.export_format.folders import Folder
from leaderboard.core.export_format.packing import File
from leaderboard.core.precision.checks import CheckedBook, totals_of

PRECISION = "precision.json"


class Setup(BaseModel):
    method: int  # of splitting and drawing
    per_book: PositiveInt
    # These are None where reviewers did the checking.
    judge: str | None = None
    model: str | None = None
    prompt_digest: str | None = None
    # The sources are that version of the claims and, if it has a digest, a pack.
    claim_set_version: int
    sources_digest: str | None = None
    sources_are_public: bool = False


class Figures(BaseModel):
    setup: Setup
    entries: dict[str, dict[str, Any]]


class CheckedBooks(BaseModel):
    books: list[CheckedBook]  # in run order


def _path(slug: str) -> str:
    return f"precision/{slug}.json"


def write_precision(
    setup: Setup, entries: Iterable[tuple[str, list[CheckedBook]]], *, figures_only: bool
) -> Iterator[File]:
    figures = Figures(setup=setup, entries={})
    for slug, books in entries:
        if totals := totals_of(books):
            figures.entries[slug] = totals
            if not figures_only:
                checked = CheckedBooks(books=books).model_dump(mode="json", exclude_defaults=True)
                yield _path(slug), dump_json(checked)
    yield PRECISION, dump_json(figures.model_dump(mode="json"))


def read_precision(folder: Folder) -> Figures | None:
    figures = folder.parse(Figures, PRECISION) if folder.has(PRECISION) else None
    if figures and figures.setup.method > METHOD:
        cause = "The statements were drawn by a later version of Claimboard. Upgrade this one."
        raise InputError(cause, file=PRECISION, place="setup.method")
    if figures and (absent := sorted(figures.entries.keys() - folder.subfolders("submissions"))):
        raise InputError("The export has no such entry.", file=PRECISION, place=absent[0])
    return figures


def check_precision(
    folder: Folder, figures: Figures, entry: EntryFolder, warnings: list[str]
) -> Iterator[Problem]:
    """Draw the entry's statements again, so that no host can pick them, and count again."""
    if entry.slug not in figures.entries:
        if all(entry.books):
            warnings.append(f"{entry.path}: It has books, but {PRECISION} has nothing for it.")
        return
    path, setup = _path(entry.slug), figures.setup
    books = folder.parse(CheckedBooks, path).books
    if entry.provenance is None or len(books) != len(entry.books):
        yield Problem("This needs the entry's nonce, and one book for each run.", path)
        return
    for run, (checked, book) in enumerate(zip(books, entry.books, strict=True), 1):
        count, due = len(checked.drawn), min(setup.per_book, checked.statements)
        # A book that was taken down gets no more statements when the sample grows.
        if count > due or (book and count < due):
            cause = f"{setup.per_book} statements must be drawn, or all if the book has fewer."
            yield Problem(cause, path, book_name(run))
            return
        if book is None:
            warnings.append(f"{path}: {book_name(run)} is not here, so its draw is taken as given.")
            continue
        order = draw_order(book.text, entry.provenance.nonce, run, setup.method)
        expected = len(order), [(each.start, each.end) for each in order[: setup.per_book]]
        if expected != (checked.statements, [(each.start, each.end) for each in checked.drawn]):
            cause = "These are not the statements that the book and the entry's nonce give."
            yield Problem(cause, path, book_name(run))
    published, computed = figures.entries[entry.slug], totals_of(books) or {}
    for key in published | computed:
        if published.get(key) != computed.get(key):
            was, gives = (json.dumps(each.get(key))[:200] for each in (published, computed))
            cause = f"The file says {was}, but the statements' verdicts give {gives}."
            yield Problem(cause, PRECISION, f"{entry.slug}, {key}")
