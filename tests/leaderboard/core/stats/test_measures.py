import random

import pytest

from leaderboard.core.stats import ranks, scoring
from leaderboard.core.stats.measures import Measures, Rules, clusters_by
from leaderboard.core.stats.ranks import Standing
from leaderboard.core.stats.scoring import Tally, percent
from leaderboard.core.stats.small_samples import Method
from tests.support import scenarios


def scored(*runs, clusters=None):
    passed = [[share == 1 for share in run] for run in runs]
    return Measures(passed, runs, Rules(clusters=clusters)).scores


@pytest.mark.parametrize(
    ("tally", "expected"),
    [
        # Clopper-Pearson intervals, as tables give them.
        (Tally([1] * 3, 1), [29.2, 100]),
        (Tally([0] * 3, 1), [0, 70.8]),
        (Tally([3] * 10, 3), [69.2, 100]),
        (Tally([1] * 10, 1, 1, [0, 0, 0, 0, 1, 1, 1, 2, 2, 2]), [29.2, 100]),
        (scored([0.9] * 10), [62.2, 93.1]),
    ],
)
def test_an_interval_is_exact_where_the_bootstrap_has_no_width(tally, expected):
    assert [percent(bound) for bound in tally.interval()] == expected
    assert tally.interval(Method.BOOTSTRAP) == (tally.mean_recall,) * 2


@pytest.mark.parametrize("items", [1, 3, 5, 6, 7])
@pytest.mark.parametrize("level", [0, 51])
def test_a_gap_needs_six_differing_items(items, level):
    a, b = Tally([1] * items + [0] * level, 1), Tally([0] * (items + level), 1)
    gap, is_resolved = scoring.difference(a, b), items >= 6
    assert (gap.resolved, gap.differing) == (is_resolved, items)
    assert scoring.difference(b, a).resolved == is_resolved
    assert gap.ci95[0] < gap.ci95[1]
    expected = [Standing(0, 0, is_resolved), Standing(1, is_resolved, 0)]
    assert ranks.standings([a, b]) == expected
    assert [ranks.place(a, [b]).standing, ranks.place(b, [a]).standing] == expected
    if not level:
        assert (gap.ci95[0] > 0) == is_resolved
        assert ranks.standings([a, b], Method.BOOTSTRAP)[0].worse == 1


def test_many_items_of_five_clusters_resolve_nothing():
    clusters = [at // 10 for at in range(50)]
    a, b = scored([0.9] * 50, clusters=clusters), scored([0.1] * 50, clusters=clusters)
    assert not scoring.difference(a, b).resolved
    assert ranks.standings([a, b]) == [Standing(0, 0, 0), Standing(1, 0, 0)]
    assert scoring.difference(scored([0.9] * 50), scored([0.1] * 50)).resolved


def test_equal_entries_may_still_differ_on_unseen_items():
    gap = scoring.difference(Tally([1, 0, 1], 1), Tally([1, 0, 1], 1))
    assert ([percent(bound) for bound in gap.ci95], gap.resolved) == ([-70.8, 70.8], False)


def test_counts_of_0_to_100_do_not_overflow():
    high, low = Tally([90, 95] * 105, 1), Tally([10, 12] * 105, 1)
    assert ranks.standings([high, low]) == [Standing(0, 0, 1), Standing(1, 1, 0)]


def test_equal_means_tie_whatever_their_fractions():
    tallies = [scored([1 / 3] * 3), scored([0.1, 0.2, 0.7]), scored([1, 0, 0], [3 / 7, 4 / 7, 0])]
    assert [standing.rank for standing in ranks.standings(tallies)] == [1, 1, 1]


@pytest.mark.parametrize("most", [17, 27, 32, 96])
@pytest.mark.parametrize("clusters", [None, [at // 2 for at in range(12)]])
def test_rounding_to_points_makes_no_gap(most, clusters):
    def entry(*runs):
        return scored(*([round(x / most, 12) for x in run] for run in runs), clusters=clusters)

    alike = [entry([x] * 12, [14 - x] * 12) for x in range(8)] + [entry([7] * 12)]
    assert len({each.mean_recall for each in alike}) > 1
    assert set(ranks.standings(alike)) == {Standing(0, 0, 0)}
    for each in alike:
        assert ranks.place(each, alike) == ranks.Placing(Standing(0, 0, 0), [], [], [])
        gap = scoring.difference(each, alike[0])
        assert (gap.delta, gap.differing, gap.resolved) == (0, 0, False)
    steady = entry(range(12), range(14, 2, -1))
    assert steady.interval() == pytest.approx(alike[0].interval())
    one_point_more = entry([8] + [7] * 11)
    assert [at.rank for at in ranks.standings([steady, one_point_more])] == [2, 1]


@pytest.mark.parametrize("runs", [[2], [1, 2, 3]])
@pytest.mark.parametrize("digits", [1, 2, 12])
@pytest.mark.parametrize("clusters", [None, [at // 3 for at in range(20)] + [7, 8, 9, 0]])
def test_ranks_of_scores_follow_the_paired_comparisons(runs, digits, clusters, monkeypatch):
    monkeypatch.setattr(ranks, "_FEW", 0)
    chance = random.Random(digits)

    def entry(skill):
        drawn = [[chance.random() ** skill for _ in range(24)] for _ in range(chance.choice(runs))]
        return scored(*([round(x, digits) for x in run] for run in drawn), clusters=clusters)

    tallies = [entry(chance.uniform(0.2, 3)) for _ in range(8)]
    for at, standing in enumerate(ranks.standings(tallies)):
        others = tallies[:at] + tallies[at + 1 :]
        gaps = [scoring.difference(tallies[at], other) for other in others]
        resolved = [gap.delta for gap in gaps if gap.resolved]
        behind = sum(gap.delta < 0 for gap in gaps)
        better = sum(delta < 0 for delta in resolved)
        assert standing == Standing(behind, better, len(resolved) - better)
        assert ranks.place(tallies[at], others).standing == standing


def test_clusters_are_numbered_by_name_and_an_untagged_item_is_alone():
    tags = {"d": {"s": "x"}, "a": {"s": "y"}, "b": {}, "c": {"s": "x"}, "x": {}}
    assert clusters_by("s", tags) == [1, 2, 0, 0, 3]
    assert clusters_by("", tags) is clusters_by("other", tags) is None


def test_clustered_intervals_cover_the_truth_and_plain_ones_do_not():
    assert (len(scenarios.CLUSTERS), len(scenarios.SIZES)) == (210, 146)
    assert scenarios.coverage(400) >= 0.92
    assert scenarios.coverage(200, clusters=None) < 0.9
