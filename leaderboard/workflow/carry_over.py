"""Keeping the verdicts on claims whose evidence alone has changed, without judging them again."""

from typing import Any

from judging import claimsets, jobs
from judging.copies import copy_of, copy_verdicts
from judging.core.claim_diff import differs_only_in_evidence
from judging.models import Claim, ClaimSet, Job, Ruling, Verdict
from leaderboard.boards import ensure_board
from leaderboard.models import Board, Entry
from leaderboard.scores import standings
from leaderboard.scores.rescore import rescore

_UNDECIDED = {"value": "", "ruled_value": ""}


def claims_to_carry(draft: ClaimSet) -> list[tuple[Claim, Claim]]:
    """Each changed claim, before and after. Empty if a claim is new, or changed in another way."""
    released = claimsets.current(draft.benchmark)
    old = {item.claim.code: item for item in released.listing} if released else {}
    pairs = []
    for new in draft.listing:
        before = old.get(new.claim.code)
        if before and before.claim_id == new.claim_id:
            continue
        if before is None or not differs_only_in_evidence(before.tagged, new.tagged):
            return []
        pairs.append((before.claim, new.claim))
    return pairs


def has_carried_verdicts(earlier: ClaimSet, claim_set: ClaimSet) -> bool:
    """Whether a version was released with verdicts carried over from the one before it."""
    changed = claim_set.listed_claims.exclude(claim__listings__claim_set=earlier)
    return Verdict.objects.filter(claim__in=changed.values("claim"), is_carried=True).exists()


def carry(pairs: list[tuple[Claim, Claim]], boards: list[Board], draft: ClaimSet) -> None:
    """Give the draft a copy of each board. Call under the benchmark's lock."""
    for job in draft.jobs.filter(state__in=Job.UNFINISHED, books__is_scratch=False).distinct():
        jobs.cancel(job)
    for old, new in pairs:
        copy_cells(old, new, [board.judge_id for board in boards], is_carried=True)
    for board in boards:
        moved = ensure_board(draft, board.judge)
        moved.judged_on = board.judged_on
        moved.save(update_fields=["judged_on"])
        for entry in Entry.objects.filter(pk__in=board.scores.values("entry")):
            rescore(entry, moved, rank=False)
        standings.rerank(moved)


def copy_later_rulings(old: Claim, new: Claim, judges: list[int]) -> set[int]:
    """Copy the rulings made since `copy_cells`, and return the ids of their books."""
    books = set()
    later = Ruling.objects.filter(verdict__claim=old, verdict__judge__in=judges)
    for ruling in later.select_related("verdict"):
        cells = new.verdicts.filter(book=ruling.verdict.book_id, judge=ruling.verdict.judge_id)
        if cell := cells.exclude(rulings__sequence=ruling.sequence).first():
            copy_of(ruling, verdict_id=cell.pk).save()
            cells.update(ruled_value=ruling.value)
            books.add(cell.book_id)
    return books


def copy_cells(old: Claim, new: Claim, judges: list[int], **changed: Any) -> None:
    """A cell that was already judged on the new claim keeps that verdict."""
    _copy_ratings(old, new)
    for configuration in new.benchmark.configurations.all():
        configuration.copy_votes(old, new)
    on_new = new.verdicts.filter(judge__in=judges, book__is_scratch=False)
    judged = set(on_new.exclude(**_UNDECIDED).values_list("book", "judge"))
    on_new.filter(**_UNDECIDED).delete()
    decided = old.verdicts.filter(judge__in=judges, book__is_scratch=False).exclude(**_UNDECIDED)
    originals = (each for each in decided if (each.book_id, each.judge_id) not in judged)
    copy_verdicts(originals, with_rulings=True, claim_id=new.pk, **changed)


def _copy_ratings(old: Claim, new: Claim) -> None:
    """A copy belongs to the same import as its original, and is withdrawn with it."""
    rated = set(new.labels.values_list("book", "user", "rater"))
    for label in old.labels.order_by("pk").prefetch_related("imports", "withdrawals"):
        if (label.book_id, label.user_id, label.rater) not in rated:
            copy = copy_of(label, claim_id=new.pk)
            copy.save()
            copy.imports.add(*label.imports.all())
            copy.withdrawals.add(*label.withdrawals.all())
