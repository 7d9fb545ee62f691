"""Checking that what is stored still follows from the books, the votes and the rulings."""

from collections import Counter
from collections.abc import Iterator

from portal.ops.drift import records, scores
from portal.ops.snapshot import snapshot


def differences(checked: Counter[str]) -> Iterator[str]:
    """A sentence for each, naming no team. `checked` counts what was looked at, by kind."""
    yield from records.in_files(checked)
    # One moment's view, so that judging which goes on meanwhile is not taken for drift.
    with snapshot():
        yield from records.in_claim_sets(checked)
        yield from records.in_labels()
        yield from records.in_verdicts(checked)
        yield from scores.in_boards(checked)
