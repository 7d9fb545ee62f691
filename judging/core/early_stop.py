"""Stopping a cell early, once the remaining votes cannot change its verdict."""

from collections.abc import Sequence
from itertools import count

from judging.core.verdicts import Outcome, majority


def is_decided(votes: Sequence[str], passes: int) -> bool:
    """Whether `majority(votes)` stays the verdict, whatever the rest of the `passes` votes are."""
    if not votes:
        return False
    leader = majority(votes)
    remaining = max(0, passes - len(votes))
    # The best case for another outcome is to get every remaining vote.
    return all(majority([*votes, *[rival] * remaining]) == leader for rival in Outcome)


def passes_needed(votes: Sequence[str], passes: int) -> int:
    """The fewest extra votes that could decide the cell; 0 if it is already decided.

    This many requests can be sent at once without wasting any.
    """
    return next(
        further
        for further in count()
        if any(is_decided([*votes, *[outcome] * further], passes) for outcome in Outcome)
    )
