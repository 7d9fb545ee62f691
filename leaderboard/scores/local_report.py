"""The report of the `score` command, on books that belong to no entry. Figures are percentages."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db.models import Prefetch, Sum

from judging.core.errors import Conflict
from judging.core.humanize import dollars
from judging.core.verdicts import Outcome
from judging.judges import config_of
from judging.models import Attempt, Book, Claim, ClaimSet, Judge, Verdict, Vote
from leaderboard.core.stats import next_fixes, scoring
from leaderboard.core.stats.scoring import percent
from leaderboard.models import Score
from leaderboard.scores.rivals import rivals_among

_WIDTH = 150
_PREVIEW = (
    "The offline judge is a preview: it matches wording, so it misses paraphrases and never "
    "finds a contradiction."
)


def heading(claim_set: ClaimSet, judge: Judge) -> dict[str, Any]:
    """The keys of a report that name its claims and its judge."""
    return {
        "benchmark": claim_set.benchmark.slug,
        "version": claim_set.version,
        "digest": claim_set.digest,
        "claims": {claim.code: claim.digest for claim in claim_set.claims},
        "judge": judge.name,
        "judge_settings": _settings(judge, claim_set),
        "is_preview": judge.is_offline,
    }


def _settings(judge: Judge, claim_set: ClaimSet) -> dict[str, Any]:
    """What verdicts depend on. The provider's URL and key stay out of a file that is shared."""
    settings: dict[str, Any] = {"model": judge.model, "passes": judge.passes}
    if judge.is_paid:
        config = config_of(judge)
        settings |= {
            "prompt_digest": judge.prompt_digest,
            "protocol_digest": config.protocol_digest,
            # Only a protocol file can send the parts of a claim that its digest leaves out.
            "source_digest": claim_set.source_digest if config.own_protocol else "",
            "temperature": config.temperature,
            "thinking": config.thinking,
            "stop_after_agreeing": judge.stop_after_agreeing,
        }
    return settings


def solved_in(runs: Sequence[Mapping[str, str]]) -> scoring.Solved:
    """From each run's verdicts by claim id."""
    return {code: [run[code] == Outcome.CORRECT for run in runs] for code in runs[0]}


def report(claim_set: ClaimSet, judge: Judge, named: Sequence[tuple[str, Book]]) -> dict[str, Any]:
    """`named` has each run's file name and book."""
    runs = [_cells(claim_set, judge, name, book) for name, book in named]
    verdicts = [{code: cell.value for code, cell in run.items()} for run in runs]
    solved = solved_in(verdicts)
    figures = scoring.figures(solved)
    paid = Attempt.objects.filter(judge=judge, book__in=[book for _, book in named])
    cost = paid.aggregate(usd=Sum("cost_usd"))["usd"]
    return {
        **heading(claim_set, judge),
        "books": [
            {
                "file": name,
                "sha256": book.sha256,
                "recall": percent(figures.run_recalls[at]),
                "verdicts": verdicts[at],
                "votes": {code: _votes(cell) for code, cell in runs[at].items()},
            }
            for at, (name, book) in enumerate(named)
        ],
        "mean_recall": percent(figures.mean_recall),
        "ci95": [percent(bound) for bound in figures.ci95],
        "pass_all": percent(figures.pass_all),
        "pass_any": percent(figures.pass_any),
        "strata": scoring.published_strata(solved, claim_set.tags, claim_set.strata),
        "next_fixes": next_fixes.published(_advice(claim_set, judge, runs, solved)),
        "requests": paid.count(),
        "cost_usd": None if cost is None else round(float(cost), 4),
    }


def _cells(claim_set: ClaimSet, judge: Judge, name: str, book: Book) -> dict[str, Verdict]:
    votes = Prefetch("votes", Vote.objects.defer("raw_text", "passages"))
    found = Verdict.objects.filter(book=book, judge=judge).prefetch_related(votes)
    cells = {cell.claim_id: cell for cell in found}
    by_code = {claim.code: cells[claim.pk] for claim in claim_set.claims}
    open_cells = [
        f"{name}, {code}: {cell.last_error or 'Another process is judging it.'}"
        for code, cell in by_code.items()
        if not cell.value
    ]
    if open_cells:
        advice = "There is no score until every cell has a verdict. Run this again to retry them."
        raise Conflict("\n".join([*open_cells, advice]))
    return by_code


def _votes(cell: Verdict) -> list[dict[str, Any]]:
    return [
        {"pass": vote.pass_number, "verdict": vote.value, "model": vote.model, "reply": vote.reply}
        for vote in cell.votes.all()
    ]


def _advice(
    claim_set: ClaimSet, judge: Judge, runs: list[dict[str, Verdict]], solved: scoring.Solved
) -> list[next_fixes.Advice]:
    results = [
        next_fixes.Result(
            claim.code,
            claim.text,
            [run[claim.code].value for run in runs],
            sum(solved[claim.code]) / len(runs),
            [point for run in runs for point in _lacking(claim, run[claim.code])],
        )
        for claim in claim_set.claims
    ]
    on_board = Score.objects.filter(board__claim_set=claim_set, board__judge=judge)
    tally = scoring.Tally.of(solved)
    return next_fixes.next_fixes(
        results,
        rivals_among(on_board, list(solved)),
        scoring.strata(tally, claim_set.tags, claim_set.strata),
        scoring.Stratum(len(results), tally.mean_recall),
    )


def _lacking(claim: Claim, cell: Verdict) -> Iterator[str]:
    """The required points of a partial cell that no majority of its votes found."""
    if cell.value == Outcome.PARTIAL:
        answers = [vote.reply["points"] for vote in cell.votes.all() if vote.reply]
        by_point = zip(*filter(None, answers), strict=True)
        for point, findings in zip(claim.points, by_point, strict=False):
            if 2 * sum(finding["found"] for finding in findings) <= len(findings):
                yield point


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
    if scored["is_preview"]:
        lines.append(_PREVIEW)
    if "precision" in scored:
        lines += ["", *_precision_lines(scored["precision"], scored["precision_details"])]
    if advice := scored.get("next_fixes"):
        lines += ["", "What to fix next (points gained if every run solved them; lists overlap)"]
        for title, fixes in next_fixes.in_words(advice):
            lines += [title, *(f"  {_one_line(fix)}" for fix in fixes)]
    return "\n".join(lines)


def _precision_lines(row: dict[str, Any], details: dict[str, Any]) -> Iterator[str]:
    if row["estimate"] is None:
        yield "Precision: no figure, because too few statements could be checked."
    else:
        low, high = row["ci95"]
        yield f"Precision: {row['estimate']:.1f}% (95% interval {low:.1f}-{high:.1f})"
    share = "" if details["unchecked"] is None else f" ({details['unchecked']:.1f}%)"
    yield (
        f"Of {details['drawn']} drawn: {row['supported']} supported, {row['false']} false, "
        f"{row['unknown']} could not be checked{share}, {details['not_a_statement']} state nothing."
    )
    if details["unanswered"]:
        yield f"The judge failed to answer for {details['unanswered']}. Run this again to retry."
    if details["cost_usd"] is not None:
        yield f"Checking took {details['requests']:,} requests, at {dollars(details['cost_usd'])}."
    yield "It counts only errors that the sources can refute, and trivial truths raise it."
    if not details["sources"]:
        yield "The only sources were the claims and their evidence. Add more with --sources."
    for false in details["false_statements"]:
        yield _one_line(f"False in {false['file']}: {false['statement']}", 2000)
        yield from (
            f"  {_one_line(each['path'] + ': ' + each['quote'])}" for each in false["quotes"]
        )


def _one_line(text: str, width: int = _WIDTH) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return line if len(line) <= width else f"{line[: width - 3]}..."
