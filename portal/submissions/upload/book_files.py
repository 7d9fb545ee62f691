"""Reading an upload's books from the files that were found for them. No Django."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.warnings import warn
from leaderboard.core.uploads import pages
from leaderboard.core.uploads.books import check_file_size, read_book, read_pages
from portal.submissions.upload.unpack import Part

_SHORT_BOOK_WORDS = 50


@dataclass(frozen=True)
class UploadedBook:
    run: int
    path: str
    data: bytes
    text: str
    words: int
    # The files that it was converted or joined from, in order. Empty if `data` is the file itself.
    sources: tuple[Part, ...] = ()

    def original(self) -> tuple[str, bytes]:
        """The name and bytes of the one source, or of a zip of them all."""
        if len(self.sources) == 1:
            return self.path, self.sources[0].read()
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for page in self.sources:
                archive.writestr(zipfile.ZipInfo(page.path), page.read(), zipfile.ZIP_DEFLATED)
        return f"{self.path}.zip", packed.getvalue()


def described(book: UploadedBook) -> dict[str, object]:
    """How the book was read, as plain data. A book that was made here comes with its Markdown."""
    data = {"run": book.run, "file": book.path, "words": book.words, "bytes": len(book.data)}
    made = {"sources": [part.path for part in book.sources], "markdown": book.text}
    return data | made if book.sources else data


def read_books(
    runs: Sequence[Sequence[Part]], problems: list[Problem], words: dict[str, int]
) -> list[UploadedBook]:
    """The books that can be read. `problems` gets the others', and `words` each file's length."""
    books = []
    seen: dict[str, str] = {}
    for run, parts in enumerate(runs, 1):
        with collecting(problems):
            book = _read(run, parts)
            if len(parts) == 1:
                words[book.path] = book.words
            if (twin := seen.setdefault(" ".join(book.text.split()), book.path)) != book.path:
                raise InputError(
                    f"This is the same book as {twin}. Send each run's own book.", file=book.path
                )
            books.append(book)
            _warn_about_text(book)
    return books


def _read(run: int, parts: Sequence[Part]) -> UploadedBook:
    for part in parts:
        check_file_size(part.size, part.path)
    path = parts[0].path
    if len(parts) == 1:
        book = read_book(parts[0].read(), path)
    else:
        warn([Problem(pages.describe_order([part.path for part in parts]))])
        book = read_pages(((part.path, part.read()) for part in parts), path)
    sources = tuple(parts) if book.is_converted else ()
    return UploadedBook(run, path, book.data, book.text, len(book.text.split()), sources)


def _warn_about_text(book: UploadedBook) -> None:
    # Length in characters too, since some scripts put no spaces between words.
    if book.words < _SHORT_BOOK_WORDS and len(book.text) < 10 * _SHORT_BOOK_WORDS:
        warn([Problem(f"{book.path} is very short. Check that it is the whole book.")])
    if "\ufffd" in book.text:
        warn([Problem(f"{book.path} has unreadable characters, shown as \ufffd.")])
