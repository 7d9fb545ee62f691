"""Nothing is judged unless the claims and the book are what was released and uploaded."""

from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from judging import jobs
from judging.models import Book, Claim, ClaimSet, ListedClaim, Vote
from leaderboard.workflow.status import status_of
from tests.support.factories import drain, make_benchmark, make_entry
from tests.support.llm import make_llm_judge

pytestmark = pytest.mark.django_db


def stored_file(book):
    return Path(default_storage.path(book.storage_name))


ALTERATIONS = {
    "file": (lambda book: stored_file(book).write_text("All of it."), "no longer matches its hash"),
    "lost file": (lambda book: stored_file(book).unlink(), "is missing"),
    "text": (lambda book: Book.objects.update(text="All of it."), "no longer matches its hash"),
    "claim": (lambda book: Claim.objects.filter(code="K-2").update(points=["Easy."]), "digest"),
    "claim list": (lambda book: ListedClaim.objects.first().delete(), "digest"),
    "estate": (lambda book: ClaimSet.objects.update(estate={"tables": ["a.b"]}), "digest"),
}


@pytest.mark.parametrize("is_paid", [False, True], ids=["offline", "llm"])
@pytest.mark.parametrize("altered", ALTERATIONS)
def test_an_alteration_pauses_the_judging_before_any_vote(provider, altered, is_paid):
    benchmark = make_benchmark(run_count=1, needs_approval=False)
    if is_paid:
        make_llm_judge(provider, official_for=benchmark)
    entry = make_entry(benchmark)
    alter, cause = ALTERATIONS[altered]
    alter(entry.books[0])
    drain()
    status = status_of(entry)
    assert (status.name, status.score) == ("paused", None)
    assert cause in status.reason
    assert Vote.objects.count() == provider.stats()["requests"] == 0


def test_judging_resumes_only_once_the_book_is_put_back(benchmark):
    entry = make_entry(benchmark)
    file = stored_file(entry.books[1])
    original = file.read_bytes()
    file.write_bytes(original + b" ")
    drain()
    jobs.resume(status_of(entry).job, actor=None)
    drain()
    assert status_of(entry).name == "paused"

    file.write_bytes(original)
    jobs.resume(status_of(entry).job, actor=None)
    drain()
    assert status_of(entry).score is not None
