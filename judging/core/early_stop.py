"""Ending a cell as soon as the passes still to come cannot change its verdict."""

from collections.abc import Sequence

from judging.core.verdicts import Outcome, majority


def is_decided(votes: Sequence[str], passes: int) -> bool:
    """Whether `majority(votes)` is the verdict, however the rest of the `passes` turn out."""
    if not votes:
        return False
    leader = majority(votes)
    remaining = max(0, passes - len(votes))
    # A rival does best by winning every remaining pass.
    return all(majority([*votes, *[rival] * remaining]) == leader for rival in Outcome)


def passes_needed(votes: Sequence[str], passes: int) -> int:
    """The fewest further passes that could decide the cell; 0 once it is decided.

    Fewer cannot decide it, so this many can be sent at once and none is wasted.
    """
    if is_decided(votes, passes):
        return 0
    return next(
        further
        for further in range(1, passes - len(votes) + 1)
        if any(is_decided([*votes, *[outcome] * further], passes) for outcome in Outcome)
    )
