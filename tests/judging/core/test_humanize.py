from decimal import Decimal

import pytest

from judging.core.humanize import dollars


@pytest.mark.parametrize("kind", [float, Decimal])
@pytest.mark.parametrize(
    ("amount", "written"),
    [
        ("0", "$0.00"),
        ("0.00002", "<$0.0001"),
        ("0.0031", "$0.0031"),
        ("0.01", "$0.01"),
        ("1234.5", "$1,234.50"),
    ],
)
def test_only_what_is_free_reads_as_free(kind, amount, written):
    assert dollars(kind(amount)) == written
