import random

import pytest

from leaderboard.core.stats import ranks, scoring
from leaderboard.core.stats.ranks import Standing
from leaderboard.core.stats.scoring import Tally
from tests.support import recipe


def board(entries, claims, runs):
    chance = random.Random(entries)

    def tally(skill, count):
        return Tally(
            [sum(chance.random() < skill for _ in range(count)) for _ in range(claims)], count
        )

    tallies = [tally(chance.random(), chance.choice(runs)) for _ in range(entries - 1)]
    return [*tallies, tallies[0]]


@pytest.mark.parametrize("runs", [[3], [1, 3, 5]])
def test_standings_are_those_of_a_plain_loop(runs):
    tallies = board(6, 9, runs)
    expected = [Standing(*counts) for counts in recipe.standings(tallies)]
    assert ranks.standings(tallies) == expected
    assert any(standing.better for standing in expected)


@pytest.mark.parametrize(("claims", "runs"), [(51, [3]), (120, [3]), (20, [2, 3, 7])])
def test_placing_one_entry_agrees_with_ranking_all_and_with_the_paired_test(claims, runs):
    tallies = board(70, claims, runs)
    for index, standing in list(enumerate(ranks.standings(tallies)))[::6]:
        own, others = tallies[index], tallies[:index] + tallies[index + 1 :]
        placing = ranks.place(own, others)
        gaps = [scoring.difference(own, other) for other in others]
        assert placing.standing == standing
        assert placing.better == [i for i, gap in enumerate(gaps) if gap.resolved and gap.delta < 0]
        assert placing.worse == [i for i, gap in enumerate(gaps) if gap.resolved and gap.delta > 0]


def test_a_lone_entry_is_first():
    assert ranks.standings([]) == []
    assert ranks.place(Tally([1, 0], 1), []).standing.rank_range(1) == (1, 1)


@pytest.mark.parametrize(("claims", "runs"), [(4, [1]), (51, [3]), (120, [3]), (20, [2, 3, 7])])
def test_the_bounds_that_speed_up_a_long_board_change_no_standing(claims, runs, monkeypatch):
    monkeypatch.setattr(ranks, "_FEW", 0)
    tallies = board(60, claims, runs)
    placed = [ranks.place(t, tallies[:i] + tallies[i + 1 :]) for i, t in enumerate(tallies)]
    assert ranks.standings(tallies) == [placing.standing for placing in placed]
