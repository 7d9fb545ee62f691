"""Which statement a reviewer checks next.

Books take turns, each in the order of its draw. So wherever the work stops, what is checked is a
random sample of each book. To measure a judge, all books take turns. With no judge, only those of
one entry do, because an entry has no figure until nearly all its statements are checked.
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
    return found.order_by(*_order(setup))


def open_to(viewer: Viewer, setup: PrecisionSetup) -> QuerySet[Statement]:
    """As with rulings, nobody checks their own team's books while someone else can."""
    return drawn(setup).exclude(book__run__entry__team__in=barred_teams(viewer, setup.benchmark))


def unchecked(viewer: Viewer, setup: PrecisionSetup) -> QuerySet[Statement]:
    """With no judge, those with no verdict. To measure one, those that no person has checked."""
    assert viewer.user is not None
    found = open_to(viewer, setup)
    if not setup.judge_id:
        return found.filter(labelled_value="", ruled_value="")
    found = found.filter(Q(labelled_value="") | Q(is_model_labelled=True))
    # Whoever ruled has seen the judge's answer. Others still get it: it may be the judge's mistake.
    seen = StatementLabel.objects.filter(is_ruling=True, user=viewer.user.pk)
    return found.exclude(pk__in=seen.values("statement"))


def take_next(viewer: Viewer, setup: PrecisionSetup, after: Statement | None) -> int | None:
    """The first one that nobody else has open. Skipped ones come again at the next start."""
    assert viewer.user is not None
    waiting = unchecked(viewer, setup)
    if after:
        if cache.get(_key(after.pk)) == viewer.user.pk:
            cache.delete(_key(after.pk))
        waiting = waiting.filter(_later_than(after))
    for pk in waiting.values_list("pk", flat=True)[:_MOST_REVIEWERS]:
        if cache.get_or_set(_key(pk), viewer.user.pk, _HELD_SECONDS) == viewer.user.pk:
            return pk
    return None


def _order(setup: PrecisionSetup) -> list[str]:
    """Entries' ids and books' labels are random, so it does not show who submitted, or when."""
    return [*([] if setup.judge_id else ["book__run__entry_id"]), "position", "book__label"]


def _later_than(statement: Statement) -> Q:
    place = Statement.objects.values(*_order(statement.setup)).get(pk=statement.pk)
    later, same = Q(), Q()
    for name in _order(statement.setup):
        later |= same & Q(**{f"{name}__gt": place[name]})
        same &= Q(**{name: place[name]})
    return later


def _key(statement_id: int) -> str:
    return f"statement-open:{statement_id}"
