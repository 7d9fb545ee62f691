import random
from itertools import combinations

import pytest

from leaderboard.core.stats import scoring
from leaderboard.core.stats.concordance import competition_ranks, concordance
from leaderboard.core.stats.scoring import Stratum, Tally
from leaderboard.core.stats.small_samples import Method
from tests.support import recipe


# Powers of two are where `randrange` rejects the most draws.
@pytest.mark.parametrize("claims", [1, 2, 7, 16, 17, 51, 128])
def test_an_interval_has_the_bounds_of_the_plain_recipe(claims):
    counts = random.Random(claims).choices(range(4), k=claims)
    assert Tally(counts, 3).interval(Method.BOOTSTRAP) == recipe.interval(counts, 3)


def test_figures_count_every_claim_and_sort_them_by_id():
    solved = {"b": [True, False], "c": [False, False], "a": [True, True], "d": [False, True]}
    figures = scoring.figures(solved)
    assert Tally.of(solved).counts == [2, 1, 0, 1]
    assert figures.run_recalls == (0.5, 0.5)
    assert (figures.mean_recall, figures.pass_all, figures.pass_any) == (0.5, 0.25, 0.75)


def test_an_interval_that_touches_zero_is_not_resolved():
    gap = scoring.difference(Tally([1, 1, 0, 0, 0, 0], 1), Tally([0] * 6, 1))
    assert gap.ci95[0] == 0 < gap.delta
    assert not gap.resolved


def test_entries_with_different_numbers_of_runs_compare_by_shares():
    gap = scoring.difference(Tally([2] * 6, 2), Tally([1, 1, 1, 2, 2, 2], 4))
    assert (gap.delta, gap.resolved) == (0.625, True)
    assert gap.ci95 == recipe.interval([6, 6, 6, 4, 4, 4], 8)


def test_a_claim_without_the_tag_is_in_no_group():
    tags = {"b": {"area": "kiln"}, "a": {"area": "kiln"}, "c": {}}
    assert scoring.strata(Tally([2, 1, 0], 2), tags, ["area"]) == {
        "area": {"kiln": Stratum(2, 0.75)}
    }


def test_a_tiny_loss_is_not_written_as_minus_zero():
    assert str(scoring.percent(-0.0001)) == "0.0"


def test_concordance_counts_pairs_and_allows_for_ties():
    found = concordance([4, 3, 2, 1], [4, 2, 3, 3])
    assert (found.alike, found.reversed, found.tied) == (3, 2, 1)
    assert found.tau == pytest.approx(1 / (6 * 5) ** 0.5)
    assert concordance([1], [1]).tau is concordance([], []).tau is None


def test_concordance_counts_what_a_look_at_every_pair_would():
    draw = random.Random(0)
    first, second = (draw.choices(range(9), k=75) for _ in range(2))
    scores = list(zip(first, second, strict=True))
    signs = [(a - c) * (b - d) for (a, b), (c, d) in combinations(scores, 2)]
    found = concordance(first, second)
    assert (found.alike, found.reversed, found.tied) == (
        sum(sign > 0 for sign in signs),
        sum(sign < 0 for sign in signs),
        signs.count(0),
    )
    assert competition_ranks([2, 5, 2, 1]) == [2, 1, 2, 4]
