import random
import time

import pytest

from judging.core.formats.claimfiles import read_claims
from judging.models import Book
from leaderboard.checks import duplicates
from leaderboard.checks import run as checks
from scripts.fit_offline_judge import judged
from tests.support.factories import make_benchmark, make_entry


def cpu_seconds(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


@pytest.fixture(scope="module")
def claims(novamart):
    return read_claims({p.name: p.read_bytes() for p in novamart.glob("claims/*")}).claims


@pytest.fixture(scope="module")
def books(novamart):
    return [path.read_text() for path in sorted(novamart.glob("submissions/*/book_r*.md"))]


def test_the_offline_judge_is_quick_and_linear(claims, books, target):
    specs = [claim.spec for claim in claims]
    slowest = max(cpu_seconds(judged, book, specs) for book in books)
    target("offline judge, slowest NovaMart book, CPU seconds", slowest, at_most=1)
    small, large = (cpu_seconds(judged, "\n".join(books * copies), specs) for copies in (1, 4))
    target("offline judge, 1.7 MB against 0.4 MB", large / small, at_most=5)


@pytest.mark.django_db
def test_the_checks_cost_the_same_however_many_books_came_before(claims, books, target):
    benchmark = make_benchmark(claims=claims, strata=(), canary="plum-7f3a-91c2-kite")
    words, chance = " ".join(books).split(), random.Random(0)

    def check_after(entries, texts):
        while benchmark.entries.count() < entries:
            make_entry(benchmark, [" ".join(chance.choices(words, k=6000)) for _ in range(3)])
        duplicates.index(Book.objects.all())
        entry = make_entry(benchmark, texts)
        seconds = cpu_seconds(checks.screen, entry)
        assert benchmark.entries.get(pk=entry.pk).checked_at
        return seconds

    few, many = check_after(10, books[3:6]), check_after(100, books[:3])
    target(
        "upload checks, after 100 entries against 10", many / few, at_most=2, note=f"{many:.2f} s"
    )
