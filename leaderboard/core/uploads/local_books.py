"""The books in files, folders and archives on this machine, for `score`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.text import decode_text
from judging.core.formats.warnings import warn
from judging.core.humanize import listed
from leaderboard.core.uploads import pages
from leaderboard.core.uploads.archives import (
    ArchiveLimits,
    is_archive_name,
    is_clutter,
    read_export,
)
from leaderboard.core.uploads.books import (
    MAX_DOCUMENT_BYTES,
    check_file_size,
    read_book,
    read_pages,
)
from leaderboard.core.uploads.runs import Role, is_convertible, natural_key, uploaded_role_of

_Files = dict[str, Path | bytes]


def read_local_books(paths: Sequence[Path], files_are: str = "") -> list[tuple[str, str]]:
    """Each book's name and text. As pages, each folder or archive is a book, and so is the rest."""
    packs = [path for path in paths if path.is_dir() or is_archive_name(path.name)]
    loose: _Files = {str(path): path for path in paths if path not in packs}
    if not files_are and packs:
        kind = "a folder" if packs[0].is_dir() else "an archive"
        raise InputError(
            f"This is {kind}. Add --files-are pages if its files are the pages of one book, or "
            "--files-are runs if each is a book.",
            file=str(packs[0]),
        )
    if not files_are and pages.exported(list(loose)):
        raise pages.runs_or_pages(list(loose))
    books: list[tuple[str, str]] = []
    problems: list[Problem] = []
    for path in paths:
        with collecting(problems):
            if path in packs:
                books += _books_in(path, files_are)
            elif files_are != pages.PAGES:
                books.append((str(path), _text(str(path), path)))
    if loose and files_are == pages.PAGES:
        with collecting(problems):
            books.append((next(iter(loose)), _joined(list(loose), loose)))
    if problems:
        raise InputError(problems)
    return books


def _books_in(pack: Path, files_are: str) -> list[tuple[str, str]]:
    files = _files_in(pack)
    if files_are == pages.PAGES:
        found = list(filter(pages.is_page, files))
        runs = pages.by_run(found)
        count = len(runs.keys() - {None}) if None not in runs else 1
        books = pages.books_of(found, count or 1, lambda name: _bytes(name, files[name]))
    else:
        books = [[name] for name in sorted(files, key=natural_key) if _is_book(name)]
    if not books:
        raise InputError("No Markdown, text, Word or HTML books were found.", file=str(pack))
    if others := sorted(files.keys() - {name for book in books for name in book}):
        warn([Problem(f"These files were ignored: {listed(others)}.", str(pack))])
    return [(str(pack / b[0] if books[1:] else pack), _joined(b, files)) for b in books]


def _is_book(name: str) -> bool:
    role = uploaded_role_of(name)
    return role is Role.BOOK or (role is Role.DOCUMENT and is_convertible(name))


def _files_in(pack: Path) -> _Files:
    files: _Files
    with _naming(str(pack)):
        if pack.is_dir():
            found = (file for file in pack.rglob("*") if file.is_file() and not file.is_symlink())
            files = {file.relative_to(pack).as_posix(): file for file in found}
        else:
            with pack.open("rb") as source:
                members = read_export(source, str(pack), ArchiveLimits())
                files = {member.path: member.read() for member in members if not member.is_link}
    files = {name: file for name, file in files.items() if not is_clutter(name)}
    while len({name.partition("/")[:2] for name in files}) == 1 and "/" in next(iter(files)):
        files = {name.partition("/")[2]: file for name, file in files.items()}  # a wrapper folder
    return files


def _joined(names: list[str], files: _Files) -> str:
    if len(names) == 1:
        return _text(names[0], files[names[0]])
    warn([Problem(pages.describe_order(names))])
    return read_pages(((name, _bytes(name, files[name])) for name in names), names[0]).text


def _text(name: str, file: Path | bytes) -> str:
    """Read a book like an upload, except that an empty text file is scored instead of refused."""
    data = _bytes(name, file)
    is_empty = not is_convertible(name) and not decode_text(data, name, form="Markdown").strip()
    return "" if is_empty else read_book(data, name).text


def _bytes(name: str, file: Path | bytes) -> bytes:
    if isinstance(file, Path):
        with _naming(name), file.open("rb") as stream:
            check_file_size(file.stat().st_size, name)
            file = stream.read(MAX_DOCUMENT_BYTES + 1)  # a pipe has no size
    check_file_size(len(file), name)
    return file


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"This file cannot be read: {error.strerror}.", file=name) from None
