"""Who gets a notice for each logged event, and what the notice says.

A notice never contains a score, a claim or a flag's detail, and a notice to staff never names a
team. It links to a page, and the page decides what its reader may see.
"""

from typing import Any

from django.db.models import Q
from django.urls import reverse

from judging.models import AuditEvent, Benchmark, Book, Job
from leaderboard.access import Viewer, roles_on
from leaderboard.models import Entry, Role
from leaderboard.workflow.publish import unfinished_jobs
from leaderboard.workflow.records_due import awaiting_record
from leaderboard.workflow.status import status_of
from portal.accounts.models import User
from portal.submissions.notices.delivery import notify
from portal.submissions.progress import tellable


def on_event(*, event: AuditEvent, subject: Any, **_: Any) -> None:
    """An action's first word says what `subject` is: an entry, a job, an appeal and so on."""
    reason = f"The reason given: {event.reason}" if event.reason else ""
    match event.action:
        case "entry.received":
            _ask_for_judging(subject)
        case "record.replaced" | "record.detached":
            done = event.action.removeprefix("record.")
            _tell_team(subject, f"a judge record of {{}} was {done}", reason)
        case "entry.left_behind":
            body = "A book was taken down, so it cannot be judged again. Earlier scores are kept."
            _tell_team(subject, "{} is not on the new judge's board", body)
            news = f"submission {subject.reference} is not on the board of {event.detail['judge']}"
            _tell_staff(subject.benchmark, news, body)
        case "board.first_changed":
            news = f"visitors now see the board of {subject} first"
            body = f"Before, it was {event.detail['previous']}. Choose under Judges and boards."
            _tell_staff(subject.claim_set.benchmark, news, body)
        case "job.finished" if subject.takeovers.exists():
            news = f"{subject.judge.name} has judged its sample"
            _tell_staff(subject.claim_set.benchmark, news, "Decide under Judges and boards.")
        case "entry.judged":
            _judged(subject)
        case "entry.publication_requested":
            _ask_for_review(subject)
        case "entry.published":
            _tell_team(subject, "{} is published", "It is now on the board.")
        case "entry.rejected":
            _tell_team(subject, "{} was rejected", reason)
        case "entry.withdrawn":
            _tell_teammates(subject, event, "{} was withdrawn", "withdrew it")
            if subject.published_at:
                _tell_staff(subject.benchmark, f"published entry {subject.reference} was withdrawn")
        case "entry.reinstated":
            _tell_team(subject, "{} was reinstated by a maintainer", reason)
            _ask_for_judging(subject)
        case "entry.withdrawal_undone":
            _tell_teammates(subject, event, "{} was reinstated", "undid the withdrawal")
            _tell_staff(subject.benchmark, f"submission {subject.reference} was reinstated")
            _ask_for_judging(subject)
        case "entry.corrected":
            _tell_teammates(subject, event, "the metadata of {} was corrected", "corrected it")
            if subject.unsealed_at:  # a maintainer may have checked the earlier values
                news = f"the metadata of submission {subject.reference} was corrected"
                _tell_staff(subject.benchmark, news, "Check it again before you publish it.")
        case "entry.corrected_by_maintainer":
            _tell_team(subject, "a maintainer corrected the metadata of {}", reason)
        case "entry.kept_private":
            _tell_teammates(subject, event, "{} is now kept private", "chose this")
        case "entry.deleted":
            _tell_teammates(subject, event, "{} was deleted", "deleted it")
        case "job.paused":
            news = f"judging by {subject.judge.name} is paused"
            _tell_staff(subject.claim_set.benchmark, news, subject.pause_reason)
        case "job.finished" if event.detail.get("unanswered"):
            news = f"{subject.judge.name} did not answer some cells"
            body = "These cells have no verdict until you rule on them."
            _tell_staff(subject.claim_set.benchmark, news, body)
        case "flag.raised" if event.benchmark:
            _tell_staff(event.benchmark, "an upload check has raised a flag")
        case "checks.failed" if event.benchmark:
            _tell_staff(event.benchmark, "the checks of an upload could not be run")
        case "claimset.released" if subject.version > 1:
            news = f"version {subject.version} of the claims is released"
            _tell_entrants(subject.benchmark, news, "Your scores may have changed.", "versions")
        case "benchmark.configured" if event.detail.get("is_archived") == "True":
            _tell_entrants(subject, "it is now archived", "Published entries stay.", "board")
        case "benchmark.configured" if event.detail.keys() & {"name", "slug"}:
            _tell_entrants(subject, "this is its new name", "Old links keep working.", "board")
        case "benchmark.deleted":
            involved = Q(roles__benchmark=subject) | Q(
                memberships__team__entries__benchmark=subject
            )
            _tell_others(event, involved, f"{subject.name} was deleted", reverse("home"))
        case "team.renamed":
            news = f"Your team {subject.former_names[-1]} is now called {subject.name}"
            _tell_others(event, Q(memberships__team=subject), news, reverse("account"))
        case "team.deleted":
            news = f"Your team {subject.name} was deleted"
            _tell_others(event, Q(memberships__team=subject), news, reverse("account"))
        case "appeal.filed":
            news = f"submission {subject.entry.reference} has an appeal to answer"
            _tell_staff(subject.entry.benchmark, news, level=Role.Level.REVIEWER)
        case "appeal.answered":
            outcome = "accepted" if subject.is_upheld else "not accepted"
            _tell_team(subject.entry, "an appeal on {} is answered", f"The appeal was {outcome}.")
        case "appeal.answered_again":
            _tell_team(subject.entry, "a cell that you appealed in {} has a new ruling")
        case "appeal.corrected" | "appeal.withdrawn":
            news = f"an appeal on submission {subject.entry.reference} was {event.action[7:]}"
            _tell_staff(subject.entry.benchmark, news, level=Role.Level.REVIEWER)
        case "entry.review_reopened":
            news = f"the review of submission {subject.reference} is open again"
            _tell_staff(subject.benchmark, news, level=Role.Level.REVIEWER)
        case "flag.reopened":
            _tell_staff(
                subject.benchmark, f"a flag on submission {subject.reference} is open again"
            )
        case "reason.redacted":
            if event.detail["shown_to_team"]:
                _tell_team(subject, "a reason given on {} was redacted", "The decision stands.")
            news = f"{subject.benchmark.name}: your reason on {subject.reference} was redacted"
            path = reverse("review_reasons", args=[subject.pk])
            _tell_others(event, Q(pk=event.detail["author"]), news, path)
        case "labels.withdrawn" | "labels.restored":
            news = f"{subject.benchmark.name}: some of your ratings were {event.action[7:]}"
            path = reverse("labelling", args=[subject.benchmark.slug])
            _tell_others(event, Q(pk__in=subject.labels.values("user")), news, path)
        case "file.taken_down":
            owning = Q(runs__book=subject) if isinstance(subject, Book) else Q(attachments=subject)
            for entry in Entry.objects.filter(owning):
                _tell_team(entry, "a file of {} was taken down", reason)


def _tell_teammates(entry: Entry, event: AuditEvent, news: str, deed: str) -> None:
    """Tell the rest of the team what one member did. Each sees the reason on the page."""
    who = event.actor.get_username() if event.actor else "A member"
    _tell_team(entry, news, f"{who} {deed}.", but=event.actor_id)


def _tell_team(entry: Entry, news: str, body: str = "", *, but: int | None = None) -> None:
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


def _tell_others(event: AuditEvent, who: Q, title: str, path: str) -> None:
    people = User.objects.filter(who, is_active=True).exclude(pk=event.actor_id or 0)
    notify(people.distinct(), title, "", path)


def _judged(entry: Entry) -> None:
    benchmark = entry.benchmark
    sealed = "The benchmark is sealed, so you see the score once it is published."
    _tell_team(entry, "{} is judged", sealed if benchmark.is_sealed else "Its scorecard is ready.")
    if not entry.keep_private:
        _ask_for_review(entry)


def _ask_for_judging(entry: Entry) -> None:
    if unfinished_jobs(entry).filter(state=Job.State.WAITING).exists():
        _tell_staff(entry.benchmark, f"submission {entry.reference} needs approval")
    elif awaiting_record(entry.benchmark).filter(pk=entry.pk).exists():
        _tell_staff(entry.benchmark, f"submission {entry.reference} waits for a record")


def _ask_for_review(entry: Entry) -> None:
    if not entry.benchmark.auto_publish and status_of(entry).score:
        _tell_staff(entry.benchmark, f"submission {entry.reference} is ready for review")
