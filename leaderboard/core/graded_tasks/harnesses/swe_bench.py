"""SWE-bench: a report's lists of ids, or details for each instance."""

import re
from typing import Any

from judging.core.errors import InputError, Problem
from judging.core.humanize import counted, listed
from leaderboard.core.graded_tasks.attempts import Attempt, Reading
from leaderboard.core.graded_tasks.skimming import as_dict, as_list, as_text, dig
from leaderboard.core.graded_tasks.sources import Source, amount

_NOT_SUBMITTED = "not submitted"
# A later list overrides an earlier one: each gives the result and the reason.
_LISTS = {
    "incomplete_ids": (False, _NOT_SUBMITTED),
    "submitted_ids": (False, ""),
    "completed_ids": (False, ""),
    "unresolved_ids": (False, ""),
    "empty_patch_ids": (False, "empty patch"),
    "error_ids": (None, "error"),
    "resolved_ids": (True, ""),
}
_COMMON_NAMES = ("report", "results", "result", "per_instance_details", "")


def read(source: Source) -> Reading | None:
    document = as_dict(source.document)
    if document.keys() >= {"resolved_ids", "submitted_ids"}:
        return _report(source, document)
    if _are_details(document):
        return _details(source, {"": document})
    if document and all(map(_are_details, document.values())):
        return _details(source, document)
    return None


def _are_details(value: object) -> bool:
    instances = as_dict(value).values()
    return all(isinstance(each, dict) for each in instances) and any(
        "resolved" in each for each in instances
    )


def _name_from_path(source: Source) -> str:
    """A report is named MODEL.RUN_ID.json, and a model's name may have a point, as in gpt-4.1."""
    name = re.sub(r"(?<=.)\.(?:\D[^.]*|\d{6}[^.]*)$", "", source.path.stem)
    return source.path.parent.name or name if name in _COMMON_NAMES else name


def _report(source: Source, report: dict[str, Any]) -> Reading:
    results = {as_text(id_): _LISTS[key] for key in _LISTS for id_ in as_list(report.get(key))}
    entry = (_name_from_path(source), "", "")
    reading = Reading("SWE-bench report")
    reading.attempts = source.each(
        results,
        lambda id_: source.attempt(
            id_, results[id_][0], entry=entry, has_name=False, reason=results[id_][1]
        ),
    )
    total = report.get("total_instances")
    if isinstance(total, int) and total > len(results):
        cause = (
            f"This report counts {total:,} instances, but lists only {len(results):,}, so its "
            "figure would be too high. Add the others to incomplete_ids."
        )
        raise InputError(cause, file=source.name)
    if absent := [id_ for id_, (_, reason) in results.items() if reason == _NOT_SUBMITTED]:
        cause = (
            f"Of {counted(len(results), 'task')}, {len(absent):,} were not submitted: "
            f"{listed(absent, most=3)}. They count as failures, as in SWE-bench's own figure."
        )
        reading.warnings.append(Problem(cause, source.name))
    return reading


def _details(source: Source, by_model: dict[str, Any]) -> Reading:
    def attempt(trial: tuple[str, str]) -> Attempt:
        model, details = as_text(trial[0]), by_model[trial[0]][trial[1]]
        return source.attempt(
            trial[1],
            dig(details, "resolved"),
            entry=(model or name, "", ""),
            has_name=bool(model),
            about_entry={"model": model} if model else {},
            cost=amount(dig(details, "cost"), "a cost"),
        )

    name, instances = _name_from_path(source), next(iter(by_model.values()))
    if list(instances) == [source.path.parent.name]:  # the logs have MODEL/INSTANCE/report.json
        name = source.path.parent.parent.name or name
    trials = ((model, id_) for model, instances in by_model.items() for id_ in instances)
    return Reading("SWE-bench details file", source.each(trials, attempt))
