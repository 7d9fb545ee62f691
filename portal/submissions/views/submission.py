"""A team's own pages: its submissions, and each one's progress, scorecard and receipt."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from judging.core.errors import Refusal
from leaderboard.access import Viewer
from leaderboard.boards import listed_scores
from leaderboard.display.responses import page_of, saved_as
from leaderboard.models import Entry, Score
from leaderboard.views.board import PAGE_SIZE as BOARD_PAGE_SIZE
from leaderboard.workflow import publish as publishing
from leaderboard.workflow import reinstate
from portal.accounts.models import signed_in
from portal.submissions import delete as deleting
from portal.submissions import quotas, scorecard_files, undo
from portal.submissions.experiments.actions import hidden_from_their_team
from portal.submissions.experiments.history import History
from portal.submissions.experiments.limits import why_none
from portal.submissions.list_rows import rows_of
from portal.submissions.notices import delivery
from portal.submissions.progress import MAX_REASON, track
from portal.submissions.scorecard import claims_shown, scorecard_of

_CELLS_A_PAGE = 5_000

_PAGE_SIZE = 25


def _own(request: HttpRequest, entry_id: UUID) -> tuple[Viewer, Entry]:
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    viewer.require_owner(entry)
    return viewer, entry


@login_required
@require_safe
@never_cache
def submissions(request: HttpRequest) -> HttpResponse:
    viewer = Viewer(request.user)
    history = History(viewer, request.GET)
    page = page_of(request, history.entries, _PAGE_SIZE)
    benchmarks = list(viewer.benchmarks())
    registered = set(viewer.registrations().values_list("benchmark", flat=True))
    context = {
        "page": page,
        "history": history,
        "rows": rows_of(history, list(page)),
        "has_tasks": any(entry.is_self_reported for entry in page),
        "hidden": hidden_from_their_team(viewer).count(),
        "benchmarks": [each for each in benchmarks if not quotas.why_closed(each)],
        "registering": [b for b in benchmarks if b.takes_registrations or b.pk in registered],
        "open_to_experiments": [each for each in benchmarks if not why_none(each)],
    }
    return render(request, "submissions/list.html", context)


@login_required
@require_safe
@never_cache
def submission(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    if not viewer.owns(entry):
        return redirect("review_submission", entry.pk)
    delivery.mark_read(signed_in(request), path=request.path)
    # Progress is read before the scorecard, so an outdated page sees a new phase and reloads.
    context = _progress_context(viewer, entry)
    card = scorecard_of(viewer, entry, request.GET.get("judge", ""))
    missed_by = request.GET.get("missed", "")
    claims = claims_shown(card, missed_by) if card else []
    claims_a_page = max(1, _CELLS_A_PAGE // len(claims[0].cells)) if claims else 1
    context |= {
        "benchmark": entry.benchmark,
        "tab": "submit",
        "card": card,
        "missed_by": missed_by,
        "claims": page_of(request, claims, claims_a_page),
        "runs": entry.runs.select_related("book").defer("book__text"),
        "reads_books": viewer.sight(entry).contents,
        "attachments": entry.attachments.all(),
        "maintains": viewer.maintains(entry.benchmark),
        "closed": quotas.why_closed(entry.benchmark),
        "is_team_owner": publishing.is_team_owner(viewer, entry),
        "is_deletable": not (entry.deleted_at or deleting.obstacle(entry)),
        "may_delete": deleting.may_delete(viewer, entry),
        "max_reason": MAX_REASON,
    }
    return render(request, "submissions/submission.html", context)


@login_required
@require_safe
@never_cache
def progress(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    """The part of the submission page that its script keeps current."""
    return render(request, "submissions/progress.html", _progress_context(*_own(request, entry_id)))


def _progress_context(viewer: Viewer, entry: Entry) -> dict[str, Any]:
    tracking = track(viewer, entry)
    scores = entry.scores.count() if viewer.sight(entry).scores else 0
    return {
        "entry": entry,
        "tracking": tracking,
        "is_free": tracking.status.name == "paused" and quotas.is_free(entry),
        "undo_obstacle": _undo_obstacle(viewer, entry),
        "board_page": _board_page(tracking.status.score),
        # When this value changes, the script reloads the whole page.
        "phase": f"{tracking.status.name}-{scores}",
    }


def _undo_obstacle(viewer: Viewer, entry: Entry) -> str:
    if cause := reinstate.obstacle(entry):
        return cause
    try:
        if not viewer.maintains(entry.benchmark):
            undo.require_team_may_undo(entry, viewer)
    except Refusal as refusal:
        return str(refusal)
    return ""


def _board_page(score: Score | None) -> int:
    if score is None or not score.is_listed:
        return 1
    ranked = list(listed_scores(score.board).values_list("pk", flat=True))
    return 1 + (ranked.index(score.pk) if score.pk in ranked else 0) // BOARD_PAGE_SIZE


@login_required
@require_safe
def scorecard_json(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    card = scorecard_files.require_scorecard(*_own(request, entry_id), request.GET.get("judge", ""))
    options = {"indent": 2, "ensure_ascii": False}
    headers = saved_as(f"scorecard-{card.entry.reference}.json")
    return JsonResponse(scorecard_files.as_json(card), json_dumps_params=options, headers=headers)


@login_required
@require_safe
def scorecard_markdown(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    card = scorecard_files.require_scorecard(*_own(request, entry_id), request.GET.get("judge", ""))
    headers = saved_as(f"scorecard-{card.entry.reference}.md")
    return scorecard_files.markdown_response(card, headers)


@login_required
@require_POST
def withdraw(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = _own(request, entry_id)
    publishing.withdraw(entry, viewer, request.POST.get("reason", "")[:MAX_REASON])
    return redirect("submission", entry.pk)


@login_required
@require_POST
def request_publication(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = _own(request, entry_id)
    publishing.request_publication(entry, viewer)
    if not entry.is_published:
        messages.success(request, "You have asked for this submission to be published.")
    return redirect("submission", entry.pk)


@login_required
@require_POST
def keep_private(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = _own(request, entry_id)
    publishing.keep_private(entry, viewer)
    messages.success(request, "This submission will not be published until you ask.")
    return redirect("submission", entry.pk)


@login_required
@require_POST
def delete(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = _own(request, entry_id)
    deleting.delete(entry, viewer)
    messages.success(request, f"Submission {entry.reference} is deleted.")
    return redirect("submissions")
