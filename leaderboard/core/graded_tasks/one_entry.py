"""Choosing one entry from files that may hold several, as a team's submission does."""

from judging.core.errors import InputError
from judging.core.humanize import counted, listed
from leaderboard.core.graded_tasks.identities import Group

_MOST_OFFERED = 200


class SeveralEntries(InputError):
    def __init__(self, cause: str, names: list[str]) -> None:
        super().__init__(cause)
        self.names = names


def choose(groups: list[Group], wanted: str) -> tuple[list[Group], list[str]]:
    """The entry with this name, or the only one; and the names to choose from, if there are any."""
    names = [group.name for group in groups[:_MOST_OFFERED]]
    plain = " ".join(wanted.split())
    chosen = [group for group in groups if plain in ("", " ".join(group.name.split()))]
    if len(chosen) == 1:
        return chosen, names if len(groups) > 1 else []
    found = f"hold {counted(len(groups), 'entry', 'entries')}: {listed(names, most=10)}."
    if not chosen:
        found = f"have no entry {plain[:200]!r}. They {found}"
    raise SeveralEntries(f"These files {found} Choose one with --entry.", names)
