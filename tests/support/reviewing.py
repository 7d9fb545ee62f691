"""Steps that the tests of review share."""

from django.urls import reverse

from judging.models import Verdict
from tests.support.factories import FACTS, book_stating

# Stands in each of `books_with_an_aside`, where it misses K-6 for the judge.
ASIDE = "Broken ware is paid back by hand and no screen shows it."


def books_with_an_aside(runs=3):
    """Books that are credited with K-1 to K-4."""
    return [f"{book_stating(*list(FACTS)[:4])}\n{ASIDE}\n" for _ in range(runs)]


def cell_of(entry, code, run=1, judge="offline"):
    return Verdict.objects.get(book=entry.books[run - 1], claim__code=code, judge__name=judge)


def cell_url(verdict, query=""):
    return reverse("review_cell", args=[verdict.pk]) + query


def post_ruling(client, verdict, value, reason="", query="", **fields):
    """As the form would be sent by someone who has seen the cell's rulings so far."""
    data = {"value": value, "reason": reason, "rulings_seen": verdict.rulings.count()}
    return client.post(cell_url(verdict, query), data | fields)


def post_appeal(
    client, entry, verdict, passage=ASIDE, argument="It is there in other words.", **fields
):
    url = f"{reverse('appeal', args=[entry.pk])}?cell={verdict.pk}"
    return client.post(url, {"passage": passage, "argument": argument} | fields)
