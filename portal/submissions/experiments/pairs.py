"""Two things that a person may see, under a judge that has scored both."""

from dataclasses import dataclass

from django.db.models import Q
from django.http import Http404, QueryDict

from judging.core.errors import Conflict
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.display.names import full_name
from leaderboard.models import Board, Entry, Score
from portal.submissions.experiments.own_work import board_key, own_entries, scores_of
from portal.submissions.upload.pending import parse_id


@dataclass(frozen=True)
class Pair:
    a: Score
    b: Score
    boards: list[Board]  # all that have both


def find(viewer: Viewer, benchmark: Benchmark, given: str) -> Entry:
    """Own work by its id, or a published entry by its slug."""
    own = own_entries(viewer, Q(pk=parse_id(given), benchmark=benchmark))
    published = benchmark.entries.filter(state=Entry.State.PUBLISHED, slug=given.replace("\0", ""))
    for entry in own or published:
        return entry
    raise Http404(f'"{given[:200]}" is neither work of your teams here nor a published entry.')


def pair_of(viewer: Viewer, a: Entry, b: Entry, query: QueryDict) -> Pair:
    """Under `?judge=` and `?version=`, or else under the best judge that they share."""
    scores = scores_of(viewer, [a, b])
    theirs = {board_key(score.board): score for score in scores[b.pk]}
    shared = [(s, theirs[key]) for s in scores[a.pk] if (key := board_key(s.board)) in theirs]
    judge, version = query.get("judge", ""), query.get("version", "")
    for one, two in shared:
        board = one.board
        if judge in ("", board.judge.name) and version in ("", str(board.claim_set.version)):
            return Pair(one, two, [each.board for each, _ in shared])
    cause = "That judge has not scored both." if shared else "No judge has scored both."
    raise Conflict(" ".join([cause, *(_judges(entry, scores[entry.pk]) for entry in (a, b))]))


def _judges(entry: Entry, scores: list[Score]) -> str:
    judges = ", ".join(str(score.board) for score in scores)
    return f"{full_name(entry)} has {f'a score from {judges}' if judges else 'no score to show'}."
