"""The report of the `score` command, on books that belong to no entry. Figures are percentages."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Sum

from judging.core.errors import Conflict
from judging.core.humanize import dollars
from judging.core.verdicts import Outcome
from judging.models import Attempt, Book, ClaimSet, Judge, Verdict
from leaderboard.core.stats import scoring
from leaderboard.core.stats.scoring import percent

_PREVIEW = (
    "The offline judge is a preview: it matches wording, so it misses paraphrases and never "
    "finds a contradiction."
)


def report(claim_set: ClaimSet, judge: Judge, named: Sequence[tuple[str, Book]]) -> dict[str, Any]:
    """`named` has each run's file name and book."""
    runs = [_verdicts(claim_set, judge, name, book) for name, book in named]
    solved = {code: [run[code] == Outcome.CORRECT for run in runs] for code in runs[0]}
    figures = scoring.figures(solved)
    paid = Attempt.objects.filter(judge=judge, book__in=[book for _, book in named])
    cost = paid.aggregate(usd=Sum("cost_usd"))["usd"]
    return {
        "benchmark": claim_set.benchmark.slug,
        "version": claim_set.version,
        "digest": claim_set.digest,
        "judge": judge.name,
        "is_preview": judge.is_offline,
        "books": [
            {"file": name, "recall": percent(recall), "verdicts": verdicts}
            for (name, _), recall, verdicts in zip(named, figures.run_recalls, runs, strict=True)
        ],
        "mean_recall": percent(figures.mean_recall),
        "ci95": [percent(bound) for bound in figures.ci95],
        "pass_all": percent(figures.pass_all),
        "pass_any": percent(figures.pass_any),
        "strata": scoring.published_strata(solved, claim_set.tags, claim_set.strata),
        "requests": paid.count(),
        "cost_usd": None if cost is None else round(float(cost), 4),
    }


def _verdicts(claim_set: ClaimSet, judge: Judge, name: str, book: Book) -> dict[str, str]:
    cells = {cell.claim_id: cell for cell in Verdict.objects.filter(book=book, judge=judge)}
    by_code = {claim.code: cells[claim.pk] for claim in claim_set.claims}
    open_cells = [
        f"{name}, {code}: {cell.last_error or 'Another process is judging it.'}"
        for code, cell in by_code.items()
        if not cell.value
    ]
    if open_cells:
        advice = "There is no score until every cell has a verdict. Run this again to retry them."
        raise Conflict("\n".join([*open_cells, advice]))
    return {code: cell.value for code, cell in by_code.items()}


def as_text(scored: dict[str, Any]) -> str:
    books = scored["books"]
    rows = [["claim", *(f"book {number}" for number in range(1, len(books) + 1))]]
    rows += [[code, *(book["verdicts"][code] for book in books)] for code in books[0]["verdicts"]]
    width = max(len(row[0]) for row in rows)
    lines = [
        "  ".join([row[0].ljust(width), *(value.ljust(12) for value in row[1:])]).rstrip()
        for row in rows
    ]
    lines += ["", f"{scored['benchmark']}, version {scored['version']}, judge {scored['judge']}"]
    for number, book in enumerate(books, 1):
        correct = list(book["verdicts"].values()).count(Outcome.CORRECT)
        share = f"{book['recall']:.1f}% ({correct} of {len(book['verdicts'])})"
        lines.append(f"Book {number}: {share}  {book['file']}")
    low, high = scored["ci95"]
    lines.append(f"Mean recall: {scored['mean_recall']:.1f}% (95% interval {low:.1f}-{high:.1f})")
    if len(books) > 1:
        lines.append(f"In every book: {scored['pass_all']:.1f}%; in any: {scored['pass_any']:.1f}%")
    if scored["requests"]:
        cost = "an unknown price" if scored["cost_usd"] is None else dollars(scored["cost_usd"])
        lines.append(f"Judging these books took {scored['requests']:,} requests, at {cost}.")
    return "\n".join([*lines, _PREVIEW] if scored["is_preview"] else lines)
