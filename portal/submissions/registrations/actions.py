"""Making and redacting a registration. A team's steps stay out of the audit log."""

import math
import secrets
import uuid
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from judging import audit, benchmarks
from judging.core.digests import mint_label
from judging.core.errors import Conflict, NotAllowed, TooMany
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.core.export_format.registrations import TEXTS, digest_of_texts
from leaderboard.ledger import record
from leaderboard.models import Entry, Registration, Team
from leaderboard.workflow.publish import lock_entry
from portal.accounts.models import User
from portal.submissions import quotas
from portal.submissions.create import RETRY_WINDOW, locked_team
from portal.submissions.registrations.forms import measure_of

# For one team on one benchmark. Each registration adds to a ledger that is kept for good.
MOST_OPEN = 10
MOST_A_DAY = 30


def why_closed(benchmark: Benchmark) -> str:
    """Why nobody can register now, or "" if teams can."""
    if benchmark.takes_registrations:
        return quotas.why_closed(benchmark)
    return f"{benchmark.name} does not take registrations."


@transaction.atomic
def register(benchmark: Benchmark, user: User, given: Mapping[str, Any]) -> Registration:
    """`given` is from `RegistrationForm`. Repeating it within an hour returns the same one."""
    team = locked_team(user, given["team"])
    benchmarks.lock(benchmark)
    if cause := why_closed(benchmark):
        raise Conflict(cause)
    now, own = timezone.now(), Registration.objects.filter(benchmark=benchmark, team=team)
    said = {key: given[key] for key in (*TEXTS, "better_than")}
    said["above"] = None if given["above"] is None else float(given["above"])
    if earlier := own.open().filter(**said, created_at__gt=now - RETRY_WINDOW).first():
        return earlier
    _require_room(team, benchmark)
    entry_id, nonce, salt = uuid.uuid4(), secrets.token_hex(16), secrets.token_hex(16)
    registration = Registration.objects.create(
        id=entry_id,
        nonce=nonce,
        labels=[mint_label(nonce, str(entry_id), run + 1) for run in range(benchmark.run_count)],
        benchmark=benchmark,
        team=team,
        salt=salt,
        digest=digest_of_texts(salt, *(said[key] for key in TEXTS)),
        measure=measure_of(benchmark),
        created_at=now,
        deadline=now + timedelta(days=benchmark.registration_days),
        **said,
    )
    record.registration(registration)
    return registration


def _require_room(team: Team, benchmark: Benchmark) -> None:
    own = Registration.objects.filter(benchmark=benchmark, team=team)
    if own.open().count() >= MOST_OPEN:
        raise Conflict(
            f"{team.name} has {MOST_OPEN} open registrations here, which is the limit. "
            "Upload for one of them, or abandon one."
        )
    for earliest in own.order_by("-created_at")[MOST_A_DAY - 1 : MOST_A_DAY]:
        again = earliest.created_at + timedelta(days=1)
        if (seconds := (again - timezone.now()).total_seconds()) > 0:
            raise TooMany(
                f"{team.name} has made {MOST_A_DAY} registrations here in one day, which is the "
                f"limit. Try again on {quotas.moment(again)}.",
                retry_after=math.ceil(seconds),
            )
    # A registration that cannot be filled in time would count against the team.
    quota = quotas.quota_of(team, benchmark)
    if quota.is_full and quota.next_slot_at:
        again = quota.next_slot_at - timedelta(days=benchmark.registration_days)
        if (seconds := (again - timezone.now()).total_seconds()) > 0:
            raise TooMany(
                f"{quota.obstacle} A registration made now would expire before then. "
                f"Register after {quotas.moment(again)}.",
                retry_after=math.ceil(seconds),
            )


@transaction.atomic
def redact(entry: Entry, by: Viewer, reason: str) -> None:
    """Erase the texts. The time and the figures stay, so a failed prediction cannot be hidden."""
    benchmark = entry.benchmark
    by.require_maintainer(benchmark)
    lock_entry(entry)
    # First, so that the answer does not show whether a blind submission was registered.
    if not by.sight(entry).identity:
        raise NotAllowed("To read or redact a registration, first reveal the submitter.")
    reason = audit.public_reason(reason, "Redacting a registration", benchmark)
    if entry.registration is None or entry.registration.erased_at:
        raise Conflict("This submission has no registered text, or it is already erased.")
    Registration.objects.filter(entry=entry).erase_texts()
    record.registration_redacted(entry)
    benchmarks.touch(benchmark)
    action = "entry.registration_redacted"
    audit.record(action, entry, benchmark=benchmark, actor=by.user, reason=reason)
