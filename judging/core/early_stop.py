"""When a cell has enough votes. Judging, estimates, scores, import and `verify` all ask here."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from judging.core.verdicts import Outcome, majority


@dataclass(frozen=True)
class StopRule:
    """A judge's rule. Every `votes` below is one cell's votes, in the order of their passes."""

    passes: int
    when_decided: bool = False
    # End when the first passes, this many, all agree, or else once the majority is decided.
    after_agreeing: int = 0

    def is_met(self, votes: Sequence[str]) -> bool:
        if len(votes) >= self.passes:
            return True
        if not self.after_agreeing:
            return self.when_decided and is_decided(votes, self.passes)
        if len(set(votes[: self.after_agreeing])) == 1:
            return len(votes) >= self.after_agreeing
        return is_decided(votes, self.passes)

    def still_needs(self, votes: Sequence[str] = ()) -> int:
        """The fewest extra votes that could end the cell."""
        return next(
            further
            for further in count()
            if any(self.is_met([*votes, *[outcome] * further]) for outcome in Outcome)
        )

    def ends_after(self, votes: Sequence[str]) -> int | None:
        """How many of these votes the rule takes, or None if it needs more."""
        return next((n for n in range(1, len(votes) + 1) if self.is_met(votes[:n])), None)

    def __str__(self) -> str:
        if self.after_agreeing:
            agreeing = f"stopping when the first {self.after_agreeing} agree"
            return f"up to {self.passes}, {agreeing} or the majority is decided"
        if self.when_decided:
            return f"up to {self.passes}, stopping when the majority is decided"
        return str(self.passes)


def is_decided(votes: Sequence[str], passes: int) -> bool:
    """Whether `majority(votes)` stays the verdict, whatever the rest of the `passes` votes are."""
    if not votes:
        return False
    leader = majority(votes)
    remaining = max(0, passes - len(votes))
    # The best case for another outcome is to get every remaining vote.
    return all(majority([*votes, *[rival] * remaining]) == leader for rival in Outcome)


def passes_needed(votes: Sequence[str], passes: int) -> int:
    """The fewest extra votes that could decide the majority; 0 if it is already decided."""
    return StopRule(passes, when_decided=True).still_needs(votes)
