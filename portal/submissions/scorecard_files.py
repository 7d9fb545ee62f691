"""A scorecard as JSON and as Markdown."""

import re
from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse

from judging.core.errors import Conflict
from leaderboard.access import Viewer
from leaderboard.core.stats import next_fixes
from leaderboard.core.stats.scoring import percent
from leaderboard.display.cells import Cell, Point
from leaderboard.display.precision import who_checked
from leaderboard.display.rows import difference
from leaderboard.models import Entry
from leaderboard.templatetags import figures
from portal.submissions.scorecard import Change, Scorecard, scorecard_of, submission_row

# An underscore within a word does not mean emphasis, and table names contain many.
_MARKDOWN_MARK = re.compile(r"[\\`*\[\]<|]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def require_scorecard(viewer: Viewer, entry: Entry, judge: str) -> Scorecard:
    if card := scorecard_of(viewer, entry, judge):
        return card
    if not viewer.sight(entry).scores:
        raise Conflict("This benchmark is sealed, so a score is shown only once it is published.")
    when = (
        " yet"
        if entry.state in (*Entry.LIVE, Entry.EXPERIMENT)
        else f", because it is {entry.state}"
    )
    raise Conflict(f"This {entry.kind} has no score{' under that judge' if judge else when}.")


def as_json(card: Scorecard) -> dict[str, Any]:
    claim_set = card.board.claim_set
    return {
        "submission": str(card.entry.pk),
        "benchmark": card.entry.benchmark.slug,
        "judge": card.board.judge.name,
        "is_preview": card.board.judge.is_offline,
        "claim_set": {"version": claim_set.version, "digest": claim_set.digest},
        "score": submission_row(card.score),
        "entries": card.field_size,
        "since_last": _change_as_json(card.change) if card.change else None,
        "next_fixes": next_fixes.published(card.advice),
        "books": [
            {
                "run": book.run.number,
                "label": book.run.book.label,
                "file": book.run.file_name,
                "recall": percent(book.recall),
                "missed": list(map(_miss_as_json, book.missed)) if card.claims else None,
            }
            for book in card.books
        ],
    }


def _change_as_json(change: Change) -> dict[str, Any]:
    return {
        "submission": str(change.earlier.pk),
        "kind": change.earlier.kind,
        "is_baseline": change.is_baseline,
        **difference(change.mean_recall),
        "gained": change.gained,
        "lost": change.lost,
        "advice": change.advice,
    }


def _miss_as_json(cell: Cell) -> dict[str, Any]:
    return {
        "claim": cell.claim.code,
        "text": cell.claim.text,
        "verdict": cell.value,
        "points": [
            {
                "kind": point.kind,
                "text": point.text,
                "found": point.is_found if point.answers else None,
                "quotes": [quote.text for quote in point.quotes if quote.span],
            }
            for point in cell.points
        ],
    }


def markdown_response(card: Scorecard, headers: dict[str, str] | None = None) -> HttpResponse:
    return HttpResponse(as_markdown(card), "text/markdown; charset=utf-8", headers=headers)


def as_markdown(card: Scorecard) -> str:
    return "\n".join([*_summary(card), *_advice(card), *_misses(card)]) + "\n"


def _summary(card: Scorecard) -> Iterator[str]:
    entry, score, judge = card.entry, card.score, card.board.judge
    yield f"# Scorecard: {_text(f'{entry.system_name} {entry.version}')}\n"
    source = f"judged by {_text(judge.name)}" if entry.benchmark.has_books else "self-reported"
    yield (
        f"{entry.kind.title()} {entry.reference} {'on' if entry.is_experiment else 'to'} "
        f"{_text(entry.benchmark.name)}, {card.words.claim}s "
        f"version {card.board.claim_set.version}, {source}."
    )
    if judge.is_offline:
        yield "This is a preview: it matches words, so it misses paraphrases and contradictions."
    yield (
        f"\n- Mean {card.words.recall}: {figures.percent(score.mean_recall)}% (95% interval "
        f"{figures.percent(score.ci_low)} to {figures.percent(score.ci_high)})"
    )
    if other := score.unranked:
        mean, low, high = map(figures.percent, (other[0], *other[1]))
        yield f"- {card.words.other_measure}: {mean}% (95% interval {low} to {high})"
    yield f"- Runs: {', '.join(f'{figures.percent(recall)}%' for recall in score.run_recalls)}"
    if len(card.books) > 1 and score.has_pass_rate:
        correct = card.words.correct.capitalize()
        yield f"- {correct} in every run: {figures.percent(score.pass_all)}%"
        yield f"- {correct} in any run: {figures.percent(score.pass_any)}%"
    if (totals := entry.precision) and totals["ci95"]:
        low, high = totals["ci95"]
        yield (
            f"- Precision: {totals['estimate']}% (95% interval {low} to {high}); "
            f"{totals['unchecked']}% of the sampled statements could not be checked. "
            "It counts only errors that the sources can refute, and trivial truths raise it. "
            f"{who_checked([score])}"
        )
    if card.is_ranked:
        best, worst = card.rank_range
        spread = f" ({best} to {worst} is plausible)" if best != worst else ""
        heading = "Rank" if score.is_listed else "Would rank"
        yield f"- {heading}: {card.rank} of {card.field_size}{spread}"
    elif not entry.is_experiment:
        yield f"- Not ranked: the submission is {entry.state}"
    if change := card.change:
        low, high = map(figures.signed_percent, change.mean_recall.ci95)
        since = f"{'the baseline, ' * change.is_baseline}{change.earlier.kind}"
        yield (
            f"- Since {since} {change.earlier.reference}: "
            f"{figures.signed_percent(change.mean_recall.delta)} points (95% interval {low} to "
            f"{high}, {'beyond' if change.mean_recall.resolved else 'within'} noise)"
        )
        for heading, codes in (("Gained", change.gained), ("Lost", change.lost)):
            if codes:
                yield f"  - {heading}: {_text(', '.join(codes))}"
        if change.advice:
            yield f"  - {change.advice}"


def _advice(card: Scorecard) -> Iterator[str]:
    if card.advice:
        yield "\n## What to fix next\n"
    for heading, fixes in next_fixes.in_words(next_fixes.published(card.advice), card.words.claim):
        yield f"- {heading}"
        yield from (f"  - {_text(fix)}" for fix in fixes)


def _misses(card: Scorecard) -> Iterator[str]:
    for book in card.books if card.claims else []:
        name = _text(book.run.file_name or book.run.book.label)
        count = f"{len(book.missed)} of {len(card.claims)}"
        if not card.entry.benchmark.has_books:
            yield f"\n## Run {book.run.number}: missed {count}\n"
            yield from map(_missed_task, book.missed)
            continue
        yield f"\n## Run {book.run.number}, {name}: missed {count}\n"
        for cell in book.missed:
            yield f"- **{_text(cell.claim.code)}**, {cell.value}: {_text(cell.claim.text)}"
            for point in cell.points:
                if finding := _finding(point):
                    yield f"  - {finding}: {_text(point.text)}"


def _missed_task(cell: Cell) -> str:
    result = "failed" if cell.score is None else f"{figures.percent(cell.score)}%"
    reason = f": {_text(cell.failure_reason)}" if cell.failure_reason else ""
    return f"- **{_text(cell.claim.code)}**, {result}{reason}"


def _finding(point: Point) -> str:
    if point.kind != "required":
        return "Should not have said" if point.is_found else ""
    if not point.answers:
        return "Required"
    return "Found" if point.is_found else "Not found"


def _text(words: str) -> str:
    """Put the text on one line, and escape what Markdown would read as a link, image or tag."""
    return _MARKDOWN_MARK.sub(r"\\\g<0>", " ".join(words.split()))
