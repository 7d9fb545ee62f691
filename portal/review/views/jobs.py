"""Approving, stopping and resuming judging, from the dashboard or a submission's page."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from judging import progress
from judging.core.humanize import counted
from judging.costs import estimates
from judging.models import Benchmark, Job
from leaderboard.access import Viewer
from leaderboard.display.copies import sharing_text_with
from leaderboard.display.name_mask import mask_of_entries
from leaderboard.models import Board, Run
from portal.decorators import for_maintainers
from portal.ops.monitoring import heartbeat
from portal.review import dashboard_items

MOST_LISTED = 8


def describe_jobs(
    unfinished: Iterable[Job], benchmark: Benchmark, viewer: Viewer
) -> dict[str, Any]:
    """The context of review/parts/jobs.html. Only maintainers see costs and provider errors."""
    maintains = viewer.maintains(benchmark)
    by_state: dict[str, list[Job]] = defaultdict(list)
    for job in unfinished:
        by_state[job.state].append(job)
    waiting, running = by_state[Job.State.WAITING], by_state[Job.State.RUNNING]
    held = [*waiting, *by_state[Job.State.PAUSED]]
    publishing = dashboard_items.leading_to_publication(benchmark, held)
    successor = Board.objects.filter(claim_set__benchmark=benchmark, is_successor=True).first()
    return {
        "waiting": waiting,
        "publishing": publishing,
        "waiting_publish": sum(job.pk in publishing for job in waiting),
        "has_workers": bool(running and heartbeat.live_workers()),
        "next_judge_id": successor and successor.judge_id,
        "stoppable": [job for job in running if job.judge.is_paid],
        "estimates": [
            (job, estimates.for_job(job) if maintains else None) for job in waiting[:MOST_LISTED]
        ],
        "total": estimates.for_jobs(waiting) if maintains and len(waiting) > 1 else None,
        "paused": by_state[Job.State.PAUSED],
        "pauses": _by_cause(by_state[Job.State.PAUSED], benchmark, maintains=maintains),
        "running": running,
        "progress": [(job, progress.of_job(job)) for job in running[:MOST_LISTED]],
    }


def _by_cause(
    paused: list[Job], benchmark: Benchmark, *, maintains: bool
) -> list[tuple[str, str, bool, list[Job]]]:
    if not paused:
        return []
    # A provider's error may quote a book, and that one error may have paused other jobs too.
    blind = benchmark.entries.filter(
        _with_jobs(Job.objects.filter(state=Job.State.PAUSED)), unsealed_at=None
    )
    entries = blind.select_related("team").prefetch_related("runs", "attachments")
    # Only a provider's error can quote a copied passage; a pause at the cap has none.
    quoted = blind.filter(_with_jobs([job for job in paused if job.pause_detail]))
    copied = [other for entry in quoted for other in sharing_text_with(entry)]
    mask = mask_of_entries([*entries, *copied])
    causes: dict[tuple[str, str, bool], list[Job]] = defaultdict(list)
    for job in paused:
        detail = job.pause_detail if maintains else ""
        causes[job.pause_reason, detail, job.resumes_by_itself].append(job)
    return [
        (mask.apply(reason), mask.apply(detail), resumes_by_itself, jobs)
        for (reason, detail, resumes_by_itself), jobs in causes.items()
    ]


def _with_jobs(jobs: Iterable[Job]) -> Q:
    """The entries whose books these jobs judge, or whose statements they check."""
    judged = Run.objects.filter(book__jobs__in=jobs)
    checked = Run.objects.filter(book__statements__job__in=jobs)
    return Q(pk__in=judged.values("entry")) | Q(pk__in=checked.values("entry"))


@for_maintainers
@require_POST
def approve_jobs(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    count = dashboard_items.approve(benchmark, _job_ids(request), viewer)
    messages.success(request, f"Approved {counted(count, 'job')}.")
    return _back(request, benchmark.slug)


@for_maintainers
@require_POST
def resume_jobs(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    dashboard_items.resume(benchmark, _job_ids(request), viewer)
    messages.success(request, "Judging was resumed. It pauses again if the cause is still there.")
    return _back(request, benchmark.slug)


@for_maintainers
@require_POST
def stop_jobs(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    dashboard_items.stop(benchmark, _job_ids(request), viewer)
    messages.success(request, "Judging was stopped until you approve it again. No vote is lost.")
    return _back(request, benchmark.slug)


def _job_ids(request: HttpRequest) -> list[int]:
    """The form names the jobs that it showed, so that no other job is approved with them."""
    return [int(pk) for pk in re.findall(r"\b[0-9]{1,18}\b", request.POST.get("jobs", ""))]


def _back(request: HttpRequest, slug: str) -> HttpResponse:
    back = request.POST.get("back", "")
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None):
        return redirect(back)
    return redirect("dashboard", slug)
