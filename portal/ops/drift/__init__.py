"""`check_data`: whether the stored data still agrees with the books, the votes and the rulings."""

from collections import Counter
from collections.abc import Iterator

from portal.ops.drift import human_recall, ledger, precision, records, scores
from portal.ops.snapshot import snapshot


def differences(checked: Counter[str]) -> Iterator[str]:
    """A sentence for each difference, naming no team. `checked` counts what was checked."""
    yield from records.in_files(checked)
    # A snapshot, so that judging during the check is not reported as a difference.
    with snapshot():
        yield from records.in_claim_sets(checked)
        yield from records.in_labels()
        yield from records.in_verdicts(checked)
        yield from records.in_statements()
        yield from scores.in_boards(checked)
        yield from ledger.in_ledgers(checked)
        yield from human_recall.in_figures()
        yield from precision.in_figures()
