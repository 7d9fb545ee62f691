"""A published entry and its cells."""

import shlex
from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse

from judging.core.redacting import redacted
from judging.core.verdicts import Outcome
from judging.models import Ruling, Verdict
from leaderboard.core.uploads.metadata import RUN_FIELDS
from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.cells import Reader
from leaderboard.display.entry_badges import judged_submissions, marks_of
from leaderboard.models import Attachment, Score
from leaderboard.views.texts import book, prompt  # noqa: F401 (they were here in 1.0.0)


@board_page
def entry(request: HttpRequest, scene: Scene, entry_slug: str) -> HttpResponse:
    scene = scene.following(entry_slug, request.GET)
    score = scene.score_or_404(entry_slug)
    entry = score.entry
    placed = entry.scores.filter(basis=scene.basis, is_listed=True).select_related("board")
    on_board = {other.board_id: other for other in placed}
    runs = list(entry.runs.select_related("book").defer("book__text"))
    rulings = Ruling.objects.filter(
        verdict__book__in=[run.book_id for run in runs],
        verdict__judge=scene.board.judge_id,
        verdict__claim__in=scene.board.claim_set.claims,
    )
    return scene.render(
        request,
        "entry",
        "board",
        entry=entry,
        score=score,
        notes=redacted(entry.notes, scene.benchmark.canary),
        runs=len(runs),
        books=list(zip(runs, score.run_recalls, strict=True)),
        reports_usage=any(getattr(run, name) is not None for run in runs for name in RUN_FIELDS),
        level=scene.board.entry_count - 1 - score.better - score.worse,
        marks=marks_of(entry, scene.board.judge),
        judged_submissions=judged_submissions(entry),
        rulings=rulings.aggregate(
            all=Count("pk"),
            after_unsealing=Count("pk", filter=Q(after_unsealing=True)),
            on_own_books=Count("pk", filter=Q(on_own_books=True)),
        ),
        placings=[(scene.on(b), on_board[b.pk]) for b in scene.boards if b.pk in on_board],
        claims=_claim_rows(scene, score, set(rulings.values_list("verdict__claim", flat=True))),
        prompts=entry.attachments.filter(kind=Attachment.Kind.PROMPT),
        # An imported nonce is text from a file, and readers paste this into a shell.
        label_recipe=shlex.quote(f"{entry.nonce}:{entry.id}:1"),
        entry_url=request.build_absolute_uri(scene.url("entry", entry.slug)),
        badge_url=scene.url("badge", entry.slug),
    )


def _claim_rows(scene: Scene, score: Score, ruled: set[int]) -> list[dict[str, Any]]:
    if not scene.sees_claims:
        return []
    by_claim = zip(*score.outcomes, strict=True)
    return [
        {
            "claim": claim,
            "outcomes": outcomes,
            "is_ruled": claim.pk in ruled,
            "is_contradicted": Outcome.CONTRADICTED in outcomes,
            "url": scene.url("cells", score.entry.slug, claim.code),
        }
        for claim, outcomes in zip(scene.board.claim_set.claims, by_claim, strict=True)
    ]


@board_page
def cells(request: HttpRequest, scene: Scene, entry_slug: str, code: str) -> HttpResponse:
    """One claim in each of an entry's books."""
    scene = scene.following(entry_slug, request.GET)
    position = scene.claim_position_or_404(code)
    entry = scene.score_or_404(entry_slug).entry
    claims = scene.board.claim_set.claims
    verdicts = Verdict.objects.filter(judge=scene.board.judge_id, claim=claims[position])
    return scene.render(
        request,
        "cells",
        "board",
        entry=entry,
        claim=claims[position],
        cells=Reader(scene.viewer, entry).cells_among(verdicts),
        elsewhere=[
            scene.on(board)
            for board in scene.boards_of(entry)
            if board != scene.board and board.claim_set_id == scene.board.claim_set_id
        ],
        previous=claims[position - 1] if position else None,
        next=claims[position + 1] if position + 1 < len(claims) else None,
        reviews=scene.has_books and scene.viewer.reviews(scene.benchmark),
    )
