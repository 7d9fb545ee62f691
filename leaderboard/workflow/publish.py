"""Approving, revealing, publishing, rejecting and withdrawing, under the benchmark's lock."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from judging import audit, benchmarks, jobs
from judging.core.errors import Conflict, InputError, NotAllowed
from judging.core.formats.text import storable
from judging.models import Benchmark, Job
from leaderboard.access import OPERATOR, Viewer
from leaderboard.boards import counting_boards, deciding_board
from leaderboard.entries import jobs_of
from leaderboard.ledger import record
from leaderboard.models import Entry, Flag, Membership, Score
from leaderboard.precision import checking
from leaderboard.scores import standings
from leaderboard.workflow import second_opinion_jobs
from leaderboard.workflow.first_board import note_first_board
from leaderboard.workflow.judge_draft import keep_up
from leaderboard.workflow.status import status_of
from leaderboard.workflow.successor import switch_if_ready


def unfinished_jobs(entry: Entry) -> QuerySet[Job]:
    """Without the jobs of commands such as `calibrate`, which cover many entries' books."""
    return jobs_of(entry).filter(state__in=Job.UNFINISHED)


def obstacle(entry: Entry) -> str:
    """A message for staff that says why the entry cannot be published yet; "" if it can."""
    if entry.state != Entry.State.RECEIVED:
        return f"This submission is already {entry.state}."
    if entry.keep_private:
        return "The team keeps this submission private and has not asked for publication."
    if entry.checked_at is None:
        return "The upload checks have not finished."
    holding = entry.flags.filter(kind__in=Flag.HOLDS_PUBLICATION, cleared_at=None)
    kinds = sorted(set(holding.values_list("kind", flat=True)))
    if kinds and entry.benchmark.flags_hold:
        return f"An open flag blocks publication: {', '.join(kinds)}."
    if status_of(entry).score is None:
        return "Not every cell has a verdict yet, so there is no score to publish."
    return ""


@transaction.atomic
def approve(entry: Entry, by: Viewer) -> None:
    """Let the entry's paid judging start."""
    by.require_maintainer(entry.benchmark)
    lock_entry(entry)
    waiting = unfinished_jobs(entry).filter(state=Job.State.WAITING)
    if not waiting:
        raise Conflict("This submission is not waiting for approval.")
    for job in waiting:
        jobs.approve(job, actor=by.user)


@transaction.atomic
def unseal(entry: Entry, by: Viewer, reason: str) -> None:
    """Reveal the submitter to staff before review is closed."""
    by.require_maintainer(entry.benchmark)
    if not reason.strip():
        raise InputError("Give a reason for revealing the submitter early.", place="reason")
    lock_entry(entry)
    if entry.unsealed_at:
        raise Conflict("The submitter has already been revealed.")
    entry.unsealed_at, entry.team_emails = timezone.now(), []
    entry.save(update_fields=["unsealed_at", "team_emails"])
    _record("entry.unsealed", entry, by, reason)


@transaction.atomic
def close_review(entry: Entry, by: Viewer) -> None:
    """End blind review, which reveals the submitter."""
    by.require_maintainer(entry.benchmark)
    lock_entry(entry)
    if entry.review_closed_at:
        raise Conflict("The review of this submission is already closed.")
    if entry.state not in Entry.LIVE:
        raise Conflict(f"This submission is {entry.state}. You can still reveal the submitter.")
    if status_of(entry).score is None:
        raise Conflict("Not every cell has a verdict yet. Wait, or reveal the submitter early.")
    _close_review(entry)
    entry.save()
    _record("entry.review_closed", entry, by)


@transaction.atomic
def publish(entry: Entry, by: Viewer) -> None:
    by.require_maintainer(entry.benchmark)
    lock_entry(entry)
    if entry.is_published:
        return
    if cause := obstacle(entry):
        raise Conflict(cause)
    _close_review(entry)
    entry.published_at = timezone.now()
    entry.judged_submissions = entry.count_judged_submissions()
    entry.other_registrations = entry.count_other_registrations()
    if entry.is_self_reported:
        _note_run_count(entry)
    change_state(entry, Entry.State.PUBLISHED, by)
    note_first_board(entry.benchmark)
    keep_up(entry)


@transaction.atomic
def advance(benchmark: Benchmark) -> None:
    """Take the next steps that are ready: switch the judge, announce scores, auto-publish.

    It works from the stored state, so call it after any change of scores, checks or settings.
    """
    benchmarks.lock(benchmark)
    benchmark.refresh_from_db(fields=["auto_publish", "flags_hold", "visibility"])
    switch_if_ready(benchmark)
    note_first_board(benchmark)
    counting = counting_boards(benchmark)
    scores = Score.objects.filter(entry=OuterRef("pk"), board__in=counting)
    scored = benchmark.entries.filter(Exists(scores), state=Entry.State.RECEIVED)
    for entry in scored.exclude(judged_board__in=counting):
        if board := deciding_board(entry):
            scored.filter(pk=entry.pk).update(judged_board=board)
            audit.record("entry.judged", entry, benchmark=benchmark, judge=board.judge.name)
    if benchmark.auto_publish:
        for entry in scored.filter(keep_private=False).order_by("created_at"):
            publish_if_automatic(entry)
    second_opinion_jobs.keep_up(benchmark)


@transaction.atomic
def publish_if_automatic(entry: Entry) -> None:
    if entry.benchmark.auto_publish:
        lock_entry(entry)
        if not obstacle(entry):
            publish(entry, OPERATOR)


@transaction.atomic
def request_publication(entry: Entry, by: Viewer) -> None:
    """Turn off "keep private" at the team's request."""
    by.require_owner(entry)
    lock_entry(entry)
    if not entry.keep_private:
        raise Conflict("This submission is not being kept private.")
    if entry.state != Entry.State.RECEIVED:
        raise Conflict(f"This submission is {entry.state}, so it cannot be published.")
    entry.keep_private = False
    entry.save(update_fields=["keep_private"])
    _record("entry.publication_requested", entry, by)
    advance(entry.benchmark)
    lock_entry(entry)  # reload the entry, which may be published now


@transaction.atomic
def keep_private(entry: Entry, by: Viewer) -> None:
    """Turn on "keep private" at the team's request."""
    by.require_owner(entry)
    lock_entry(entry)
    if entry.published_at:
        raise Conflict("This entry has already been published. An owner can withdraw it.")
    if not entry.keep_private:
        entry.keep_private = True
        entry.save(update_fields=["keep_private"])
        _record("entry.kept_private", entry, by)


@transaction.atomic
def reject(entry: Entry, by: Viewer, reason: str = "") -> None:
    by.require_maintainer(entry.benchmark)
    retire(entry, Entry.State.REJECTED, by, reason)


@transaction.atomic
def withdraw(entry: Entry, by: Viewer, reason: str = "") -> None:
    by.require_owner(entry)
    lock_entry(entry)
    if entry.is_published and not is_team_owner(by, entry):
        raise NotAllowed("Only an owner of the team may withdraw a published entry.")
    retire(entry, Entry.State.WITHDRAWN, by, reason)


def is_team_owner(viewer: Viewer, entry: Entry) -> bool:
    owners = Membership.objects.filter(team=entry.team_id, is_owner=True)
    return viewer.user is not None and owners.filter(user=viewer.user.pk).exists()


def retire(entry: Entry, state: Entry.State, by: Viewer, reason: str) -> None:
    lock_entry(entry)
    if entry.state == state:
        return
    if entry.state not in Entry.LIVE:
        raise Conflict(f"This submission is already {entry.state}.")
    for job in unfinished_jobs(entry):
        jobs.cancel(job)
    checking.stop(entry)
    change_state(entry, state, by, reason)
    advance(entry.benchmark)


def lock_entry(entry: Entry) -> None:
    """Take the benchmark's lock, and reload the entry."""
    benchmark = entry.benchmark
    benchmarks.lock(benchmark)
    entry.refresh_from_db()
    entry.benchmark = benchmark


def _note_run_count(entry: Entry) -> None:
    """The `run_count` of a task board is the most runs that one of its entries has."""
    runs = entry.runs.count()
    Benchmark.objects.filter(pk=entry.benchmark_id, run_count__lt=runs).update(run_count=runs)


def _close_review(entry: Entry) -> None:
    entry.review_closed_at = entry.review_closed_at or timezone.now()
    entry.unsealed_at = entry.unsealed_at or entry.review_closed_at
    entry.team_emails = []


def change_state(
    entry: Entry, state: Entry.State, by: Viewer, reason: str = "", *, action: str = ""
) -> None:
    """Call under the lock. It is logged as `action`, by default under the new state's name."""
    reason = storable(reason.strip())
    entry.state, entry.state_reason = state, "" if state in Entry.LIVE else reason
    entry.withdrawn_by_id = by.user.pk if by.user and state == Entry.State.WITHDRAWN else None
    entry.save()
    record.state(entry)
    for score in entry.scores.all():
        standings.set_listed(score, entry.is_published)
    benchmarks.touch(entry.benchmark)
    _record(action or f"entry.{state}", entry, by, reason)


def _record(action: str, entry: Entry, by: Viewer, reason: str = "") -> None:
    audit.record(action, entry, benchmark=entry.benchmark, actor=by.user, reason=reason)
