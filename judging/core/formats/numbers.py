"""Numbers that can be read two ways, wherever they are typed."""

import re

# 1,250 may be one number, a decimal or two numbers.
COULD_BE_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)")
_POINT_GROUPS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")


class Ambiguous(ValueError):
    """The value can be read in two ways."""


def check_whole_number(typed: object) -> None:
    """Libraries read `32.000` as 32, but in much of the world it is 32000."""
    if isinstance(typed, str) and _POINT_GROUPS.fullmatch(text := typed.strip()):
        raise Ambiguous(
            f"{text[:40]!r} can be read two ways, as a point may mark decimals or thousands. "
            f"Write a whole number with no point, such as {text.replace('.', '')[:40]}."
        )
