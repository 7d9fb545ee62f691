"""The site maintainers' pages for judges. Nothing here sends a request or reads a key."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from judging import claimsets, judge_trials, judges, sources
from judging.core.claims import ClaimSpec
from judging.costs import spend
from judging.llm.caveats import caveats
from judging.llm.prices import is_priced
from judging.models import Attempt, Benchmark, Job, Judge, SiteCeiling
from leaderboard.access import Viewer
from leaderboard.display import name_mask
from leaderboard.models import Board, Entry
from portal.forms import bind, showing_refusals
from portal.hosting.forms.settings import SiteCeilingForm
from portal.hosting.judges import removal
from portal.hosting.judges.forms import KEY_SOURCES, EditConcurrencyForm, JudgeForm, initial_from
from portal.hosting.judges.prompts import prompt_warnings
from portal.hosting.spending_limits import limit_site
from portal.ops.monitoring.heartbeat import live_workers

_SHOWN = 10
_CONFIGURED = (Judge.Kind.LLM, Judge.Kind.FAILED)


def _maintainer(request: HttpRequest) -> Viewer:
    viewer = Viewer(request.user)
    viewer.require_site_maintainer()
    return viewer


def _llm_judge(judge_id: int) -> Judge:
    return get_object_or_404(Judge, pk=judge_id, kind__in=_CONFIGURED)


@login_required
def site_judges(request: HttpRequest) -> HttpResponse:
    viewer = _maintainer(request)
    form = bind(SiteCeilingForm, request, initial=SiteCeiling.objects.values().first())
    if form.is_valid():
        limit_site(viewer, **form.cleaned_data)
        messages.success(request, "Saved. Resume any paused judging from its dashboard.")
        return redirect("site_judges")
    judges.offline_judge()
    official = Board.objects.filter(is_official=True, claim_set__released_at__isnull=False)
    by_version = official.select_related("claim_set__benchmark", "judge").order_by(
        "claim_set__version"
    )
    judge_of = {board.claim_set.benchmark: board.runner.pk for board in by_version}
    listed = Judge.objects.filter(loose_ends=None).exclude(kind=Judge.Kind.REMOVED)
    rows = [
        (judge, [benchmark for benchmark, judge_id in judge_of.items() if judge_id == judge.pk])
        for judge in listed.with_trial_result().order_by("-pk")
    ]
    with_books = viewer.benchmarks().filter(kind=Benchmark.Kind.BOOKS)
    context = {
        "rows": rows,
        "form": form,
        "spent": spend.of_site(timezone.now()),
        "benchmarks": [
            (each, spend.this_month(each)) for each in with_books.prefetch_related("allowed_judges")
        ],
    }
    return render(request, "hosting/judges/list.html", context, status=400 if form.errors else 200)


@login_required
def new_judge(request: HttpRequest) -> HttpResponse:
    viewer = _maintainer(request)
    like = Judge.objects.filter(kind__in=_CONFIGURED, name=request.GET.get("like", "")).first()
    form = bind(JudgeForm, request, initial=initial_from(like) if like else {})
    if form.is_valid():
        with showing_refusals(form), transaction.atomic():
            judge = form.define()
            is_required = judge.pk is None and not form.cleaned_data["force"]
            judges.add_judge(judge, actor=viewer.user)
            judge_trials.request_trial(judge, actor=viewer.user, is_required=is_required)
            return redirect("site_judge", judge.pk)
    if form.is_bound:
        form.forget_secrets()
    return render(request, "hosting/judges/new.html", {"form": form, "key_sources": KEY_SOURCES})


@login_required
def site_judge(request: HttpRequest, judge_id: int) -> HttpResponse:
    viewer, judge = _maintainer(request), _llm_judge(judge_id)
    form = bind(EditConcurrencyForm, request, initial={"concurrency": judge.concurrency})
    if form.is_valid():
        judges.set_concurrency(judge, form.cleaned_data["concurrency"], actor=viewer.user)
        messages.success(request, "Saved.")
        return redirect("site_judge", judge.pk)
    config = judges.config_of(judge)
    trial = judge.trials.select_related("attempt").order_by("pk").last()
    is_trying = trial is not None and judge_trials.is_open(trial)
    context = {
        "judge": judge,
        "config": config,
        "is_priced": is_priced(config),
        "prompt": config.prompt_for("", ClaimSpec("")).system,
        "warnings": [*caveats(config), *prompt_warnings(judge), *_claim_warnings(judge)],
        "form": form,
        "trial": trial,
        "is_trying": is_trying,
        "has_wrong_verdict": trial is not None and judge_trials.WRONG_VERDICT in trial.report,
        "has_workers": bool(live_workers()),
        "paused": judge.jobs.filter(Job.ACTIVE, state=Job.State.PAUSED, is_local=False).first(),
        "totals": judge.attempts.aggregate(
            requests=Count("pk"),
            usd=Sum("cost_usd"),
            all=Sum("tokens"),
            cached=Sum("cached_tokens"),
        ),
        "failures": _latest_failures(judge, viewer),
        "why_it_stays": removal.obstacle(judge),
        "official_for": removal.official_for(judge),
        "benchmarks": viewer.benchmarks().filter(kind=Benchmark.Kind.BOOKS),
    }
    return render(request, "hosting/judges/judge.html", context)


def _claim_warnings(judge: Judge) -> list[str]:
    versions = filter(None, map(claimsets.current, judge.allowed_for.all()))
    return [warning for each in versions if (warning := sources.absent_keys_warning(each, judge))]


def _latest_failures(judge: Judge, viewer: Viewer) -> list[tuple[Attempt, str]]:
    """Failed requests with the provider's error text, masked because it may quote the book."""
    failed = judge.attempts.exclude(outcome__in=["", Attempt.ANSWERED]).filter(book__isnull=False)
    attempts = list(failed.select_related("book").defer("book__text").order_by("-pk")[:_SHOWN])
    masks = {}
    for book in {a.book for a in attempts if a.book and a.book.is_servable and a.detail}:
        entry = Entry.objects.filter(runs__book=book).first()
        masks[book] = name_mask.mask_seen_by(viewer, entry) if entry else name_mask.NO_MASK
    return [(a, masks[a.book].apply(a.detail) if a.book in masks else "") for a in attempts]


@login_required
@require_POST
def try_judge(request: HttpRequest, judge_id: int) -> HttpResponse:
    viewer = _maintainer(request)
    if "force" in request.POST:
        judges.add_after_all(_llm_judge(judge_id), actor=viewer.user)
    else:
        judge_trials.request_trial(_llm_judge(judge_id), actor=viewer.user)
    return redirect("site_judge", judge_id)


@login_required
@require_POST
def remove_judge(request: HttpRequest, judge_id: int) -> HttpResponse:
    viewer, judge = _maintainer(request), _llm_judge(judge_id)
    removal.remove(judge, viewer)
    messages.success(request, f"{judge.name} was removed.")
    return redirect("site_judges")
