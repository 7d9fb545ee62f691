"""A draft may change only a key that a protocol file sends. Other judges keep their verdicts."""

from collections.abc import Iterator

from judging import claimsets, sources
from judging.models import Claim, ClaimSet, Judge
from leaderboard.models import Entry, Takeover
from leaderboard.scores.rescore import rescore
from leaderboard.workflow.carry_over import copy_cells, copy_later_rulings


def _unsent(draft: ClaimSet) -> Iterator[tuple[Claim, Claim, list[int]]]:
    """Each such claim, before and after, with the ids of the judges that are sent it unchanged."""
    benchmark = draft.benchmark
    released = claimsets.current(benchmark)
    old = {item.claim.digest: item for item in released.listing} if released else {}
    for new in draft.listing:
        before = old.get(new.claim.digest)
        if before is None or before.claim_id == new.claim_id:
            continue
        judges = Judge.objects.filter(kind=Judge.Kind.LLM)
        affected = sources.judges_that_tell_apart(judges, before.tagged, new.tagged)
        continued = Takeover.objects.accepted().filter(benchmark=benchmark, judge__in=affected)
        others = Judge.objects.exclude(pk__in=[judge.pk for judge in affected])
        others = others.exclude(pk__in=continued.values("imported"))
        yield before.claim, new.claim, list(others.values_list("pk", flat=True))


def shared_claims(draft: ClaimSet, judge: Judge) -> dict[int, int]:
    """The ids of the claims whose cells `share_verdicts` copies for this judge, old to new."""
    return {old.pk: new.pk for old, new, kept in _unsent(draft) if judge.pk in kept}


def share_verdicts(draft: ClaimSet) -> None:
    """Copy the cells of judges that are sent the same claim. Repeat it to copy later ones too.

    Call under the benchmark's lock.
    """
    ruled_books: set[int] = set()
    for old, new, kept in _unsent(draft):
        copy_cells(old, new, kept)
        ruled_books |= copy_later_rulings(old, new, kept)
    entries = Entry.objects.filter(runs__book__in=ruled_books).distinct()
    for board in draft.boards.all() if ruled_books else ():
        for entry in entries.filter(scores__board=board):
            rescore(entry, board)
