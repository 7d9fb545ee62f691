"""A study as `judge_study` prints it."""

from collections.abc import Iterator
from typing import Any

from judging.core.humanize import counted, dollars
from leaderboard.judge_study.study import RatedCell, Row, Study

MOST_CLAIMS = 10
_HEADINGS = (
    *("judge", "cells", "kappa", "95% interval", "difference", "95% interval"),
    *("false credits", "false misses", "an entry", "kappa with 1, 2, ... passes"),
)


def as_json(study: Study, baseline: str) -> dict[str, Any]:
    best = study.best
    return {
        "judges": [_judge(row) for row in study.rows(baseline)],
        "baseline": baseline or None,
        "best": best
        and {
            "name": study.best_name,
            "kappa": _rounded(best.kappa),
            "cross_validated_kappa": _rounded(best.cross_validated),
            "judges": best.candidates,
            "cells": best.cells,
        },
        "disputed": [_cell(cell) for cell in study.disputed],
        "claims": [
            {
                "claim_id": claim.code,
                "cells": claim.cells,
                "verdicts": claim.verdicts,
                "false_correct": claim.false_credits,
                "false_misses": claim.false_misses,
            }
            for claim in study.wrong_claims
        ],
    }


def _judge(row: Row) -> dict[str, Any]:
    agreement, difference = row.agreement, row.difference
    return {
        "name": row.name,
        "cells": agreement.cells if agreement else 0,
        "kappa": _rounded(row.kappa),
        "kappa_ci95": _ends(agreement.kappa_ci95 if agreement else None),
        "delta": _rounded(difference.delta if difference else None),
        "delta_ci95": _ends(difference.ci95 if difference else None),
        "delta_cells": difference and difference.cells,
        "false_correct": agreement and agreement.only_second_correct,
        "false_misses": agreement and agreement.only_first_correct,
        "entry_cost_usd": _rounded(row.usd_an_entry, 4),
        "kappa_by_passes": [_rounded(kappa) for kappa in row.by_passes],
    }


def _cell(cell: RatedCell) -> dict[str, Any]:
    return {
        "entry": cell.run.entry.slug,
        "book": f"book_r{cell.run.number}",
        "claim_id": cell.claim.code,
        "rating": cell.rating,
        "judges": cell.judges,
        "differing": cell.wrong,
    }


def _rounded(value: float | None, digits: int = 3) -> float | None:
    return None if value is None else round(value, digits) + 0.0  # never -0.0


def _ends(interval: tuple[float, float] | None) -> list[float | None] | None:
    return [_rounded(end) for end in interval] if interval else None


def as_text(study: Study, baseline: str) -> Iterator[str]:
    table = [_HEADINGS, *map(_line, study.rows(baseline))]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *numbers, passes in table:
        padded = (text.rjust(width) for text, width in zip(numbers, widths[1:], strict=False))
        yield "  ".join([name.ljust(widths[0]), *padded, passes]).rstrip()
    yield ""
    if baseline:
        yield f"A difference is from {baseline}, on the cells that both have judged."
    else:
        yield "For paired differences, add --baseline NAME."
    if best := study.best:
        yield (
            f"The best of {best.candidates} is {study.best_name}, with kappa {best.kappa:.3f} on "
            f"{counted(best.cells, 'cell')}. Cross-validated by claim, picking the best gives "
            f"{best.cross_validated:.3f}."
        )
    if study.disputed:
        yield "\nRatings that at least nine in ten judges dispute, for a second rater:"
    for cell in study.disputed:
        yield "  {entry} {book} {claim_id}: {rating}; {differing} of {judges} differ".format_map(
            _cell(cell)
        )
    if study.wrong_claims:
        yield "\nClaims with the most wrong verdicts, which may need an erratum:"
    for claim in study.wrong_claims[:MOST_CLAIMS]:
        yield (
            f"  {claim.code}: {claim.wrong:,} of {counted(claim.verdicts, 'verdict')} on "
            f"{counted(claim.cells, 'cell')}; false credits: {claim.false_credits:,}"
        )


def _line(row: Row) -> tuple[str, ...]:
    shown = _judge(row)
    return (
        row.name,
        f"{shown['cells']:,}",
        _number(shown["kappa"]),
        _span(shown["kappa_ci95"]),
        "baseline" if row.is_baseline else _number(shown["delta"], "+.3f"),
        _span(shown["delta_ci95"]),
        _number(shown["false_correct"], ","),
        _number(shown["false_misses"], ","),
        "unknown" if row.usd_an_entry is None else dollars(row.usd_an_entry),
        " ".join(map(_number, shown["kappa_by_passes"])),
    )


def _number(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


def _span(ends: list[float] | None) -> str:
    return " to ".join(map(_number, ends)) if ends else "-"
