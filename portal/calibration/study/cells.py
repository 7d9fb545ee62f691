"""The cells behind each count of the study, and one cell with every judge's reasoning."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from judging import claimsets
from judging.calibration import agreed_ratings, raters_of
from judging.core.redacting import redacted
from judging.core.verdicts import Outcome
from judging.models import Benchmark, Claim, ClaimSet
from leaderboard.access import Viewer
from leaderboard.core.judge_study import mistakes
from leaderboard.core.judge_study.grid import Flags, verdict_of
from leaderboard.display.cells import Reader
from leaderboard.display.responses import page_of
from leaderboard.judge_study.contenders import contenders, ratings_on
from leaderboard.judge_study.study import Study
from leaderboard.models import Run
from portal.calibration.study.blindness import hidden_cells
from portal.decorators import for_reviewers

_TITLES = {
    "": "Rated cells",
    "credits": "False credits",
    "misses": "False misses",
    "wrong": "Wrong verdicts",
    "disputed": "Disputed ratings",
    "shared": "Cells that the best judge was chosen on",
}


@for_reviewers
@require_safe
def cells(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    """`show` is a key of `_TITLES`. `of` names a judge, `and` a second one, `claim` a claim."""
    study = Study(claimsets.require_current(benchmark))
    show, name, other, code = (request.GET.get(key, "") for key in ("show", "of", "and", "claim"))
    if show not in _TITLES:
        raise Http404(f"`show` must be one of: {', '.join(filter(None, _TITLES))}.")
    judge = study.find(name) if name else None
    flags = _chosen(study, show, judge)
    if other:
        flags = flags & study.grid.judged[study.find(other)]
    found = [cell for cell in study.cells_where(flags) if code in ("", cell.claim.code)]
    hidden = hidden_cells(request, viewer, benchmark)
    shown = [cell for cell in found if cell.ids not in hidden]
    page = page_of(request, shown)
    votes = [() if judge is None else study.votes[judge][cell.position] for cell in page]
    context = {
        "benchmark": benchmark,
        "tab": "labelling",
        "title": _TITLES[show],
        "name": name,
        "other": other,
        "code": code,
        "count": len(found),
        "hidden": len(found) - len(shown),
        "page": page,
        "rows": [(c, own and verdict_of(own), own) for c, own in zip(page, votes, strict=True)],
    }
    return render(request, "study/cells.html", context)


def _chosen(study: Study, show: str, judge: int | None) -> Flags:
    grid = study.grid
    if show == "disputed":
        return mistakes.disputed(grid)
    if show == "shared" and study.best:
        return study.best.shared
    if not show and judge is None:
        return grid.rated | True
    kinds = {"credits": grid.false_credits, "misses": grid.false_misses, "wrong": grid.wrong}
    by_judge = kinds.get(show, grid.judged)
    found: Flags = by_judge[judge] if judge is not None else by_judge.sum(axis=0) > 0
    return found


@for_reviewers
@require_safe
def cell(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, label: str, code: str
) -> HttpResponse:
    claim_set = claimsets.require_current(benchmark)
    run = get_object_or_404(Run, entry__benchmark=benchmark, book__label=label)
    claim = get_object_or_404(Claim, listings__claim_set=claim_set, code=code)
    context = {"benchmark": benchmark, "tab": "labelling"}
    if (run.book_id, claim.pk) in hidden_cells(request, viewer, benchmark):
        hiding = {"title": code, "count": 1, "hidden": 1}
        return render(request, "study/cells.html", context | hiding)
    context |= _what_to_read(viewer, claim_set, run, claim, first=request.GET.get("of", ""))
    return render(request, "study/cell.html", context)


def _what_to_read(
    viewer: Viewer, claim_set: ClaimSet, run: Run, claim: Claim, *, first: str
) -> dict[str, Any]:
    benchmark, ids, reader = claim_set.benchmark, (run.book_id, claim.pk), Reader(viewer, run.entry)
    labels = ratings_on(claim_set).filter(book=run.book_id, claim=claim).order_by("pk")
    rating = agreed_ratings(raters_of(labels)).get(ids, "")
    latest = {(label.user_id, label.rater): label for label in labels}.values()
    notes = [each.note if run.book.is_servable else "" for each in latest]
    verdicts = reader.cells_among(run.book.verdicts.filter(claim=claim))
    findings = {each.judge: each for each in verdicts}
    spans = {span for each in verdicts for span in each.spans}
    replies = run.book.imported_replies.filter(claim_code=claim.code).order_by("pass_number")
    judges = []
    for each in sorted(contenders(benchmark, labels), key=lambda each: each.name != first):
        if not (rating and (votes := each.votes.get(ids))):
            continue
        cast = [] if each.judge else [(each.source.pk, *vote) for vote in enumerate(votes, 1)]
        own = [r for r in replies if (r.configuration_id, r.pass_number, r.value) in cast]
        passes, quotes = reader.imported(own, run.book)
        spans |= {quote.span for quote in quotes if quote.span}
        judges.append(
            {
                "name": each.name,
                "votes": votes,
                "verdict": verdict_of(votes),
                "differs": (verdict_of(votes) == Outcome.CORRECT) != (rating == Outcome.CORRECT),
                "cell": findings.get(each.judge) if each.judge else None,
                "passes": passes,
                "quotes": quotes,
            }
        )
    return {
        "run": run,
        "cell": {"claim": claim, "label": run.book.label, "absence": reader.absence(run.book)},
        "text": reader.text(run.book),
        "spans": sorted(spans),
        "rating": rating,
        "ratings": [
            (each, reader.mask.apply(redacted(note, benchmark.canary)))
            for each, note in zip(latest, notes, strict=True)
        ],
        "judges": judges,
        "first": first,
        "differing": sum(bool(each["differs"]) for each in judges),
        "maintains": viewer.maintains(benchmark),
    }
