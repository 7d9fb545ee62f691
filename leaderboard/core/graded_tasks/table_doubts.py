"""Warnings about a table's columns that may not mean what their headings suggest."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from judging.core.humanize import counted, listed
from leaderboard.core.graded_tasks import columns
from leaderboard.core.graded_tasks.attempts import Attempt
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.values import is_verdict, parse_result
from leaderboard.core.uploads.quantities import doubt_about

_ONLY_RAN = {"ok", "success", "succeeded"}


def doubts_about(
    attempts: list[Attempt], roles: Mapping[str, str], run_columns: list[str], options: Options
) -> Iterator[str]:
    if "result" in roles and "score" not in roles:
        yield from _about_result(attempts, roles["result"])
    scored = [(a.score, a.maximum) for a in attempts if a.score and a.maximum]
    if "maximum" in roles and len(maxima := {maximum for _, maximum in scored}) > 1:
        scores = {score for score, _ in scored}
        if min(scores) < 1 and max(scores) <= 1 < max(maxima):
            yield (
                f"No score is above 1, but each was divided by its {roles['maximum']}. If they are "
                "already shares, remove that column."
            )
    if not options.entry_by:
        for heading in run_columns:
            yield from _about_runs(attempts, heading)
    for role in ("cost", "warehouse_cost", "total_cost"):
        if cost := roles.get(role):
            typed = list(dict.fromkeys(attempt.columns[cost] for attempt in attempts))
            if not any("," in text for text in typed) and (
                doubt := doubt_about(typed, whole=False)
            ):
                yield f"In the column {cost}, {doubt}"


def _about_result(attempts: list[Attempt], heading: str) -> Iterator[str]:
    """`result` may be the answer that was given, and `status` whether the trial ran."""
    remedy = "To read the results from another column, name it with --scorer."
    graded = [a for a in attempts if not (a.is_error or a.is_blank)]
    said = {attempt.columns[heading].lower() for attempt in graded}
    if columns.known_as(heading) == "status" and said and said <= _ONLY_RAN:
        yield f"The {heading} was read as the result, but may only say that a trial ran. {remedy}"
    for other in attempts[0].columns:
        is_rival = other != heading and columns.known_as(other) in columns.ROLES["result"]
        if is_rival and columns.known_as(other) != "status":
            pairs = [(_passes(a.columns[heading]), _passes(a.columns[other])) for a in graded]
            if count := sum(set(pair) == {True, False} for pair in pairs):
                yield (
                    f"The columns {heading} and {other} disagree in {counted(count, 'row')}, and "
                    f"{heading} was read. {remedy}"
                )


def _passes(text: str) -> bool | None:
    if not is_verdict(text) or text.lower() == "p":
        return None
    result = parse_result(text)
    return bool(result["score"]) if "score" in result else result["passed"]


def _about_runs(attempts: list[Attempt], heading: str) -> Iterator[str]:
    """Repeats have numbers, dates or ids. Names such as `baseline` are more often set-ups."""
    by_entry: dict[object, dict[str, None]] = defaultdict(dict)
    for attempt in attempts:
        by_entry[attempt.entry][attempt.columns[heading]] = None
    for names in by_entry.values():
        if len(names) > 1 and any(re.fullmatch(r"\D{3,}", name) for name in names):
            yield (
                f"{listed([repr(name[:40]) for name in names], most=3)} were read as runs of one "
                f"entry. If they are different set-ups, give --entry-by with {heading} among "
                "its columns."
            )
            return
