"""Which entry each trial belongs to. Trials that differ in their set-up are different entries."""

import difflib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, combinations
from pathlib import PurePosixPath

from judging.core.digests import digest_json
from judging.core.errors import InputError, Problem
from judging.core.humanize import listed
from leaderboard.core.graded_tasks import columns
from leaderboard.core.graded_tasks.attempts import (
    Attempt,
    Identity,
    are_whole_runs,
    full_name,
    likeness,
)
from leaderboard.core.graded_tasks.harnesses.terminal_bench import PARENT_FOLDER
from leaderboard.core.graded_tasks.options import UNNAMED, Options

# No plain slug has two hyphens together, so this shows where a variant's part begins.
VARIANT_MARK = "--"
DESCRIBING = ("model", "version", "effort")
_DATE_OR_ID = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d:\d\d|[0-9a-f]{8}")
_KEPT_APART = "are different entries here. If they are one, spell them the same."
_SAY_LITTLE = ("true", "false", "yes", "no", "on", "off", "none", "default")
_MOST_COMPARED = 100  # entries, each with every other
_Parts = dict[str, list[Attempt]]  # by value


@dataclass
class Group:
    """One entry's trials."""

    identity: Identity
    attempts: list[Attempt]
    set_up: dict[str, str] = field(default_factory=dict)
    differs_in: list[str] = field(default_factory=list)  # from others with the same identity
    slug: str = ""

    @property
    def name(self) -> str:
        label = variant_label(self.set_up, self.differs_in)
        return full_name(self.identity) + f" ({label})" * bool(label)


def group_entries(
    attempts: list[Attempt], options: Options, warnings: list[Problem]
) -> list[Group]:
    named = _by_columns(attempts, options, warnings) if options.entry_by else attempts
    if options.only_entry is not None:
        named = [a if a.entry[0] else replace(a, entry=(UNNAMED, *a.entry[1:])) for a in named]
    by_identity: dict[Identity, list[Attempt]] = defaultdict(list)
    for attempt in _with_given_name(named, " ".join(options.entry.split()), warnings):
        by_identity[attempt.entry].append(attempt)
    _join_spellings(by_identity, warnings)
    warnings += _likely_typos(by_identity)
    groups = []
    for identity, slug in _slugs(by_identity).items():
        whole = Group(identity, by_identity[identity], slug=slug)
        variants = [whole] if options.entry_by else _variants(whole)
        if len(variants) > 1:
            keys = list(dict.fromkeys(key for each in variants for key in each.differs_in))
            cause = (
                f"The results of {full_name(identity)} differ in {listed(keys)}, so they are "
                f"{len(variants)} entries. If they are runs of one, give --entry-by."
            )
            warnings.append(Problem(cause))
            taken: set[str] = set()
            for each in variants:
                each.slug = variant_slug(slug, each.set_up, each.differs_in, taken)
                taken.add(each.slug)
        groups += variants
    return groups


def variant_label(set_up: dict[str, str], keys: Iterable[str]) -> str:
    """Such as "duckdb, temperature 0.7". A value that says little alone gets its key."""
    parts = []
    for key in keys:
        value = " ".join(set_up.get(key, "").split())
        value = value if len(value) <= 40 else value[:39] + "…"
        is_clear = re.search(r"[^\W\d]{2}", value) and value.lower() not in _SAY_LITTLE
        parts.append(value if is_clear else f"{key} {value}" if value else f"no {key}")
    return ", ".join(parts)[:90]


def variant_slug(slug: str, set_up: dict[str, str], keys: list[str], taken: Collection[str]) -> str:
    start = slug.partition(VARIANT_MARK)[0] + VARIANT_MARK
    words, digest = plain_slug(variant_label(set_up, keys), 30), digest_json(set_up)[:6]
    if words and start + words not in taken:
        return start + words
    return start + f"{words}-{digest}".lstrip("-")


def value_in(attempt: Attempt, column: str) -> str | None:
    """What a table's column, or a harness's field, says about the trial; None if there is none."""
    path = PurePosixPath(attempt.file)
    about = {"entry": attempt.entry[0], "agent": attempt.entry[0], "model": attempt.entry[1]}
    about |= {"file": path.stem, "folder": path.parent.name, "task_set": attempt.task_set}
    wanted = columns.plain(column)
    for values in (attempt.columns, attempt.tags, attempt.set_up, attempt.about_entry, about):
        for key, value in values.items():
            if columns.plain(key) == wanted:
                return value
    return None


def no_such_column(attempt: Attempt, column: str, flag: str) -> InputError:
    names = [*attempt.columns, *attempt.set_up] or ["agent", "model"]
    cause = f"There is no column {column!r} for {flag}. The columns are: {listed(names, most=30)}."
    return InputError(cause, file=attempt.file)


def _by_columns(
    attempts: list[Attempt], options: Options, warnings: list[Problem]
) -> list[Attempt]:
    chosen = [name.strip() for each in options.entry_by for name in each.split(",") if name.strip()]
    named, found = [], set()
    joined: dict[str, dict[str, None]] = defaultdict(dict)
    for attempt in attempts:
        # A column that is called `entry` always counts.
        keys = dict.fromkeys(["entry"] * ("entry" in attempt.columns) + chosen)
        values = {key: value_in(attempt, key) for key in keys}
        found |= {key for key, value in values.items() if value is not None}
        name = " / ".join(" ".join(value.split()) for value in values.values() if value)
        about = ({"model": attempt.entry[1]} if attempt.entry[1] else {}) | attempt.about_entry
        named.append(replace(attempt, entry=(name, "", ""), has_name=bool(name), about_entry=about))
        joined[name][full_name(attempt.entry)] = None
    if absent := [column for column in chosen if column not in found]:
        raise no_such_column(attempts[0], absent[0], "--entry-by")
    for name, others in joined.items():
        if len(others) > 1:
            cause = f"With --entry-by, {listed(list(others))} are runs of one entry, {name!r}."
            warnings.append(Problem(cause))
    return named


def _with_given_name(attempts: list[Attempt], name: str, warnings: list[Problem]) -> list[Attempt]:
    """--entry names the trials that have no name, or else the only entry that there is."""
    if not name:
        cause = "Nothing here names the entry. Add a column called entry, or give --entry."
        if unnamed := dict.fromkeys(a.file for a in attempts if not a.entry[0]):
            raise InputError(Problem(cause, file) for file in unnamed)
        return attempts
    all_named = all(attempt.has_name for attempt in attempts)
    if all_named and name == UNNAMED:
        return attempts
    if all_named and len({attempt.entry for attempt in attempts}) > 1:
        warnings.append(Problem(f"The files name their entries, so {name!r} was not used."))
        return attempts
    return [
        replace(each, entry=(name, *each.entry[1:])) if all_named or not each.has_name else each
        for each in attempts
    ]


def _join_spellings(by_identity: dict[Identity, list[Attempt]], warnings: list[Problem]) -> None:
    """Names that are nearly the same are one entry, unless both have the same trial."""
    alike = defaultdict(list)
    for identity in by_identity:
        alike[tuple(map(likeness, identity))].append(identity)
    for identities in (each for each in alike.values() if len(each) > 1):
        names = " and ".join(repr(full_name(each)) for each in identities[:5])
        trials = [{(a.run, a.item) for a in by_identity[each]} for each in identities]
        if len(set().union(*trials)) < sum(map(len, trials)):
            cause = f"{names} {_KEPT_APART}"
        else:
            usual = max(identities, key=lambda each: len(by_identity[each]))
            cause = f"{names} were read as one entry, {full_name(usual)!r}."
            for other in (each for each in identities if each != usual):
                by_identity[usual] += [replace(a, entry=usual) for a in by_identity.pop(other)]
        warnings.append(Problem(cause))


def _likely_typos(by_identity: dict[Identity, list[Attempt]]) -> Iterator[Problem]:
    """Similar names are usual, but not when one has just the runs that the other lacks."""
    runs = {full_name(each): {a.run for a in own} for each, own in by_identity.items()}
    numbered = [name for name, own in runs.items() if all(r.isdigit() for r in own)]
    for first, second in combinations(numbered[:_MOST_COMPARED], 2):
        one, other = (likeness(name[:200].rpartition("/")[2]) for name in (first, second))
        has_same_digits = re.findall(r"\d+", one) == re.findall(r"\d+", other)
        could_be_one = has_same_digits and runs[first].isdisjoint(runs[second])
        if could_be_one and difflib.get_close_matches(one, [other], cutoff=0.8):
            yield Problem(f"{first!r} and {second!r} {_KEPT_APART}")


def _variants(whole: Group) -> list[Group]:
    attempts = whole.attempts
    tags = list(dict.fromkeys(key for attempt in attempts for key in attempt.tags))
    groups = [whole]
    for key in dict.fromkeys(key for attempt in attempts for key in attempt.set_up):
        groups = _split(groups, key, lambda a, key: a.set_up.get(key, ""), _differs_in_a_set)
    for key in DESCRIBING:
        groups = _split(groups, key, lambda a, key: a.about_entry.get(key, ""), _has_two_values)
    for key in filter(columns.is_set_up, tags):
        groups = _split(groups, key, _tag, _each_has_most_tasks)
    for key in (key for key in tags if not columns.is_set_up(key)):
        if not columns.is_circumstance(key):
            groups = _split(groups, key, _tag, _each_repeats_the_trials, keep=False)
    for group in groups:
        if PARENT_FOLDER not in group.differs_in:  # the same run may be in another folder next time
            group.set_up.pop(PARENT_FOLDER, None)
    return groups


def _tag(attempt: Attempt, key: str) -> str:
    return attempt.tags.get(key, "")


def _split(
    groups: list[Group],
    key: str,
    value_of: Callable[[Attempt, str], str],
    is_set_up: Callable[[_Parts], bool],
    *,
    keep: bool = True,
) -> list[Group]:
    """With `keep`, a value that all of an entry's trials share is noted in its set-up."""
    split = []
    for group in groups:
        parts: _Parts = defaultdict(list)
        spellings: dict[str, str] = {}
        usual: dict[str, str] = {}
        for attempt in group.attempts:
            if (value := value_of(attempt, key)) not in usual:
                usual[value] = spellings.setdefault(likeness(value), value)
            parts[usual[value]].append(attempt)
        if len(parts) > 1 and is_set_up(parts):
            split += [
                replace(
                    group,
                    attempts=own,
                    set_up=group.set_up | {key: value},
                    differs_in=[*group.differs_in, key],
                )
                for value, own in parts.items()
            ]
            continue
        if keep and len(parts) == 1 and (key not in DESCRIBING or "" not in parts):
            group.set_up[key] = next(iter(parts))
        split.append(group)
    return split


def _differs_in_a_set(parts: _Parts) -> bool:
    """Each of Inspect's tasks has its own arguments, which do not make another entry."""
    sets = Counter(name for own in parts.values() for name in {a.task_set for a in own})
    return max(sets.values()) > 1


def _has_two_values(parts: _Parts) -> bool:
    return len(parts.keys() - {""}) > 1


def _each_has_most_tasks(parts: _Parts) -> bool:
    """Otherwise the column describes the task, or one trial."""
    tasks = [{attempt.item for attempt in own} for own in parts.values()]
    count = len(set().union(*tasks))
    trials = [[(attempt.run, attempt.item) for attempt in own] for own in parts.values()]
    if are_whole_runs(chain(*trials), count):
        return all(are_whole_runs(own, count) for own in trials)
    return min(map(len, tasks)) * 2 > count


def _each_repeats_the_trials(parts: _Parts) -> bool:
    """With a heading that says nothing, only whole blocks of the same trials show a set-up."""
    first, *others = (Counter((a.run, a.item) for a in own) for own in parts.values())
    is_named = all(value and not _DATE_OR_ID.search(value) for value in parts)
    has_tasks = len({item for _, item in first}) > 1 and len(set(first.values())) == 1
    return is_named and has_tasks and all(each == first for each in others)


def plain_slug(name: str, length: int = 150) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.sub(r"[^a-z0-9._]+", "-", "".join(letters).lower())[:length].strip("-._")


def _slugs(identities: Collection[Identity]) -> dict[Identity, str]:
    """Plain slugs, with a digest added to those that would be empty, reserved or shared."""
    both = {identity: possible_slugs(identity) for identity in identities}
    uses = Counter(["", "template", *(plain for plain, _ in both.values())])
    return {each: plain if uses[plain] == 1 else unique for each, (plain, unique) in both.items()}


def possible_slugs(identity: Identity) -> tuple[str, str]:
    """The plain one, and the one with a digest."""
    plain = plain_slug(full_name(identity))
    return plain, f"{plain or 'entry'}-{digest_json(identity)[:6]}"
