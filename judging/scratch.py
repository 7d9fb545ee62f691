"""Books that belong to no entry: those given to `score`, and the self-check's."""

import secrets

from judging import benchmarks, books, files
from judging.core.digests import digest_bytes
from judging.models import Benchmark, Book


def scratch_book(benchmark: Benchmark, text: str, *, fresh: bool = False) -> Book:
    """The latest scratch book with this text, with the votes it has; or else a new one."""
    data = text.encode()
    with files.atomic_with_files():
        benchmarks.lock(benchmark)
        alike = benchmark.books.filter(is_scratch=True, sha256=digest_bytes(data))
        book = None if fresh else alike.order_by("pk").last()
        if book is None or books.find_damage(book):
            book = Book(benchmark=benchmark, label=secrets.token_hex(8), is_scratch=True)
            books.attach(book, data, text)
    return book
