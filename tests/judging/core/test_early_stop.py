import json
from itertools import product

import pytest

from judging.core.early_stop import StopRule, is_decided, passes_needed
from judging.core.verdicts import Outcome, majority


def sequences(length):
    return product(Outcome, repeat=length)


@pytest.mark.parametrize("passes", range(1, 7))
def test_stopping_gives_the_full_majority_for_every_vote_sequence(passes):
    for sequence in sequences(passes):
        cast = 0
        while further := passes_needed(sequence[:cast], passes):
            cast += further
        assert cast <= passes
        assert majority(sequence[:cast]) == majority(sequence)
        assert not is_decided(sequence[: cast - 1], passes), "a pass was sent for nothing"


@pytest.mark.parametrize("passes", range(1, 6))
def test_a_cell_is_decided_exactly_when_every_ending_agrees(passes):
    for cast in range(passes + 1):
        for votes in sequences(cast):
            endings = {majority(votes + rest) for rest in sequences(passes - cast)}
            assert is_decided(votes, passes) == (len(endings) == 1)


def test_three_of_five_passes_go_out_first():
    assert passes_needed([], 5) == 3
    assert passes_needed(["correct"] * 3, 5) == 0
    assert passes_needed(["correct", "correct", "partial"], 5) == 1


C, P, M = "correct", "partial", "missing"
TWO_AGREEING = StopRule(5, after_agreeing=2)


@pytest.mark.parametrize(
    ("rule", "votes", "taken"),
    [
        (TWO_AGREEING, [C, C, M, M, M], 2),
        (TWO_AGREEING, [C], None),
        (TWO_AGREEING, [M, C, C], None),  # two later votes that agree end nothing
        (TWO_AGREEING, [M, C, C, C, M], 4),
        (TWO_AGREEING, [C, P, M, C, P], 5),
        (StopRule(5, after_agreeing=4), [C, C, C, M, M], 4),
        (StopRule(15, after_agreeing=3), [C, C, M, *[C] * 12], 9),
        (StopRule(5, when_decided=True), [C] * 5, 3),
        (StopRule(5), [C] * 5, 5),
    ],
)
def test_where_a_rule_ends_a_cell(rule, votes, taken):
    assert rule.ends_after(votes) == taken


def test_the_figures_for_two_agreeing_passes_on_novamarts_records(novamart):
    cells = []
    for path in novamart.glob("submissions/*/judge_record*.json"):
        for book in json.loads(path.read_text())["books"].values():
            passes = [book[f"pass{number}"]["verdicts"] for number in range(1, 6)]
            cells += [[each[code] for each in passes] for code in passes[0]]
    pairs = [(votes, votes[: TWO_AGREEING.ends_after(votes)]) for votes in cells]
    changed = [{majority(a), majority(b)} for a, b in pairs if majority(a) != majority(b)]
    split = [len(set(taken)) > 1 for votes, taken in pairs if len(set(votes)) > 1]

    assert round(sum(len(taken) for _, taken in pairs) / len(cells), 2) == 2.12
    assert (len(changed), len(cells), sum(C in pair for pair in changed)) == (5, 1683, 3)
    assert 0.4 < sum(split) / len(split) < 0.6
