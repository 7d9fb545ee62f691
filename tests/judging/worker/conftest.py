import pytest

from judging import jobs, scratch_books
from judging.claimsets import current
from judging.models import Job
from judging.worker.llm_lane import PaidLane
from tests.support.llm import book_quoting, make_llm_judge


@pytest.fixture
def open_job(benchmark, provider):
    """Opens an approved job on scratch books: one that states K-1 and K-2, unless given."""

    def open_job(*texts, judge=None, priority=0, is_local=False, **options):
        judge = judge or make_llm_judge(provider, **options)
        texts = texts or [book_quoting("K-1", "K-2")]
        books = [scratch_books.scratch_book(benchmark, text) for text in texts]
        return jobs.open_job(
            current(benchmark), judge, books, approved=True, priority=priority, is_local=is_local
        )

    return open_job


@pytest.fixture
def lane():
    """One worker's share of paid judging, to be stepped by the test."""
    return PaidLane(Job.objects.all())
