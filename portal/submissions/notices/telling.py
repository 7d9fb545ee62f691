"""Sending one notice to a team, to staff, or to all who entered a benchmark."""

from django.db.models import Q
from django.urls import reverse

from judging.models import AuditEvent, Benchmark
from leaderboard.access import Viewer, roles_on
from leaderboard.models import Entry, Role
from portal.accounts.models import User
from portal.submissions.notices.delivery import notify
from portal.submissions.progress import tellable


def reason_of(event: AuditEvent) -> str:
    return f"The reason given: {event.reason}" if event.reason else ""


def tell_teammates(entry: Entry, event: AuditEvent, news: str, deed: str) -> None:
    """Tell the rest of the team what one member did. Each sees the reason on the page."""
    who = str(event.actor) if event.actor else "A member"
    tell_team(entry, news, f"{who} {deed}.", but=event.actor_id)


def tell_team(entry: Entry, news: str, body: str = "", *, but: int | None = None) -> None:
    if entry.team_id is None:
        return
    members = User.objects.filter(memberships__team=entry.team_id, is_active=True)
    notify(
        # A team member may have no access to a private benchmark.
        [user for user in members if user.pk != but and Viewer(user).sight(entry).private],
        f"{entry.benchmark.name}: {news.format(f'your submission {entry.reference}')}",
        tellable(body, entry.benchmark),
        reverse("submission", args=[entry.pk]),
    )


def tell_staff(
    benchmark: Benchmark, news: str, body: str = "", *, level: Role.Level = Role.Level.MAINTAINER
) -> None:
    roles = roles_on(benchmark).filter(level__gte=level)
    staff = User.objects.filter(roles__in=roles, is_active=True).distinct()
    notify(staff, f"{benchmark.name}: {news}", body, reverse("dashboard", args=[benchmark.slug]))


def tell_entrants(benchmark: Benchmark, news: str, body: str, route: str) -> None:
    live = benchmark.entries.filter(state__in=Entry.LIVE)
    members = User.objects.filter(memberships__team__entries__in=live, is_active=True).distinct()
    admitted = [u for u in members if Viewer(u).benchmarks().filter(pk=benchmark.pk).exists()]
    notify(admitted, f"{benchmark.name}: {news}", body, reverse(route, args=[benchmark.slug]))


def tell_others(event: AuditEvent, who: Q, title: str, path: str) -> None:
    people = User.objects.filter(who, is_active=True).exclude(pk=event.actor_id or 0)
    notify(people.distinct(), title, "", path)
