"""From draft to release: the self-check, judging what changed, how ranks move."""

from dataclasses import dataclass

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from judging import claimsets, jobs
from judging.core.claim_diff import changes
from judging.core.errors import Conflict
from judging.costs import estimates
from judging.llm.estimates import Estimate
from judging.models import Benchmark, Book, ClaimSet, Job, Ruling, Verdict
from leaderboard.access import Viewer
from leaderboard.boards import by_precedence, released_boards
from leaderboard.models import Board, Entry
from leaderboard.workflow import release_claims
from leaderboard.workflow.carry_over import claims_to_carry
from leaderboard.workflow.unsent_changes import shared_claims
from portal.decorators import for_maintainers
from portal.forms import bind, showing_refusals
from portal.hosting import claim_edits, selfcheck
from portal.hosting.forms.claims import ReleaseForm


@dataclass(frozen=True)
class Outlook:
    """What releasing the draft would mean for one board, and what must still be judged."""

    board: Board
    awaited: int
    unstarted: int
    is_running: bool
    paused: Job | None
    unanswered: list[Verdict]
    estimate: Estimate | None
    followers: int
    followers_estimate: Estimate | None
    lapsing_rulings: int
    moves: list[release_claims.Move]


@for_maintainers
def release(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    erratum = _keep_erratum(request, benchmark)
    if "keep" in request.POST:
        return HttpResponse(status=204)
    draft = claimsets.open_draft(benchmark)
    if draft is None:
        return redirect("manage_claims", benchmark.slug)
    form = bind(ReleaseForm, request, initial={"erratum": erratum})
    if form.is_valid():
        with showing_refusals(form):
            form.cleaned_data["unchecked"] |= benchmark.auto_release
            claim_edits.release(_posted_draft(request, benchmark), viewer, **form.cleaned_data)
            messages.success(request, f"Released version {draft.version}.")
            return redirect("versions", benchmark.slug)
    released = claimsets.current(benchmark)
    carried = release_claims.carried_boards(benchmark)
    others = [b for b in by_precedence(released_boards(benchmark)) if b not in carried]
    standing = [b for b in others if b.second_opinion == Board.SecondOpinion.STANDING]
    check = selfcheck.report(draft)
    outlooks = [_outlook(board, draft) for board in carried]
    checking = check.is_under_way and not (check.job and check.job.state == Job.State.PAUSED)
    context = {
        "benchmark": benchmark,
        "tab": "manage_claims",
        "form": form,
        "draft": draft,
        "released": released,
        "changes": changes(released.tagged, draft.tagged) if released else [],
        "check": check,
        "bundles": selfcheck.bundles(draft),
        "outlooks": outlooks,
        "can_judge": any(outlook.unstarted for outlook in outlooks),
        "staying": [board for board in others if board not in standing],
        "standing": standing,
        "can_carry_over": bool(claims_to_carry(draft)),
        "obstacle": release_claims.obstacle(draft),
        "is_busy": checking or any(outlook.is_running for outlook in outlooks),
    }
    return render(request, "hosting/release.html", context, status=400 if form.errors else 200)


@for_maintainers
@require_POST
def check(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    selfcheck.start(_posted_draft(request, benchmark), viewer)
    return redirect("manage_release", benchmark.slug)


@for_maintainers
@require_POST
def judge(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    release_claims.judge_changes(_posted_draft(request, benchmark), viewer)
    return redirect("manage_release", benchmark.slug)


@for_maintainers
@require_POST
def resume(request: HttpRequest, viewer: Viewer, benchmark: Benchmark, job_id: int) -> HttpResponse:
    _keep_erratum(request, benchmark)
    job = get_object_or_404(Job, pk=job_id, claim_set=claimsets.open_draft(benchmark))
    jobs.resume(job, actor=viewer.user)
    return redirect("manage_release", benchmark.slug)


def _keep_erratum(request: HttpRequest, benchmark: Benchmark) -> str:
    """What this person has typed for the next version. Every button on the page sends it."""
    key, released = f"erratum-{benchmark.pk}", claimsets.current(benchmark)
    version = released.version if released else 0
    if "erratum" in request.POST:
        request.session[key] = [version, request.POST["erratum"]]
    typed_after, text = request.session.get(key, [version, ""])
    return str(text) if typed_after == version else ""


def _posted_draft(request: HttpRequest, benchmark: Benchmark) -> ClaimSet:
    """The draft that the page showed. Each edit makes a new draft, so an old page is refused."""
    _keep_erratum(request, benchmark)
    draft = claimsets.open_draft(benchmark)
    if draft is None or request.POST.get("draft") != str(draft.pk):
        raise Conflict(release_claims.STALE_DRAFT)
    return draft


def _outlook(board: Board, draft: ClaimSet) -> Outlook:
    awaited, followers = release_claims.awaited(board, draft), release_claims.followers(board)
    started = draft.jobs.filter(Job.on_board_of(board.judge)).exclude(state=Job.State.CANCELLED)
    pending = started.filter(books__run__entry__in=awaited)
    shared = shared_claims(draft, board.judge)
    lapsing = Ruling.objects.filter(
        verdict__judge=board.judge, verdict__claim__listings__claim_set=board.claim_set
    ).exclude(verdict__claim__listings__claim_set=draft)
    count = awaited.count()

    def estimate(entries: QuerySet[Entry]) -> Estimate | None:
        books = Book.objects.filter(run__entry__in=entries)
        return estimates.for_books(draft, board.runner, books, continues=board.judge, copied=shared)

    return Outlook(
        board=board,
        awaited=count,
        unstarted=awaited.exclude(runs__book__jobs__in=started).count(),
        is_running=pending.filter(state=Job.State.RUNNING).exists(),
        paused=pending.filter(state=Job.State.PAUSED).first(),
        unanswered=list(release_claims.unanswered(board, draft)),
        estimate=estimate(awaited),
        followers=followers.count(),
        followers_estimate=estimate(followers),
        lapsing_rulings=lapsing.exclude(verdict__claim__in=shared).count(),
        moves=[] if count else release_claims.moves(board, draft),
    )
