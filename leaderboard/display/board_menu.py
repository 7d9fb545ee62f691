"""The menu that switches a page to another judge or version."""

from dataclasses import dataclass
from itertools import groupby

from django.http import HttpRequest

from judging.models import ClaimSet
from leaderboard.display.board_context import Scene
from leaderboard.display.parameters import with_query
from leaderboard.models import Board


@dataclass(frozen=True)
class Version:
    claim_set: ClaimSet
    # Each board with the URL of this page on it.
    boards: list[tuple[Board, str]]
    previews: list[tuple[Board, str]]


def versions(request: HttpRequest, scene: Scene, boards: list[Board]) -> list[Version]:
    """The boards that are worth a visit, by version, the newest first."""
    # The rows differ on another board, so a link to it starts at the first page.
    state = {name: values for name, values in request.GET.lists() if name != "page"}

    def is_offered(board: Board) -> bool:
        is_new = board.claim_set.version == scene.latest_version and not scene.is_aside(board)
        return bool(board.entry_count) or is_new or board == scene.board

    def version(claim_set: ClaimSet, own: list[Board]) -> Version:
        own.sort(key=lambda board: (board != scene.main_board, -board.entry_count))
        links = [(b, with_query(request.path, {**state, **scene.on(b).query})) for b in own]
        previews = [link for link in links if scene.is_aside(link[0])]
        return Version(claim_set, [link for link in links if link not in previews], previews)

    grouped = groupby(filter(is_offered, boards), key=lambda board: board.claim_set)
    return [version(claim_set, list(own)) for claim_set, own in grouped]
