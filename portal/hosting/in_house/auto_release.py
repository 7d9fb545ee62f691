"""Releasing each change of the claims by itself, where `Benchmark.auto_release` is set."""

from collections import defaultdict
from contextlib import suppress

from django.db import transaction

from judging import benchmarks, claimsets
from judging.core.claim_diff import changes
from judging.core.errors import Refusal
from judging.core.humanize import listed
from judging.models import Benchmark, ClaimSet
from leaderboard.access import OPERATOR, Viewer
from leaderboard.workflow import release_claims, switch_judge


def release_waiting() -> None:
    drafts = ClaimSet.objects.filter(released_at=None, discarded_at=None)
    wanted = Benchmark.objects.filter(auto_release=True, claim_sets__in=drafts, loose_ends=None)
    for benchmark in wanted:
        with suppress(Refusal):  # the draft stays, and releasing it by hand shows the cause
            release_if_ready(benchmark)


@transaction.atomic
def release_if_ready(benchmark: Benchmark, by: Viewer = OPERATOR) -> None:
    """Free judging starts here. Paid judging waits for a maintainer, who sees its estimate."""
    benchmarks.lock(benchmark)
    benchmark.refresh_from_db()
    draft = claimsets.open_draft(benchmark)
    if draft is None or not benchmark.auto_release:
        return
    boards = release_claims.carried_boards(benchmark)
    paid = [board for board in boards if board.runner.is_paid]
    # A release would pay to judge these again.
    approved = switch_judge.covered_by_approval(benchmark)
    if any(release_claims.followers(board).filter(pk__in=approved).exists() for board in paid):
        return
    if any(release_claims.awaited(board, draft).exists() for board in paid):
        return
    if draft.boards.filter(judge__in=[board.judge for board in boards]).count() < len(boards):
        release_claims.judge_changes(draft, by)
    if not release_claims.obstacle(draft):
        release_claims.release(draft, by, _erratum(draft))


def _erratum(draft: ClaimSet) -> str:
    released = claimsets.current(draft.benchmark)
    if released is None:
        return ""
    codes = defaultdict(list)
    for change in changes(released.tagged, draft.tagged):
        codes[change.kind].append(f"`{change.code}`")
    lines = [f"{kind.capitalize()}: {listed(each)}." for kind, each in codes.items()]
    return " ".join(lines) or "The estate index changed."
