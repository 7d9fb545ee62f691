from itertools import product

import pytest

from judging.core.early_stop import is_decided, passes_needed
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
