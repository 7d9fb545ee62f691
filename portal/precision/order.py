"""Which statement a reviewer checks next.

Every book's first statement comes before any book's second. So wherever the work stops, each
book's checked statements are the start of its random draw, and no entry is left behind.
"""

from django.core.cache import cache
from django.db.models import Q, QuerySet

from judging.models.statements import PrecisionSetup, Statement, StatementLabel
from leaderboard.access import Viewer
from leaderboard.labelling import readable_books
from portal.review.ruling import barred_teams

# Only a hint that keeps reviewers apart. If two do check one statement, both labels are kept.
_HELD_SECONDS = 600
_MOST_REVIEWERS = 200


def drawn(setup: PrecisionSetup) -> QuerySet[Statement]:
    """The statements of the books that can be read, in the order of checking."""
    found = setup.statements.filter(book__in=readable_books(setup.benchmark))
    return found.order_by("position", "book__label")


def open_to(viewer: Viewer, setup: PrecisionSetup) -> QuerySet[Statement]:
    """As with rulings, nobody checks their own team's books while someone else can."""
    return drawn(setup).exclude(book__run__entry__team__in=barred_teams(viewer, setup.benchmark))


def unchecked(viewer: Viewer, setup: PrecisionSetup) -> QuerySet[Statement]:
    """Those that no person has checked. A model's label does not count."""
    found = open_to(viewer, setup).filter(Q(labelled_value="") | Q(is_model_labelled=True))
    if not setup.judge_id:
        return found.filter(ruled_value="")
    # Whoever ruled has seen the judge's answer. Others still get it: it may be the judge's mistake.
    seen = StatementLabel.objects.filter(is_ruling=True, user=viewer.user and viewer.user.pk)
    return found.exclude(pk__in=seen.values("statement"))


def take_next(viewer: Viewer, setup: PrecisionSetup, after: Statement | None) -> int | None:
    """The first one that nobody else has open. Skipped ones come again at the next start."""
    assert viewer.user is not None
    waiting = unchecked(viewer, setup)
    if after:
        if cache.get(_key(after.pk)) == viewer.user.pk:
            cache.delete(_key(after.pk))
        same_place = Q(position=after.position, book__label__gt=after.book.label)
        waiting = waiting.filter(Q(position__gt=after.position) | same_place)
    for pk in waiting.values_list("pk", flat=True)[:_MOST_REVIEWERS]:
        if cache.get_or_set(_key(pk), viewer.user.pk, _HELD_SECONDS) == viewer.user.pk:
            return pk
    return None


def _key(statement_id: int) -> str:
    return f"statement-open:{statement_id}"
