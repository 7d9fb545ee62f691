"""Which of a board's entries an import has again, and where their results differ."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

from judging.core.humanize import listed
from judging.core.verdicts import Outcome
from judging.models import Benchmark, Vote
from leaderboard.core.graded_tasks.attempts import likeness
from leaderboard.core.graded_tasks.identities import (
    DESCRIBING,
    VARIANT_MARK,
    plain_slug,
    possible_slugs,
    variant_label,
    variant_slug,
)
from leaderboard.core.graded_tasks.results import SET_UP, GradedEntry, with_variant
from leaderboard.importing.task_boards.records import JUDGE
from leaderboard.models import Entry


@dataclass
class Match:
    stored: Entry
    given: GradedEntry

    @cached_property
    def run_count(self) -> int:
        return self.stored.runs.count()

    @cached_property
    def changed_cells(self) -> dict[int, str]:
        """By id, the task of each stored cell whose result the import changes."""
        votes = Vote.objects.filter(
            verdict__book__run__entry=self.stored, verdict__judge__name=JUDGE
        )
        fields = ("verdict", "verdict__book__run__number", "verdict__claim__code", "value", "score")
        runs, scores, changed = self.given.runs, self.given.scores, {}
        for cell, number, item, value, score in votes.values_list(*fields):
            if number > len(runs):
                continue
            is_rescored = scores and score not in (None, scores[number - 1].get(item))
            if is_rescored or runs[number - 1].get(item) != (value == Outcome.CORRECT):
                changed[cell] = item
        return changed

    @property
    def differs(self) -> bool:
        """Adding runs is no difference."""
        return bool(self.changed_cells) or self.run_count > len(self.given.runs)


@dataclass
class Matches:
    entries: list[GradedEntry] = field(default_factory=list)  # under their slugs on this board
    found: list[Match] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def match_entries(benchmark: Benchmark, given: list[GradedEntry], *, correcting: bool) -> Matches:
    """An entry is found by its name and its set-up. With another set-up, it is a new entry."""
    on_board = list(benchmark.entries.filter(is_imported=True).order_by("slug"))
    stored: dict[str, list[Entry]] = defaultdict(list)
    incoming: dict[str, list[GradedEntry]] = defaultdict(list)
    for entry in on_board:
        stored[_base(entry.slug)].append(entry)
    names = {likeness(entry.system_name): entry.system_name for entry in on_board}
    taken, matches = {entry.slug for entry in on_board}, Matches()
    for each in given:
        base = _base_on_board(each, stored, matches.warnings)
        slug = base + each.slug.removeprefix(_base(each.slug))
        incoming[base].append(replace(each, slug=slug))
    for base, own in incoming.items():
        paired = _pair(stored[base], own, correcting)
        for each in own:
            name = each.metadata.system_name
            if match := paired.get(each.slug):
                # Imported alone, a variant keeps the name that tells it from the others.
                kept = match.stored.system_name
                name = kept if kept.startswith(f"{name} (") and _set_up(match.stored) else name
                each = match.given = _renamed(each, match.stored.slug, name)
                matches.found.append(match)
            elif stored[base]:
                keys = _differing(_set_up(stored[base][0]), each)
                keys = keys or [key for key, value in set_up_of(each).items() if value]
                if VARIANT_MARK not in each.slug:
                    name = with_variant(name, variant_label(set_up_of(each), keys))
                each = _renamed(each, variant_slug(base, set_up_of(each), keys, taken), name)
                matches.warnings.append(
                    f"{name} differs in {listed(keys)} from {stored[base][0].system_name}, which "
                    "is on the board, so it is a new entry."
                )
            elif names.get(likeness(name), name) != name:
                matches.warnings.append(_about_new(name, names[likeness(name)]))
            taken.add(each.slug)
            matches.entries.append(each)
    return matches


def _base_on_board(given: GradedEntry, stored: dict[str, list[Entry]], warnings: list[str]) -> str:
    """`C` and `C++` have one plain slug. Which has it depends on what was imported first."""
    base, (plain, unique) = _base(given.slug), possible_slugs(given.identity)
    if stored.get(unique):
        return unique
    if not stored.get(plain):
        return base
    holder = stored[plain][0]
    ours = _without_variant(given.metadata.system_name, plain)
    theirs = _without_variant(holder.system_name, plain)
    if model := given.identity[1]:
        ours, theirs = f"{ours} / {model}", f"{theirs} / {holder.model}"
    if base != plain:  # another entry of this import has the same plain slug
        return plain if ours == theirs else base
    # If the name no longer gives the slug, the entry was renamed on the board.
    if plain_slug(ours) != plain_slug(theirs) or likeness(ours) == likeness(theirs):
        return plain
    warnings.append(_about_new(ours, theirs))
    return unique


def _without_variant(name: str, slug: str) -> str:
    return name if slug.startswith(plain_slug(name)) else name.rpartition(" (")[0] or name


def _about_new(name: str, similar: str) -> str:
    return (
        f"{name} is a new entry, though the board has {similar}. If they are one, withdraw the "
        "new one and spell them the same."
    )


def _pair(stored: list[Entry], given: list[GradedEntry], correcting: bool) -> dict[str, Match]:
    """By the given slug. An entry from 1.0.0 has no set-up, so its results decide."""
    fitting = []
    for entry in stored:
        for each in given:
            match, keys = Match(entry, each), _differing(_set_up(entry), each)
            is_typo = correcting and set(keys) <= set(DESCRIBING) and not match.differs
            if not keys or is_typo:
                fitting.append(match)

    def doubt(match: Match) -> tuple[bool, int]:
        return _set_up(match.stored) != set_up_of(match.given), len(match.changed_cells)

    paired: dict[str, Match] = {}
    for match in sorted(fitting, key=doubt):
        if match.stored not in [each.stored for each in paired.values()]:
            paired.setdefault(match.given.slug, match)
    return paired


def set_up_of(entry: GradedEntry) -> dict[str, str]:
    return _as_set_up(entry.metadata.extras.get(SET_UP))


def _set_up(entry: Entry) -> dict[str, str]:
    return _as_set_up(entry.extras.get(SET_UP))


def _as_set_up(value: object) -> dict[str, str]:
    return {key: str(each) for key, each in value.items()} if isinstance(value, dict) else {}


def _differing(stored: dict[str, str], given: GradedEntry) -> list[str]:
    """A column that only one of them has tells nothing."""
    own = set_up_of(given)
    return [key for key in own if key in stored and likeness(stored[key]) != likeness(own[key])]


def _base(slug: str) -> str:
    return slug.partition(VARIANT_MARK)[0]


def _renamed(entry: GradedEntry, slug: str, name: str) -> GradedEntry:
    return replace(entry, slug=slug, metadata=replace(entry.metadata, system_name=name))
