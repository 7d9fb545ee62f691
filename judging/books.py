"""Attaching a book's text, and checking later that it is still the same."""

from judging import storage
from judging.core.digests import digest_bytes
from judging.core.errors import Conflict
from judging.models import Book


def attach(book: Book, data: bytes, text: str) -> None:
    """Keep the original bytes and the text decoded from them. Use in `atomic_with_files`."""
    if book.sha256:
        raise Conflict(f"Book {book.label} already has its text, and books never change.")
    storage.store(book, f"books/{book.label}", data)
    book.text = text
    book.text_sha256 = digest_bytes(text.encode())
    book.words = len(text.split())
    book.save()


def find_damage(book: Book) -> str:
    """A message that says how the book differs from what was uploaded, or "" if it is intact."""
    if book.taken_down_at:
        return f"Book {book.label} was taken down."
    try:
        original = storage.read(book)
    except FileNotFoundError:
        return f"The stored file of book {book.label} is missing."
    if digest_bytes(original) != book.sha256:
        return f"The stored file of book {book.label} no longer matches its hash."
    if digest_bytes(book.text.encode()) != book.text_sha256:
        return f"The text of book {book.label} no longer matches its hash."
    return ""
