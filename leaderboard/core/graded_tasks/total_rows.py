"""The rows of a table that only sum up its other rows."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean, median

from judging.core.formats.tables import Row
from leaderboard.core.graded_tasks.values import is_blank, is_word, parse_result

_CLEAR = (
    r"(?:grand |sub-? ?)?totals?|(?:macro |micro |weighted )?(?:averages?|avg)|overall|summary"
    r"|(?:pass|success|solve) rate|accuracy|pass[@^]\d+|% \w+|final score|σ|∑"
    r"|gesamt(?:ergebnis)?|summe|mittelwert|durchschnitt|moyenne|promedio|total general|totale"
    r"|итого|всего|среднее|合计|总计|合計|平均"
)
# These are also likely names for a task.
_DOUBTFUL = r"mean|sum|all|median|min|max|count|std|std dev|stdev|sd|aggregate|score|média"
_MEANS = ("average", "avg", "mean", "total", "overall")
_AFTER = r"(?: (?:score|result|tasks|items|of .*|for .*|over .*|average|mean|total|accuracy))?"
_IS_CLEAR = re.compile(rf"(?:{_CLEAR}){_AFTER}|.+ (?:total|average)")
_IS_DOUBTFUL = re.compile(rf"(?:{_DOUBTFUL}){_AFTER}")


def find_totals(
    rows: list[Row], roles: Mapping[str, str], known_items: Collection[str]
) -> tuple[dict[int, str], dict[int, str]]:
    """By line, the labels of total rows, and those of tasks that are only named like one."""
    item, value = roles["item"], roles.get("score") or roles["result"]
    keys = [roles[role] for role in ("entry", "run") if role in roles]
    labels = {text: _kind(text) for text in {r.cells[c] for r in rows for c in (item, *keys)}}
    totals: dict[int, str] = {}
    groups: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in rows:
        cells = row.cells
        if not cells[item]:
            label = next((text for text in cells.values() if _kind(text)), "")
        elif is_word(cells[value]):
            label = ""
        else:  # a block of each task's mean over the entries or runs
            label = next((cells[key] for key in keys if _tidy(cells[key]) in _MEANS), "")
        if label:
            totals[row.line] = label
        else:
            groups[tuple(cells[key] for key in keys)].append(row)

    alike: dict[int, str] = {}
    for group in groups.values():
        tasks = [row for row in group if not labels[row.cells[item]]]
        if len(tasks) == len(group):
            if group[-1].cells[item] not in known_items and _ends_like_a_total(group, item, value):
                alike[group[-1].line] = group[-1].cells[item]
            continue
        figures = [n for row in tasks if (n := _figure(row.cells[value])) is not None]
        summaries, is_under_total = _summaries(figures), False
        for row in (row for row in group if labels[row.cells[item]]):
            label, text = row.cells[item], row.cells[value]
            is_clear, is_last = labels[label] == "clear", not tasks or row.line > tasks[-1].line
            figure = _figure(text)
            if label in known_items or is_word(text):
                is_total = False
            elif figure is None or not tasks:
                is_total = is_clear or is_under_total or not tasks
            elif _is_among(figure, summaries):
                is_total = is_clear or is_last or figure not in (0, 1)
            else:
                is_total = is_last and (is_under_total or (is_clear and figure not in (0, 1)))
            is_under_total |= is_total and is_last
            (totals if is_total else alike)[row.line] = label
    # A label is a task for every entry, or for none. A clear one is a total if it is so once.
    by_line = {row.line: row for row in rows}
    in_doubt = {label for label in alike.values() if labels[label] != "clear"}
    for line, label in list(totals.items()):
        if label in in_doubt and by_line[line].cells[item] == label:
            alike[line] = totals.pop(line)
    found = set(totals.values())
    totals |= {line: label for line, label in alike.items() if label in found - in_doubt}
    return totals, {line: label for line, label in alike.items() if line not in totals}


def _ends_like_a_total(rows: list[Row], item: str, value: str) -> bool:
    """Under a label that is not known: the only one with no digit, with the others' mean or sum."""
    *tasks, last = rows
    if len(tasks) < 2 or is_word(last.cells[value]) or re.search(r"\d", last.cells[item]):
        return False
    if not all(re.search(r"\d", row.cells[item]) for row in tasks):
        return False
    figure = _figure(last.cells[value])
    figures = [n for row in tasks if (n := _figure(row.cells[value])) is not None]
    return figure is not None and figure not in (0, 1) and _is_among(figure, _summaries(figures))


def _tidy(label: str) -> str:
    return " ".join(re.sub(r"\(.*\)|[*:_=.-]", " ", label[:100].lower()).split())


def _kind(label: str) -> str:
    """How surely it labels a total: "clear", "doubtful", or "" as for the id `running-total`."""
    if re.search(r"[^\W_][_-][^\W_]", label) and not re.fullmatch(_CLEAR, _tidy(label)):
        if re.fullmatch(r"(?:mean|avg|average|total|overall) (?:score|accuracy)", _tidy(label)):
            return "doubtful"
        return "doubtful" if _IS_CLEAR.fullmatch(_tidy(label)) and " " in label else ""
    if _IS_CLEAR.fullmatch(_tidy(label)):
        return "clear"
    return "doubtful" if _IS_DOUBTFUL.fullmatch(_tidy(label)) else ""


def _figure(text: str) -> float | None:
    try:
        result = parse_result(text)
    except ValueError:
        return None
    if "score" in result:
        return float(result["score"])
    return None if is_blank(text) else float(bool(result["passed"]))


def _summaries(figures: list[float]) -> list[float]:
    if not figures:
        return []
    return [fmean(figures), 100 * fmean(figures), sum(figures), median(figures)]


def _is_among(figure: float, summaries: list[float]) -> bool:
    """Allowing for the rounding that a spreadsheet shows."""
    return any(abs(figure - each) <= max(0.005, 0.01 * abs(each)) for each in summaries)
