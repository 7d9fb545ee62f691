import random

import pytest

from judging.core.verdicts import Outcome
from judging.models import Verdict
from judging.rulings import append_ruling
from leaderboard import boards
from leaderboard.access import OPERATOR
from leaderboard.display.rows import row
from leaderboard.models import Board, Score
from leaderboard.scores import standings
from leaderboard.workflow import publish as publishing
from tests.support.factories import make_recorded


def stored():
    listed = Score.objects.filter(is_listed=True).order_by("pk")
    return Board.objects.get(judge__name="recorded").entry_count, list(
        listed.values_list("pk", "ahead", "better", "worse")
    )


def test_standings_kept_step_by_step_equal_a_full_ranking(benchmark):
    chance, entries = random.Random(1), []
    for step in range(24):
        if step % 2 == 0 or step < 6:
            skill = chance.random()
            runs = [["c" if chance.random() < skill else "m" for _ in range(6)] for _ in range(3)]
            entries.append(make_recorded(benchmark, runs))
        elif step % 6 == 1:
            publishing.reject(entries.pop(chance.randrange(len(entries))), OPERATOR, "Copied.")
        else:
            cells = Verdict.objects.filter(book__run__entry=chance.choice(entries), ruled_value="")
            cell = chance.choice(cells.order_by("pk"))
            turned = Outcome.MISSING if cell.value == "correct" else Outcome.CORRECT
            append_ruling(cell, turned, "Read again.", reviewer=None, rulings_seen=0)
        kept = stored()
        standings.rerank(boards.first_board(benchmark))
        assert stored() == kept
    assert kept[0] == len(entries)
    assert any(better for _, _, better, _ in kept[1])


@pytest.mark.parametrize("identity", [True, False])
def test_an_unpublished_row_has_the_rank_that_it_would_take(benchmark, identity):
    make_recorded(benchmark, ["cccccc"] * 3)
    make_recorded(benchmark, ["mmmmmm"] * 3)
    entry = make_recorded(benchmark, ["cccccm", "cccccc", "cccccc"], published=False, model="Wren")
    shown = row(boards.score_of(entry, boards.first_board(benchmark)), identity=identity)
    assert (shown["rank"], shown["rank_range"]) == (2, [1, 2])
    names = [shown[key] for key in ("slug", "system_name", "version", "model")]
    assert names == ([entry.slug, entry.system_name, "", "Wren"] if identity else [None] * 4)
