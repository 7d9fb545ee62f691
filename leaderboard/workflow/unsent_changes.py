"""A draft may change only a key that a protocol file sends. Other judges keep their verdicts."""

from judging import claimsets, sources
from judging.models import ClaimSet, Judge
from leaderboard.models import Entry, Takeover
from leaderboard.scores.rescore import rescore
from leaderboard.workflow.carry_over import copy_cells, copy_later_rulings


def share_verdicts(draft: ClaimSet) -> None:
    """Copy the cells of judges that are sent the same claim. Repeat it to copy later ones too.

    Call under the benchmark's lock.
    """
    benchmark = draft.benchmark
    released = claimsets.current(benchmark)
    old = {item.claim.digest: item for item in released.listing} if released else {}
    ruled_books: set[int] = set()
    for new in draft.listing:
        before = old.get(new.claim.digest)
        if before is None or before.claim_id == new.claim_id:
            continue
        judges = Judge.objects.filter(kind=Judge.Kind.LLM)
        affected = sources.judges_that_tell_apart(judges, before.tagged, new.tagged)
        continued = Takeover.objects.accepted().filter(benchmark=benchmark, judge__in=affected)
        others = Judge.objects.exclude(pk__in=[judge.pk for judge in affected])
        others = others.exclude(pk__in=continued.values("imported"))
        kept = list(others.values_list("pk", flat=True))
        copy_cells(before.claim, new.claim, kept)
        ruled_books |= copy_later_rulings(before.claim, new.claim, kept)
    entries = Entry.objects.filter(runs__book__in=ruled_books).distinct()
    for board in draft.boards.all() if ruled_books else ():
        for entry in entries.filter(scores__board=board):
            rescore(entry, board)
