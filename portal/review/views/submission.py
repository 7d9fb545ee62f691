"""The page of one submission, for staff."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.db.models import Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.core.checks.excerpts import masked_again
from judging.core.masking.mask import Mask
from judging.models import Book, Job, Verdict
from leaderboard.access import Viewer
from leaderboard.boards import board_or_404, released_boards, score_of
from leaderboard.display.name_mask import mask_seen_by
from leaderboard.display.responses import page_of
from leaderboard.entries import titled_attachments
from leaderboard.models import Attachment, Board, Entry, Flag
from leaderboard.workflow.publish import obstacle
from leaderboard.workflow.status import status_of
from portal.review import dashboard_items, ruling, takedown
from portal.review.forms import LONGEST_REASON
from portal.review.queue import Filters, queued
from portal.review.views.jobs import describe_jobs
from portal.review.views.staff import reviewed_entry

_CLAIMS_PER_PAGE = 100
_MOST_FLAGS = 20


@dataclass(frozen=True)
class ListedFile:
    """A file under a title that does not identify the submitter."""

    title: str
    # Its own name; "" until the viewer may know it.
    name: str
    file: Book | Attachment
    takedown_reason: str

    @property
    def key(self) -> str:
        return f"{self.file._meta.model_name}-{self.file.pk}"


def files_of(entry: Entry, viewer: Viewer) -> list[ListedFile]:
    titled: list[tuple[str, str, Book | Attachment]] = [
        (f"Run {run.number}", run.file_name, run.book)
        for run in entry.runs.select_related("book").defer("book__text")
        if entry.benchmark.has_books
    ]
    titled += [(title, file.name, file) for title, file in titled_attachments(entry)]
    mask, knows = mask_seen_by(viewer, entry), viewer.sight(entry).identity
    return [
        ListedFile(title, name if knows else "", file, mask.apply(file.takedown_reason))
        for title, name, file in titled
    ]


@login_required
@never_cache
@require_safe
def review_submission(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = reviewed_entry(request, entry_id)
    benchmark, sight, status = entry.benchmark, viewer.sight(entry), status_of(entry)
    maintains = viewer.maintains(benchmark)
    queue = queued(benchmark, viewer, Filters(label=entry.reference))
    jobs = dashboard_items.unfinished_jobs(benchmark).filter(books__run__entry=entry).distinct()
    jobs = jobs.exclude(priority=Job.Priority.SECOND_OPINION)  # only the dashboard has those
    files, mask = files_of(entry, viewer), mask_seen_by(viewer, entry)
    gone = [each for each in files if each.file.taken_down_at and maintains]
    # A team's reason for withdrawing could reveal who the team is.
    hides_reason = entry.state == Entry.State.WITHDRAWN and not sight.private
    context = _cells(request, entry, status.board) | {
        "benchmark": benchmark,
        "tab": "review_submissions",
        "entry": entry,
        "sight": sight,
        "maintains": maintains,
        "is_own": viewer.owns(entry),
        "is_barred": entry.team_id in ruling.barred_teams(viewer, benchmark),
        "status": status,
        "status_reason": "" if hides_reason else mask.apply(status.reason),
        "obstacle": obstacle(entry),
        "jobs": describe_jobs(jobs, benchmark, viewer),
        "queue": queue,
        "open_appeals": entry.appeals.open().count(),
        "flags": _flags(entry, mask) if maintains else [],
        "flag_count": entry.flags.count() if maintains else 0,
        "files": files,
        "traces": [
            (each.title, t) for each in gone if (t := takedown.traces_of(entry, each.file, viewer))
        ],
        "has_takedown": bool(gone),
        "will_publish": dashboard_items.publishes_by_itself(entry),
        "longest_reason": LONGEST_REASON,
        "holds_files": any(listed.file.is_stored for listed in files),
    }
    return render(request, "review/submission.html", context)


def _flags(entry: Entry, mask: Mask) -> list[Flag]:
    """The open flags come first, so clearing some brings the next ones into view."""
    holds = Q(kind__in=Flag.HOLDS_PUBLICATION)
    ordered = entry.flags.alias(is_open=Q(cleared_at=None), holds=holds)
    flags: list[Flag] = list(ordered.order_by("-is_open", "-holds", "pk")[:_MOST_FLAGS])
    for flag in flags:
        flag.passages = [masked_again(passage, mask) for passage in flag.passages]
    return flags


def _cells(request: HttpRequest, entry: Entry, deciding: Board | None) -> dict[str, Any]:
    """The entry's verdicts on the board that `?judge=` names, or else on its deciding board."""
    verdicts = Verdict.objects.filter(book__run__entry=entry)
    judges = set(verdicts.values_list("judge", flat=True).distinct())
    boards = [board for board in released_boards(entry.benchmark) if board.judge_id in judges]
    asked = request.GET.get("judge", "")
    board = board_or_404(boards, asked) if asked else deciding
    if board is None:
        return {}
    books = entry.books
    claims = page_of(request, board.claim_set.claims, _CLAIMS_PER_PAGE)
    judged = verdicts.filter(judge=board.judge_id)
    shown = judged.filter(claim__in=list(claims)).annotate(share=Max("votes__score"))
    found = {(v.claim_id, v.book_id): v for v in shown}
    rows = [(claim, [found.get((claim.pk, book.pk)) for book in books]) for claim in claims]
    return {
        "board": board,
        "score": score_of(entry, board),
        "judges": sorted({each.judge.name for each in boards}),
        "books": books,
        "page": claims,
        "rows": rows if judged.exists() else [],
    }
