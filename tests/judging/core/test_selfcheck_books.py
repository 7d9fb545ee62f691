import pytest

from judging.core.claims import ClaimSpec
from judging.core.offline import OfflineJudge
from judging.core.selfcheck_books import probes, why_bundled

CLAIM = ClaimSpec(
    "A",
    text="The nightly ledger export skips refunded invoices.",
    points=("Refunded invoices are absent from the ledger export.",),
    forbidden=("The export holds every invoice.",),
)


def test_a_sound_claim_passes_its_probes():
    verdicts = [
        (probe.expected, OfflineJudge(probe.book).judge(CLAIM).verdict)
        for probe in probes(CLAIM, with_contradictions=False)
    ]
    assert verdicts == [("correct", "correct"), ("missing", "missing")]


def test_each_forbidden_point_is_probed_where_the_judge_can_see_contradictions():
    *_, last = probes(CLAIM, with_contradictions=True)
    assert (last.book, last.expected) == ("The export holds every invoice.\n", "contradicted")


@pytest.mark.parametrize(
    ("point", "why"),
    [
        ("Fees rose in May; refunds fell in June.", "It makes 2 statements."),
        ("Fees rose. Refunds fell.", "It makes 2 statements."),
        ("The job was paused and never resumed.", "It joins two statements."),
        ("Gross is 1,200.50 over 31 orders from 12 users.", "It asks for 3 figures."),
        ("Fees and refunds are in cents.", ""),
        ("Gross is 1,200.50 on 2024-05-01 (accept 1,200; or 1.2k).", ""),
        ("The cap is 15 euros; accept 14 to 16.", ""),
        ("Totals in shop.orders exclude tax, e.g. VAT.", ""),
    ],
)
def test_points_that_bundle_facts_are_told_apart(point, why):
    assert why_bundled(point) == why
