"""The notices about a benchmark, its boards and its judging."""

from typing import Any

from django.db.models import Q
from django.urls import reverse

from judging.models import AuditEvent
from portal.submissions.notices.telling import tell_entrants, tell_others, tell_staff


def announce(event: AuditEvent, subject: Any) -> None:
    match event.action:
        case "benchmark.configured" if event.detail.get("is_archived") == "True":
            tell_entrants(subject, "it is now archived", "Published entries stay.", "board")
        case "benchmark.configured" if "is_archived" in event.detail:
            tell_entrants(subject, "it is no longer archived", "", "board")
        case "benchmark.configured" if event.detail.keys() & {"name", "slug"}:
            news = "this is its new name" if "name" in event.detail else "it has a new URL"
            tell_entrants(subject, news, "Old links keep working.", "board")
        case "benchmark.deleted":
            entered = Q(memberships__team__entries__benchmark=subject)
            involved = entered | Q(roles__benchmark=subject)
            tell_others(event, involved, f"{subject.name} was deleted", reverse("home"))
        case "claimset.released" if subject.version > 1:
            news = f"version {subject.version} of the claims is released"
            tell_entrants(subject.benchmark, news, "Your scores may have changed.", "versions")
        case "board.first_changed":
            news = f"visitors now see the board of {subject} first"
            body = f"Before, it was {event.detail['previous']}. Choose under Judges and boards."
            tell_staff(subject.claim_set.benchmark, news, body)
        case "job.finished" if subject.takeovers.exists():
            news = f"{subject.judge.name} has judged its sample"
            tell_staff(subject.claim_set.benchmark, news, "Decide under Judges and boards.")
        case "job.paused" if subject.is_optional:
            work = "check of statements by" if subject.checks_statements else "second opinion of"
            news = f"the {work} {subject.judge.name} is paused"
            body = f"{subject.pause_reason} No submission waits for it."
            tell_staff(subject.claim_set.benchmark, news, body)
        case "job.finished" if subject.is_optional:
            pass  # what it left unanswered blocks nothing, so nobody needs to rule on it
        case "job.paused":
            news = f"judging by {subject.judge.name} is paused"
            tell_staff(subject.claim_set.benchmark, news, subject.pause_reason)
        case "job.finished" if event.detail.get("unanswered"):
            news = f"{subject.judge.name} did not answer some cells"
            body = "These cells have no verdict until you rule on them."
            tell_staff(subject.claim_set.benchmark, news, body)
        case "judge.switch_cancelled":
            news = f"the change of judge to {subject.judge.name} was cancelled"
            tell_staff(subject.claim_set.benchmark, news, "The present judge stays.")
        case "judge.removed":
            news, body = f"the judge {subject.name} was removed", "See Judges and boards."
            for benchmark in subject.allowed_for.all():
                tell_staff(benchmark, news, body)
