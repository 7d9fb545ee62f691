"""Books that belong to no entry: those given to `score`, and the self-check's."""

import secrets
from collections.abc import Sequence

from django.core.files.storage import default_storage
from django.db import transaction

from judging import benchmarks, books, storage
from judging.core.digests import digest_bytes
from judging.models import UNANSWERED, Benchmark, Book, Job, Judge, Verdict


def scratch_book(benchmark: Benchmark, text: str, *, fresh: bool = False) -> Book:
    """The latest scratch book with this text, so that its votes are reused, or else a new one."""
    data = text.encode()
    with storage.atomic_with_files():
        benchmarks.lock(benchmark)
        alike = benchmark.books.filter(is_scratch=True, sha256=digest_bytes(data))
        book = None if fresh else alike.order_by("pk").last()
        if book is None or books.find_damage(book):
            book = Book(benchmark=benchmark, label=secrets.token_hex(8), is_scratch=True)
            books.attach(book, data, text)
    return book


def ask_again(scratch: Sequence[Book], judge: Judge) -> None:
    """Reopen the cells that the judge failed to answer, since nobody rules on a scratch book."""
    cells = Verdict.objects.filter(book__in=scratch, book__is_scratch=True, judge=judge)
    cells.filter(UNANSWERED).update(is_unanswered=False, failures=0, job=None)


def discard(scratch: Sequence[Book]) -> None:
    with transaction.atomic():
        found = Book.objects.filter(pk__in=[book.pk for book in scratch], is_scratch=True)
        names = list(found.values_list("storage_name", flat=True))
        Job.objects.filter(books__in=found).delete()
        found.delete()
    for name in names:
        default_storage.delete(name)
