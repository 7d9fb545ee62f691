"""Times that name their zone are read, and digits that could be a date are not seconds."""

from datetime import UTC, datetime

import pytest

from judging.core.formats.moments import parse_moment


@pytest.mark.parametrize("time", ["17:00 UTC", "17:00 (UTC)", "19:00 +02:00", "19:00 GMT+02:00"])
def test_a_zone_may_follow_a_space(time):
    moment = parse_moment(f"2027-03-31 {time}", closing=True)
    assert moment == datetime(2027, 3, 31, 17, tzinfo=UTC)


@pytest.mark.parametrize(
    "typed", ["2027033117", "2027-03-31 17:00 CST", "2027-03-31 17:00+02:00 UTC"]
)
def test_what_can_be_read_two_ways_is_refused(typed):
    with pytest.raises(ValueError, match="Write it like 2027-03-31"):
        parse_moment(typed, closing=True)
