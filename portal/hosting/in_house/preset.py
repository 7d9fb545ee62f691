"""The settings of an in-house benchmark, and what becomes of them when it stops being private."""

from collections.abc import Iterator, Mapping
from typing import Any

from judging.core.errors import Problem
from judging.core.humanize import listed
from judging.models import Benchmark
from leaderboard.models import Entry, Flag

# These trust everyone who can upload, so only a private benchmark may have them.
PRIVATE_ONLY = {"has_teams": False, "flags_hold": False, "auto_release": True}
_NO_WAITING = {"auto_publish": True, "quota_submissions": 0}
PRESET = {"visibility": Benchmark.Visibility.PRIVATE, "run_count": 1} | PRIVATE_ONLY | _NO_WAITING


def is_in_house(benchmark: Benchmark) -> bool:
    return any(getattr(benchmark, name) == value for name, value in PRIVATE_ONLY.items())


def undone_by(benchmark: Benchmark, changed: Mapping[str, Any]) -> dict[str, Any]:
    """The usual values that come back when `changed` opens an in-house benchmark to strangers."""
    if "visibility" not in changed or not is_in_house(benchmark):
        return {}
    return {
        name: Benchmark._meta.get_field(name).get_default()  # type: ignore[union-attr]
        for name, value in (PRIVATE_ONLY | _NO_WAITING).items()
        if getattr(benchmark, name) == value and name not in changed
    }


def problems(benchmark: Benchmark, changed: Mapping[str, Any]) -> Iterator[Problem]:
    if changed.get("visibility", benchmark.visibility) == Benchmark.Visibility.PRIVATE:
        return
    for name, value in PRIVATE_ONLY.items():
        if changed.get(name) == value:
            yield Problem("Only a private benchmark can change this.", place=name)
    if "visibility" in changed and (names := _shown_despite_a_flag(benchmark)):
        yield Problem(
            f"An open flag would have kept these off a public board: {listed(names)}. "
            "Clear the flags under Review, or take these entries off the board first.",
            place="visibility",
        )


def _shown_despite_a_flag(benchmark: Benchmark) -> list[str]:
    if benchmark.visibility != Benchmark.Visibility.PRIVATE:
        return []
    flags = Flag.objects.filter(kind__in=Flag.HOLDS_PUBLICATION, cleared_at=None)
    entries = benchmark.entries.filter(state=Entry.State.PUBLISHED, is_imported=False)
    if benchmark.flags_hold:  # it may have been off when these documents were added
        entries = entries.filter(team=None)
    return sorted(entry.system_name for entry in entries.filter(pk__in=flags.values("entry")))
