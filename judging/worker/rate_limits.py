"""Slowing down when the provider turns requests away, and speeding up again, in all workers.

The pace is in the judge's `ProviderHealth` row, so call these with the judge locked. Times given as
plain numbers are multiples of CLAIMBOARD_BACKOFF_SECONDS.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from judging.core import pacing
from judging.llm.results import Cause, Failure
from judging.models import Attempt, ProviderHealth

# Judging pauses once every request has been refused for this long, and at least this many have.
_PAUSE_AFTER = {Cause.RATE_LIMIT: 300, Cause.SHED: 900}
_MANY_IN_A_ROW = 8
# The instructions, the claim and the reply count towards a limit too.
_BYTES_BESIDE_THE_BOOK = 10_000
# A worker that comes late by up to this much may catch up.
_SLACK = 0.2
_MOST_REMEMBERED = 2000


def is_slowed(health: ProviderHealth) -> bool:
    return health.slowed_at is not None and _since(health.slowed_at) < pacing.MEMORY


def must_wait(health: ProviderHealth) -> bool:
    return health.next_send_at is not None and health.next_send_at > timezone.now()


def admit(health: ProviderHealth, book_sizes: Sequence[int]) -> int:
    """How many of these requests may go now. They are counted as sent."""
    if not (book_sizes and health.slowed_at and health.next_send_at):
        return len(book_sizes)
    now, admitted = timezone.now(), 0
    due = max(health.next_send_at, now - backoff(_SLACK))
    while admitted < len(book_sizes) and due <= now:
        size = book_sizes[admitted] + _BYTES_BESIDE_THE_BOOK
        due += backoff(pacing.gap(health.seconds_a_byte, size, _since(health.slowed_at)))
        admitted += 1
    health.next_send_at = due
    health.save(update_fields=["next_send_at"])
    return admitted


def note_refusal(health: ProviderHealth, failure: Failure, attempt: Attempt) -> bool:
    """Set a slower pace, for the caller to save. Returns whether the judge's jobs must pause."""
    if health.slowed_at and attempt.started_at < health.slowed_at:
        return False  # it was sent at the old pace
    sent = _sent_up_to(attempt, is_local=health.is_local)
    if not (refused := pacing.refused_in_a_row(sent)):
        return False
    is_persistent = len(refused) >= _MANY_IN_A_ROW
    # A flex tier sheds some requests however few are sent.
    if failure.cause is Cause.RATE_LIMIT or is_persistent:
        health.seconds_a_byte = pacing.slower(health.seconds_a_byte, sent)
        wait = backoff(pacing.wait(health.seconds_a_byte, sent))
        health.slowed_at = health.next_send_at = timezone.now() + wait
    return is_persistent and refused[-1].age >= _PAUSE_AFTER[failure.cause]


def _sent_up_to(attempt: Attempt, *, is_local: bool) -> list[pacing.Sent]:
    earlier = Attempt.objects.filter(judge=attempt.judge_id, pk__lte=attempt.pk).order_by("-pk")
    rows = earlier.values_list("started_at", "job__is_local", "book__size", "outcome")
    # Filtered here, because the database would search the judge's whole history for more rows.
    return [
        pacing.Sent(age, (size or 0) + _BYTES_BESIDE_THE_BOOK, outcome in _PAUSE_AFTER)
        for started_at, local, size, outcome in rows[:_MOST_REMEMBERED]
        if local == is_local and 0 <= (age := _since(started_at)) < pacing.MEMORY
    ]


def _since(moment: datetime) -> float:
    return (timezone.now() - moment) / backoff(1)


def backoff(multiple: float) -> timedelta:
    return timedelta(seconds=multiple * settings.CLAIMBOARD_BACKOFF_SECONDS)
