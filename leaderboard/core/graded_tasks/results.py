"""Tasks graded elsewhere, grouped into entries and runs. Items become claims without rubrics."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from judging.core.claims import ClaimSpec, TaggedClaim
from judging.core.digests import digest_json
from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.claimtags import spelled_alike
from judging.core.humanize import listed
from leaderboard.core.export_format.settings import MAX_RUNS
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.results_table import Attempt, read_attempts
from leaderboard.core.uploads.metadata import Metadata, parse_metadata

MAX_GROUPS = 30  # a tag with more values is kept, but is not a stratum

_Identity = tuple[str, str, str]
_Run = dict[str, Attempt]  # by item


@dataclass(frozen=True)
class GradedEntry:
    slug: str
    metadata: Metadata
    runs: list[dict[str, bool]]  # whether each item passed
    # For each run, by item: the score as a share of its maximum, and why the trial failed.
    scores: list[dict[str, float]] = field(default_factory=list)
    reasons: list[dict[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class GradedTasks:
    items: list[TaggedClaim]
    strata: list[str]
    entries: list[GradedEntry]
    warnings: list[str]
    # What was understood, in plain lines: entries, runs, tasks, scale and columns ignored.
    summary: list[str] = field(default_factory=list, compare=False)
    # The options that were used, with what the files showed, such as the maximum score.
    options: Options = Options()


def read_graded(files: Mapping[str, Path | bytes | IO[bytes]], options: Options) -> GradedTasks:
    """Read tables and harnesses' files. The keys are their paths, with `/` between folders.

    Streams must be seekable. Files in a folder that hold no results are passed over.
    """
    data = {
        name: f if isinstance(f, bytes) else f.read_bytes() if isinstance(f, Path) else f.read()
        for name, f in files.items()
    }
    return read_results(
        data,
        pass_mark=options.pass_mark,
        blank_fails=options.blank_fails,
        known_items=options.known_items,
    )


def read_results(
    files: Mapping[str, bytes],
    *,
    pass_mark: str = "",
    blank_fails: bool = False,
    known_items: Sequence[str] = (),
) -> GradedTasks:
    """Every run needs a result for every item, `known_items` too, unless `blank_fails`."""
    problems: list[Problem] = []
    attempts: list[Attempt] = []
    for name, data in files.items():
        with collecting(problems):
            attempts += read_attempts(data, name, pass_mark)
    if problems:
        raise InputError(problems)

    items = sorted({*known_items, *(attempt.item for attempt in attempts)})
    by_entry = defaultdict(list)
    for attempt in attempts:
        by_entry[attempt.entry].append(attempt)
    slugs = _slugs(by_entry)
    entries, blanks, warnings = [], [], []
    for identity, own in by_entry.items():
        with collecting(problems):
            runs = _runs(own)
            blanks += _blanks(runs, items)
            passes = [{i: i in run and bool(run[i].passed) for i in items} for run in runs.values()]
            metadata = _metadata(own, list(runs.values()))
            entries.append(GradedEntry(slugs[identity], metadata, passes))
    if not blank_fails:
        remedy = "Fill in the result, or count it as a failure with --blank-as-fail."
        problems += [replace(blank, cause=f"{blank.cause} {remedy}") for blank in blanks]
    if problems:
        raise InputError(problems)

    warnings += [f"{blank} Counted as a failure." for blank in blanks]
    if len(counts := {len(entry.runs) for entry in entries}) > 1:
        warnings.append(
            f"Entries have from {min(counts)} to {max(counts)} runs. You can compare mean recall, "
            "but not the shares of tasks passed in every run or in any run."
        )
    tags, varying = _tags(attempts)
    if varying:
        warnings.append(f"Columns that vary within an item are not tags: {', '.join(varying)}.")
    claims = [
        TaggedClaim(ClaimSpec(item), {tag: of[item] for tag, of in tags.items() if item in of})
        for item in items
    ]
    strata = [tag for tag, of in tags.items() if len(set(of.values())) <= MAX_GROUPS]
    return GradedTasks(claims, strata, entries, warnings)


def _name(identity: _Identity) -> str:
    return " / ".join(filter(None, identity))


def _plain_slug(name: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.sub(r"[^a-z0-9._]+", "-", "".join(letters).lower())[:150].strip("-._")


def _slugs(identities: Collection[_Identity]) -> dict[_Identity, str]:
    """Plain slugs, with a digest added to those that would be empty, reserved or shared."""
    plain = {identity: _plain_slug(_name(identity)) for identity in identities}
    uses = Counter(["", "template", *plain.values()])
    return {
        identity: slug if uses[slug] == 1 else f"{slug or 'entry'}-{digest_json(identity)[:6]}"
        for identity, slug in plain.items()
    }


def _runs(attempts: list[Attempt]) -> dict[str, _Run]:
    """One entry's runs in order. The keys are the names that messages use for them."""
    runs: dict[str, _Run] = defaultdict(dict)
    repeats: Counter[tuple[str, str]] = Counter()
    problems = []
    numbered = any(attempt.run for attempt in attempts)
    for attempt in attempts:
        repeats[attempt.file, attempt.item] += 1
        unnamed = f"run {repeats[attempt.file, attempt.item]} of {attempt.file}"
        label = f"run {attempt.run}" if numbered else unnamed
        first = runs[label].setdefault(attempt.item, attempt)
        if numbered and not attempt.run:
            cause = "The run is blank here, but not in this entry's other rows. Fill it in."
        elif first is not attempt:
            cause = (
                f"{_name(attempt.entry)} already has a result for {attempt.item} in {label}, "
                f"on line {first.line} of {first.file}. Remove one, or give it another run."
            )
        else:
            continue
        problems.append(Problem(cause, attempt.file, f"line {attempt.line}"))
    if len(runs) > MAX_RUNS:
        cause = f"{_name(attempts[0].entry)} has {len(runs)} runs; the limit is {MAX_RUNS}."
        problems.append(Problem(cause, attempts[0].file))
    if problems:
        raise InputError(problems)
    labels = sorted(runs, key=lambda text: (len(text), text)) if numbered else list(runs)
    return {label: runs[label] for label in labels}


def _blanks(runs: dict[str, _Run], items: list[str]) -> list[Problem]:
    found = []
    for label, run in runs.items():
        first = next(iter(run.values()))
        name = _name(first.entry)
        found += [
            Problem(f"The result of {name} on {a.item} is blank.", a.file, f"line {a.line}")
            for a in run.values()
            if a.passed is None
        ]
        if absent := [item for item in items if item not in run]:
            cause = f"{name} has no row for {listed(absent, most=10)} in {label}."
            found.append(Problem(cause, first.file))
    return found


def _metadata(attempts: list[Attempt], runs: list[_Run]) -> Metadata:
    system, model, plugins = attempts[0].entry
    given = {"system_name": f"{system} + {plugins}" if plugins not in ("", "none") else system}
    for attempt in attempts:
        for key, value in attempt.about_entry.items():
            if given.setdefault(key, value) != value:
                cause = (
                    f"{system} has the {key} {value[:80]} here but {given[key][:80]} earlier. "
                    "If they are two entries, give each its own name."
                )
                raise InputError(cause, file=attempt.file, place=f"line {attempt.line}")
    metadata, _ = parse_metadata({"model": model} | given, attempts[0].file)
    return replace(metadata, model_cost=_totals(runs, "cost"), seconds=_totals(runs, "seconds"))


def _totals(runs: list[_Run], quantity: str) -> tuple[float | None, ...]:
    """Each run's sum, unless a graded row lacks its figure. ADE-bench writes 0 for unknown."""
    totals: list[float | None] = []
    for run in runs:
        figures = [(getattr(attempt, quantity), attempt.passed) for attempt in run.values()]
        complete = all(figure is not None or passed is None for figure, passed in figures)
        total = round(sum(figure or 0 for figure, _ in figures), 8)
        totals.append(total if complete and total else None)
    return tuple(totals) if any(totals) else ()


def _tags(attempts: list[Attempt]) -> tuple[dict[str, dict[str, str]], list[str]]:
    """Each tag's value by item, and the columns that are not constant for an item."""
    tags: dict[str, dict[str, str]] = defaultdict(dict)
    varying = set()
    for attempt, own in zip(attempts, spelled_alike([a.tags for a in attempts]), strict=True):
        for tag, value in own.items():
            if tags[tag].setdefault(attempt.item, value) != value:
                varying.add(tag)
    return {tag: of for tag, of in tags.items() if tag not in varying}, sorted(varying)
