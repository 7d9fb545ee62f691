"""The notices about appeals, flags, reasons and ratings."""

from typing import Any

from django.db.models import Q
from django.urls import reverse

from judging.models import AuditEvent
from leaderboard.models import Role
from portal.submissions.notices.telling import tell_others, tell_staff, tell_team


def announce(event: AuditEvent, subject: Any) -> None:
    match event.action:
        case "flag.raised" if event.benchmark:
            tell_staff(event.benchmark, "an upload check has raised a flag")
        case "checks.failed" if event.benchmark:
            tell_staff(event.benchmark, "the checks of an upload could not be run")
        case "appeal.filed":
            news = f"submission {subject.entry.reference} has an appeal to answer"
            tell_staff(subject.entry.benchmark, news, level=Role.Level.REVIEWER)
        case "appeal.answered":
            outcome = "accepted" if subject.is_upheld else "not accepted"
            tell_team(subject.entry, "an appeal on {} is answered", f"The appeal was {outcome}.")
        case "appeal.answered_again":
            noun = "statement" if subject.statement_id else "cell"
            tell_team(subject.entry, f"a {noun} that you appealed in {{}} has a new ruling")
        case "appeal.corrected" | "appeal.withdrawn":
            news = f"an appeal on submission {subject.entry.reference} was {event.action[7:]}"
            tell_staff(subject.entry.benchmark, news, level=Role.Level.REVIEWER)
        case "entry.review_reopened":
            news = f"the review of submission {subject.reference} is open again"
            tell_staff(subject.benchmark, news, level=Role.Level.REVIEWER)
        case "flag.reopened":
            tell_staff(subject.benchmark, f"a flag on submission {subject.reference} is open again")
        case "reason.redacted":
            if event.detail["shown_to_team"]:
                tell_team(subject, "a reason given on {} was redacted", "The decision stands.")
            news = f"{subject.benchmark.name}: your reason on {subject.reference} was redacted"
            path = reverse("review_reasons", args=[subject.pk])
            tell_others(event, Q(pk=event.detail["author"]), news, path)
        case "labels.withdrawn" | "labels.restored":
            news = f"{subject.benchmark.name}: some of your ratings were {event.action[7:]}"
            path = reverse("labelling", args=[subject.benchmark.slug])
            tell_others(event, Q(pk__in=subject.labels.values("user")), news, path)
