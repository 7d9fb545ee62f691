"""The notices about teams and accounts."""

from typing import Any

from django.db.models import Q
from django.urls import reverse

from judging.models import AuditEvent
from leaderboard.models import Team
from portal.submissions.notices.telling import tell_others


def announce(event: AuditEvent, subject: Any) -> None:
    match event.action:
        case "team.renamed":
            news = f"Your team {subject.former_names[-1]} is now called {subject.name}"
            tell_others(event, Q(memberships__team=subject), news, reverse("account"))
        case "team.deleted":
            news = f"Your team {subject.name} was deleted"
            tell_others(event, Q(memberships__team=subject), news, reverse("account"))
        case "account.closed":
            for team in Team.objects.filter(memberships__user=subject):
                news = f"A member of your team {team.name} closed their account"
                tell_others(event, Q(memberships__team=team), news, reverse("team", args=[team.pk]))
