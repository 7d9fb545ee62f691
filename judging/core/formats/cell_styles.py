"""What a cell's style adds to its value: a unit, rounding, a raised digit or a line through it."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

STRUCK = "\ufdd0"  # takes the place of crossed-out words; Unicode keeps it for such private use
_RUN = re.compile(rb"<r><rPr>((?:<[^<>]*/>)*+)</rPr>(<t\b[^<>]*>)([^<]*)</t></r>")
_STRIKE = re.compile(rb'<strike(?: val="(?:1|true)")? ?/>')
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_NOT_DIGITS = r'(?:"[^"]*"|\[[^\]<>=]*\]|[\\_*].|[^"\[\\_*#0?@/;A-Za-z])*?'
_FORMAT = re.compile(
    rf"({_NOT_DIGITS})(General|[#0?][#0?,]*(?<!,))(?:\.([#0?]+))?(,*)({_NOT_DIGITS})(?:;.*)?"
)
# A quoted word, a currency or an escaped sign is shown. A colour or padding is not.
_PIECE = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\\(.)|\[[^\]]*\]|[_*].')
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)
_LONGEST_FORMAT = 255  # Excel's own limit


def with_styled_runs(xml: bytes) -> bytes:
    """openpyxl joins the differently styled parts of a text, which turns 10⁶ into 106."""

    def restyled(run: re.Match[bytes]) -> bytes:
        style, tag, text = run.groups()
        if _STRIKE.search(style):
            text = STRUCK.encode()
        elif b'"superscript"' in style and re.fullmatch(rb"[\d +-]+", text):
            text = text.decode().translate(_RAISED).encode()
        return b"<r>%b%b</t></r>" % (tag, text)

    return _RUN.sub(restyled, xml)


def is_struck(cell: Any) -> bool:
    try:
        return bool(cell.font.strike)
    except IndexError:  # some programs write no fonts
        return False


def shown_number(value: float, number_format: str) -> str | None:
    """Without thousands separators, which vary by country. None for a fraction or other oddity."""
    found = _FORMAT.fullmatch(number_format[:_LONGEST_FORMAT])
    if not found:
        return None
    before, whole, decimals, thousands, after = found.groups("")
    number = Decimal(f"{abs(value):.15g}").scaleb(-3 * len(thousands))
    if "%" in _PIECE.sub("", before + after):
        number = number.scaleb(2)
    if whole == "General":
        digits = f"{number.normalize():f}"
    else:
        rounded = _ROUNDING.quantize(number, Decimal(1).scaleb(-len(decimals)))
        left, _, right = f"{rounded:f}".partition(".")
        right = right.rstrip("0").ljust(decimals.count("0"), "0")
        digits = f"{left.zfill(whole.count('0'))}.{right}".rstrip(".")
    before, after = (_PIECE.sub(r"\1\2\3", each) for each in (before, after))
    return f"{'-' * (value < 0)}{before.lstrip()}{digits}{after.rstrip()}"


def is_month(number_format: str) -> bool:
    """A month is stored as its first day."""
    letters = set(_PIECE.sub("", number_format).lower())
    return letters & set("ymdh") == set("ym")
