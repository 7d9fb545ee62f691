"""Reads what one request of each configuration costs, from a table with a row for each."""

import re

from judging.core.errors import InputError, Problem
from judging.core.formats.tables import read_table
from leaderboard.core.uploads.quantities import parse_dollars

_NAME, _MEAN, _TOTAL, _CALLS = "configuration", "mean_cost_per_call_usd", "cost_usd", "calls"
_COUNT = re.compile(r"([1-9][0-9]{0,2}(?:[,.'\s][0-9]{3})+|[1-9][0-9]{0,11})(?:[.,]0{1,2})?")
_AMBIGUOUS = re.compile(r"\D*[1-9][0-9]{0,2},[0-9]{3}\D*")


def read_costs(data: bytes, name: str) -> dict[str, float | None]:
    """Dollars for one request, by configuration. None where its row gives no cost."""
    rows = read_table(data, name, required=[_NAME])
    if not rows:
        raise InputError("This table has headings but no rows.", file=name)
    if _MEAN not in (columns := rows[0].underscored.keys()) and not {_TOTAL, _CALLS} <= columns:
        raise InputError(f"Add a column {_MEAN}, or both {_TOTAL} and {_CALLS}.", file=name)
    costs: dict[str, tuple[str, float | None]] = {}
    problems = []
    for row in rows:
        configuration = row.cells[_NAME]
        try:
            cost = _cost_a_call(row.underscored)
            if cost is not None and not configuration:
                raise ValueError(f"This row has a cost but no {_NAME}.")
            if costs.setdefault(configuration.lower(), (configuration, cost))[1] != cost:
                raise ValueError(f"An earlier line gives {configuration[:80]} another cost.")
        except ValueError as error:
            problems.append(Problem(str(error), name, f"line {row.line}"))
    if problems:
        raise InputError(problems)
    return {configuration: cost for configuration, cost in costs.values() if configuration}


def read_dollars(typed: str) -> float | None:
    """Also with a decimal comma, as many spreadsheets write it."""
    if _AMBIGUOUS.fullmatch(typed):
        raise ValueError(
            f"The comma in {typed[:40]!r} could mark thousands or decimals. "
            "Write decimals with a point, and thousands with no mark."
        )
    return parse_dollars(typed if "." in typed else typed.replace(",", "."))


def _cost_a_call(cells: dict[str, str]) -> float | None:
    if (mean := read_dollars(cells.get(_MEAN, ""))) is not None:
        return mean
    if (total := read_dollars(cells.get(_TOTAL, ""))) is None:
        return None
    if not (calls := _COUNT.fullmatch(cells.get(_CALLS, ""))):
        raise ValueError(f"Give the number of {_CALLS} that this cost is for, such as 1300.")
    return total / int(re.sub(r"\D", "", calls[1]))
