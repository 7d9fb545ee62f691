"""When submissions open and close, as people type it in a file or a form."""

import re
from datetime import UTC, datetime, time

from pydantic import TypeAdapter, ValidationError

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# Any number would be read as seconds since 1970, even 2026 or 20261225.
_SHORT_NUMBER = re.compile(r"[+-]?(\d{0,8}|20\d{8}|20\d{10})(\.\d*)?")
_UTC = re.compile(r"(?<![+-]\d\d:\d\d) \(?(?:UTC|GMT)\)?$", re.IGNORECASE)
_BEFORE_OFFSET = re.compile(r"(?<=:\d\d) ?(?:UTC|GMT)?(?=[+-]\d\d:?\d\d$)")
_ISO = TypeAdapter(datetime)


def parse_moment(typed: str, *, closing: bool) -> datetime:
    """UTC unless it has an offset. A date alone means the whole of that day."""
    text = _BEFORE_OFFSET.sub("", _UTC.sub("", typed.strip()))
    try:
        moment = None if _SHORT_NUMBER.fullmatch(text) else _ISO.validate_python(text)
    except ValidationError:
        moment = None
    if moment is None:
        raise ValueError(
            f"{typed.strip()[:40]!r} is not a date in the order year-month-day. Write it like "
            "2027-03-31, 2027-03-31 17:00 (UTC) or 2027-03-31 17:00+02:00."
        )
    if not 1970 <= moment.year <= 9000:
        raise ValueError("The year must be from 1970 to 9000.")
    if closing and _DAY.fullmatch(text):
        moment = datetime.combine(moment, time.max)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
