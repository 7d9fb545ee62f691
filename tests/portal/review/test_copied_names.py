"""A copied passage names the team that wrote it, so its names are masked in the copy too."""

import io
import zipfile

import pytest
from django.urls import reverse

from judging.models import Vote
from leaderboard.access import OPERATOR
from leaderboard.models import Flag
from leaderboard.workflow import publish as publishing
from portal.review.takedown import take_down
from tests.support.factories import book_stating, drain, make_entry, make_team
from tests.support.reviewing import books_with_an_aside, cell_of, cell_url, post_appeal

CREDIT = "Written by Marrowgate 2.1.252 at Oxbridle for the Fennwick team."
NAMES = ["Marrowgate", "2.1.252", "Oxbridle", "Fennwick"]


@pytest.fixture
def source(benchmark):
    texts = [f"{text}\n{CREDIT} Quillon read it.\n" for text in books_with_an_aside()]
    declared = {"system_name": "Marrowgate", "version": "2.1.252"}
    extras = {"organisation": "Oxbridle", "topic": "thermostat"}
    entry = make_entry(benchmark, texts, team=make_team("Fennwick")[0], extras=extras, **declared)
    drain()
    return entry


def copy_of(source, team, more=""):
    texts = [book.text + more for book in source.books]
    return make_entry(source.benchmark, texts, team=team, system_name="Quillon")


def book_page(client, entry):
    page = client.get(reverse("book", args=[entry.benchmark.slug, entry.books[0].label])).text
    assert "thermostat" in page
    return page


def named(text):
    return [name for name in NAMES if name in text]


def test_the_version_and_names_under_other_keys_are_masked(source, reviewer):
    assert "Written by [masked] at [masked] for the [masked] team." in book_page(reviewer, source)


@pytest.mark.parametrize("is_published", [False, True])
def test_a_blind_copy_shows_none_of_the_other_names(source, team, member, maintainer, is_published):
    if is_published:
        publishing.publish(source, OPERATOR)
    copy = copy_of(source, team)
    assert named(book_page(maintainer, copy)) == []  # before its checks
    drain()
    cell = cell_of(copy, "K-6")
    vote = Vote.objects.filter(verdict=cell)
    vote.update(reply=vote[0].reply | {"justification": f"It says: {CREDIT}"})
    assert post_appeal(member, copy, cell, CREDIT, f"See: {CREDIT}").status_code == 302

    screen = maintainer.get(cell_url(cell)).text
    assert "It says: Written by [masked]" in screen
    assert "See: Written by [masked]" in screen
    flags = maintainer.get(reverse("review_submission", args=[copy.pk])).text
    assert "Written by [masked]" in flags
    download = maintainer.get(reverse("download_books", args=[copy.benchmark.slug, copy.pk]))
    packed = zipfile.ZipFile(io.BytesIO(download.content))
    books = b"".join(map(packed.read, packed.namelist())).decode()
    stored = str([flag.passages for flag in copy.flags.all()])
    assert named(screen + flags + books + stored) == []
    assert named(book_page(member, copy)) == NAMES


def test_a_copy_too_small_for_a_flag_is_masked_too(source, team, reviewer):
    texts = [book.text[:420] + CREDIT + book_stating() for book in source.books]
    copy = make_entry(source.benchmark, texts, team=team)
    drain()
    assert not copy.flags.filter(kind=Flag.Kind.DUPLICATE).exists()
    assert named(book_page(reviewer, copy)) == []


def test_revealing_a_copy_does_not_reveal_its_blind_source(source, team, reviewer):
    copy = copy_of(source, team)
    drain()
    publishing.close_review(copy, OPERATOR)
    page = book_page(reviewer, copy)
    assert named(page) == []
    assert "Quillon read it" in page
    publishing.close_review(source, OPERATOR)
    assert named(book_page(reviewer, copy)) == NAMES


def test_the_names_stay_masked_after_the_source_is_taken_down(source, team, reviewer):
    copy = copy_of(source, team)
    drain()
    for book in source.books:
        take_down(source, book, OPERATOR, "Asked for.")
    assert named(book_page(reviewer, copy)) == []


def test_a_flag_that_was_stored_with_a_name_is_shown_without_it(source, maintainer):
    passage = {"line": 1, "note": "", "before": "By ", "match": "[masked]", "after": " 2.1.252."}
    source.flags.update(passages=[passage])
    page = maintainer.get(reverse("review_submission", args=[source.pk])).text
    assert "By <mark>[masked]</mark>" in page
    assert named(page) == []
