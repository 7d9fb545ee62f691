"""A team's experiments and submissions side by side, with their scores and its baseline.

An experiment appears here as `Experiment.entry`.
"""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.db.models import Prefetch, Q
from django.http import Http404

from judging.models import Benchmark, ClaimSet
from leaderboard.access import Viewer
from leaderboard.boards import by_precedence, released_boards
from leaderboard.models import Board, Entry, Score
from leaderboard.models.boards import BULKY
from leaderboard.models.experiments import Baseline, ExperimentResult
from portal.submissions.experiments.results import score_of


def own_entries(viewer: Viewer, which: Q = Q()) -> list[Entry]:  # noqa: B008 (never changed)
    """Newest first. `which` may use the fields that experiments and entries share."""
    submitted = viewer.submissions().filter(which, team__in=viewer.team_ids, deleted_at=None)
    # Hundreds of them share a benchmark and a team, which a join would load again for each.
    tried = viewer.experiments().filter(which).select_related(None)
    stand_ins = (each.entry for each in tried.prefetch_related("benchmark", "team"))
    found = [*submitted.select_related("team"), *stand_ins]
    return sorted(found, key=lambda entry: entry.created_at, reverse=True)


def own_or_404(viewer: Viewer, entry_id: UUID) -> Entry:
    for entry in own_entries(viewer, Q(pk=entry_id)):
        return entry
    raise Http404(f'Your teams have no experiment or submission "{entry_id}".')


def board_key(board: Board) -> tuple[str, int | None, int]:
    """Two scores can be compared if this is equal. A self-reported judge has no id."""
    return board.judge.name, board.judge_id, board.claim_set_id


def scores_of(
    viewer: Viewer, entries: Sequence[Entry], *, light: bool = False
) -> dict[UUID, list[Score]]:
    """The scores that the viewer may see of their own or of published work, the best judge first.

    `light` ones load their cells on first use.
    """
    benchmarks = {entry.benchmark for entry in entries}
    boards = {benchmark.pk: released_boards(benchmark) for benchmark in benchmarks}
    by_id = {board.pk: board for each in boards.values() for board in each}
    seen = {e.pk: e for e in entries if not e.is_experiment and viewer.sight(e).scores}
    stored = Score.objects.filter(
        Q(is_listed=True) | Q(entry__team__in=viewer.team_ids),
        entry__in=seen,
        board__in=by_id,
        basis=Score.Basis.REVIEWED,
    )
    scores = list(stored.defer(*BULKY) if light else stored)
    for score in scores:
        score.board, score.entry = by_id[score.board_id], seen[score.entry_id]
    tried = {entry.pk: entry for entry in entries if entry.is_experiment}
    results = ExperimentResult.objects.filter(
        experiment__in=viewer.experiments().filter(pk__in=tried)
    )
    claim_set = Prefetch("claim_set", ClaimSet.objects.defer("estate"))
    for result in results.defer("votes").prefetch_related("judge", claim_set):
        entry = tried[result.experiment_id]
        scores.append(score_of(entry, result, boards[entry.benchmark_id]))
    first = [board.judge_id for each in boards.values() for board in by_precedence(each)]

    def preference(score: Score) -> tuple[bool, int, int]:
        board = score.board
        place = first.index(board.judge_id) if board.judge_id in first else len(first)
        return board.judge.is_offline, -board.claim_set.version, place

    found: dict[UUID, list[Score]] = defaultdict(list)
    for score in sorted(scores, key=preference):
        found[score.entry.pk].append(score)
    return found


def score_on(viewer: Viewer, entries: Sequence[Entry], board: Board) -> Score | None:
    """The score on this board of the first of `entries` that has one."""
    found = scores_of(viewer, entries, light=True)
    scores = (score for entry in entries for score in found[entry.pk])
    return next((score for score in scores if board_key(score.board) == board_key(board)), None)


def baseline_ids(viewer: Viewer) -> set[UUID]:
    pinned = Baseline.objects.filter(team__in=viewer.team_ids).values_list("experiment", "entry")
    return {experiment or entry for experiment, entry in pinned}


def baseline_of(viewer: Viewer, benchmark: Benchmark, team_id: int | None) -> Entry | None:
    which = Q(pk__in=baseline_ids(viewer), benchmark=benchmark, team=team_id)
    return next(iter(own_entries(viewer, which)), None)


def pin(entry: Entry) -> None:
    """It replaces the team's earlier baseline on this benchmark."""
    Baseline.objects.update_or_create(
        team=entry.team,
        benchmark=entry.benchmark,
        defaults={
            "experiment_id": entry.pk if entry.is_experiment else None,
            "entry_id": None if entry.is_experiment else entry.pk,
        },
    )


def unpin(entry: Entry) -> None:
    Baseline.objects.filter(Q(experiment=entry.pk) | Q(entry=entry.pk)).delete()
