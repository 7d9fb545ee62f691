"""The notices about what happens to a submission."""

from typing import Any

from django.db.models import Q

from judging.models import AuditEvent, Book, Job
from leaderboard.models import Entry
from leaderboard.workflow.publish import unfinished_jobs
from leaderboard.workflow.records_due import awaiting_record
from leaderboard.workflow.status import status_of
from portal.submissions.notices.telling import reason_of, tell_staff, tell_team, tell_teammates


def announce(event: AuditEvent, subject: Any) -> None:
    match event.action:
        case "entry.received":
            _ask_for_judging(subject)
        case "record.replaced" if not subject.benchmark.has_books:
            tell_team(subject, "the results of {} were graded again", reason_of(event))
        case "record.replaced" | "record.detached":
            done = event.action.removeprefix("record.")
            tell_team(subject, f"a judge record of {{}} was {done}", reason_of(event))
        case "entry.left_behind":
            body = "A book was taken down, so it cannot be judged again. Earlier scores are kept."
            tell_team(subject, "{} is not on the new judge's board", body)
            news = f"submission {subject.reference} is not on the board of {event.detail['judge']}"
            tell_staff(subject.benchmark, news, body)
        case "entry.judged":
            _judged(subject)
        case "entry.publication_requested":
            _ask_for_review(subject)
        case "entry.published":
            tell_team(subject, "{} is published", "It is now on the board.")
        case "entry.rejected":
            tell_team(subject, "{} was rejected", reason_of(event))
        case "entry.withdrawn":
            tell_teammates(subject, event, "{} was withdrawn", "withdrew it")
            if subject.published_at:
                tell_staff(subject.benchmark, f"published entry {subject.reference} was withdrawn")
        case "entry.reinstated":
            tell_team(subject, "{} was reinstated by a maintainer", reason_of(event))
            _ask_for_judging(subject)
        case "entry.withdrawal_undone":
            tell_teammates(subject, event, "{} was reinstated", "undid the withdrawal")
            tell_staff(subject.benchmark, f"submission {subject.reference} was reinstated")
            _ask_for_judging(subject)
        case "entry.corrected":
            tell_teammates(subject, event, "the metadata of {} was corrected", "corrected it")
            if subject.unsealed_at:  # a maintainer may have checked the earlier values
                news = f"the metadata of submission {subject.reference} was corrected"
                tell_staff(subject.benchmark, news, "Check it again before you publish it.")
        case "entry.corrected_by_maintainer":
            tell_team(subject, "a maintainer corrected the metadata of {}", reason_of(event))
        case "entry.registration_redacted":
            tell_team(subject, "a maintainer redacted the registration of {}", reason_of(event))
        case "entry.kept_private":
            tell_teammates(subject, event, "{} is now kept private", "chose this")
        case "entry.deleted":
            tell_teammates(subject, event, "{} was deleted", "deleted it")
        case "file.taken_down":
            owning = Q(runs__book=subject) if isinstance(subject, Book) else Q(attachments=subject)
            for entry in Entry.objects.filter(owning):
                tell_team(entry, "a file of {} was taken down", reason_of(event))


def _judged(entry: Entry) -> None:
    benchmark = entry.benchmark
    sealed = "The benchmark is sealed, so you see the score once it is published."
    title = "{} is judged" if benchmark.has_books else "{} is scored"
    tell_team(entry, title, sealed if benchmark.is_sealed else "Its scorecard is ready.")
    if not entry.keep_private:
        _ask_for_review(entry)


def _ask_for_judging(entry: Entry) -> None:
    if unfinished_jobs(entry).filter(state=Job.State.WAITING).exists():
        tell_staff(entry.benchmark, f"submission {entry.reference} needs approval")
    elif awaiting_record(entry.benchmark).filter(pk=entry.pk).exists():
        tell_staff(entry.benchmark, f"submission {entry.reference} waits for a record")


def _ask_for_review(entry: Entry) -> None:
    if not entry.benchmark.auto_publish and status_of(entry).score:
        tell_staff(entry.benchmark, f"submission {entry.reference} is ready for review")
