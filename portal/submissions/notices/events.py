"""Who hears of which logged event, and in what words.

A notice never holds a score, a claim or a flag's detail, and one to staff never names a team: it
links to a page, and the page decides what its reader may see.
"""

from collections.abc import Callable
from typing import Any

from django.db.models import Q
from django.urls import reverse

from judging.models import AuditEvent, Benchmark, Book, ClaimSet, Job
from leaderboard.access import Viewer, roles_on
from leaderboard.models import Attachment, Entry, Role
from leaderboard.workflow.publish import unfinished_jobs
from leaderboard.workflow.status import status_of
from portal.accounts.models import User
from portal.review.models import Appeal
from portal.submissions.notices.delivery import notify
from portal.submissions.progress import tellable


def on_event(*, event: AuditEvent, subject: Any, **_: Any) -> None:
    if announce := _ANNOUNCERS.get(event.action):
        announce(event, subject)


def _tell_team(entry: Entry, news: str, body: str = "") -> None:
    if entry.team_id is None:
        return
    members = User.objects.filter(memberships__team=entry.team_id, is_active=True)
    notify(
        # Someone may be in the team and yet not admitted to a private benchmark.
        [user for user in members if Viewer(user).sight(entry).private],
        f"{entry.benchmark.name}: {news.format(f'your submission {entry.reference}')}",
        tellable(body, entry.benchmark),
        reverse("submission", args=[entry.pk]),
    )


def _tell_staff(
    benchmark: Benchmark, news: str, body: str = "", *, level: Role.Level = Role.Level.MAINTAINER
) -> None:
    roles = roles_on(benchmark).filter(level__gte=level)
    staff = User.objects.filter(roles__in=roles, is_active=True).distinct()
    notify(staff, f"{benchmark.name}: {news}", body, reverse("dashboard", args=[benchmark.slug]))


def _tell_entrants(benchmark: Benchmark, news: str, body: str, route: str) -> None:
    live = benchmark.entries.filter(state__in=Entry.LIVE)
    members = User.objects.filter(memberships__team__entries__in=live, is_active=True).distinct()
    admitted = [u for u in members if Viewer(u).benchmarks().filter(pk=benchmark.pk).exists()]
    notify(admitted, f"{benchmark.name}: {news}", body, reverse(route, args=[benchmark.slug]))


def _reason(event: AuditEvent) -> str:
    return f"The reason given: {event.reason}" if event.reason else ""


def _received(event: AuditEvent, entry: Entry) -> None:
    if unfinished_jobs(entry).filter(state=Job.State.WAITING).exists():
        _tell_staff(entry.benchmark, f"submission {entry.reference} awaits approval")


def _judged(event: AuditEvent, entry: Entry) -> None:
    benchmark = entry.benchmark
    sealed = "The benchmark is sealed, so you see the score once it is published."
    _tell_team(entry, "{} is judged", sealed if benchmark.is_sealed else "Its scorecard is ready.")
    if not entry.keep_private:
        _ready(event, entry)


def _ready(event: AuditEvent, entry: Entry) -> None:
    if not entry.benchmark.auto_publish and status_of(entry).score:
        _tell_staff(entry.benchmark, f"submission {entry.reference} awaits review and publication")


def _published(event: AuditEvent, entry: Entry) -> None:
    _tell_team(entry, "{} is published", "It is now on the board.")


def _rejected(event: AuditEvent, entry: Entry) -> None:
    _tell_team(entry, "{} was rejected", _reason(event))


def _paused(event: AuditEvent, job: Job) -> None:
    _tell_staff(job.claim_set.benchmark, f"judging by {job.judge.name} is paused", job.pause_reason)


def _finished(event: AuditEvent, job: Job) -> None:
    if event.detail.get("unanswered"):
        news = f"{job.judge.name} would not answer some cells"
        _tell_staff(job.claim_set.benchmark, news, "They have no verdict until you rule on them.")


def _flagged(event: AuditEvent, subject: Any) -> None:
    if event.benchmark:
        _tell_staff(event.benchmark, "an upload check has raised a flag")


def _checks_failed(event: AuditEvent, subject: Any) -> None:
    if event.benchmark:
        _tell_staff(event.benchmark, "the checks of an upload could not be run")


def _corrected(event: AuditEvent, claim_set: ClaimSet) -> None:
    if claim_set.version > 1:
        news = f"version {claim_set.version} of the claims is released"
        _tell_entrants(claim_set.benchmark, news, "Your scores may have changed.", "versions")


def _appealed(event: AuditEvent, appeal: Appeal) -> None:
    news = f"submission {appeal.entry.reference} has an appeal to answer"
    _tell_staff(appeal.entry.benchmark, news, level=Role.Level.REVIEWER)


def _answered(event: AuditEvent, appeal: Appeal) -> None:
    outcome = "The appeal was upheld." if appeal.is_upheld else "The appeal was not upheld."
    _tell_team(appeal.entry, "an appeal on {} is answered", outcome)


def _taken_down(event: AuditEvent, file: Book | Attachment) -> None:
    holding = Q(runs__book=file) if isinstance(file, Book) else Q(attachments=file)
    for entry in Entry.objects.filter(holding):
        _tell_team(entry, "a file of {} was taken down", _reason(event))


_ANNOUNCERS: dict[str, Callable[[AuditEvent, Any], None]] = {
    "entry.received": _received,
    "entry.judged": _judged,
    "entry.publication_requested": _ready,
    "entry.published": _published,
    "entry.rejected": _rejected,
    "job.paused": _paused,
    "job.finished": _finished,
    "flag.raised": _flagged,
    "checks.failed": _checks_failed,
    "claimset.released": _corrected,
    "appeal.filed": _appealed,
    "appeal.answered": _answered,
    "file.taken_down": _taken_down,
}
