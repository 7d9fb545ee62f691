"""Results and numbers as text: `pass`, `C`, `0,75`, `80%`, `7/10`."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import TypedDict

from judging.core.formats.numbers import COULD_BE_THOUSANDS

_WORDS = {
    **dict.fromkeys(("pass", "passed", "true", "yes", "y", "correct", "c", "ok"), True),
    **dict.fromkeys(("success", "succeeded", "resolved", "solved", "✓", "✔", "✅"), True),
    **dict.fromkeys(("fail", "failed", "false", "no", "n", "incorrect", "i", "f"), False),
    **dict.fromkeys(("failure", "wrong", "unresolved", "unsolved", "✗", "✘", "❌"), False),
    # Excel saves TRUE and FALSE in its own language.
    **dict.fromkeys(("t", "✔\ufe0f", "wahr", "vrai", "verdadero", "verdadeiro", "vero"), True),
    **dict.fromkeys(("✖\ufe0f", "falsch", "faux", "falso", "ложь"), False),
    "истина": True,
}
_ERRORS = ("error", "errored", "timeout", "timed out", "time-out", "crash", "crashed")
_BLANKS = ("", "-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "none", "null")
_SCORE = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,3})?)\s*(%?)")
_OUT_OF = re.compile(r"([\d.,]+) ?(?:/|out of) ?([\d.,]+)")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(\d+),(\d+)(?![\d.,])")
_POINT_COULD_BE_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![\d.,])")
_POINTS_AND_COMMA = re.compile(r"\d\.\d{3},\d")
_LONGEST_NUMBER = 60
_ROUNDING_ERROR = Decimal("1e-12")
_NOT_A_RESULT = "is not a result. Write pass, fail or a score"


class Result(TypedDict, total=False):
    """The fields of an `Attempt` that one value gives."""

    passed: bool | None
    score: Decimal
    maximum: Decimal
    is_percent: bool
    is_maximum_in_column: bool
    is_error: bool


def is_word(text: str) -> bool:
    return text.lower() in _WORDS or text.lower() in (*_ERRORS, "p")


def is_blank(text: str) -> bool:
    return text.lower() in _BLANKS


def is_verdict(text: str) -> bool:
    return is_blank(text) or is_word(text) or bool(re.fullmatch(r"[01](?:[.,]0+)?", text))


def parse_result(text: str, *, p_means: str = "") -> Result:
    """`P` is "partial" in Inspect's letters, and "pass" beside `F`; `p_means` says which."""
    word = text.lower()
    if word == "p":
        if not p_means:
            raise ValueError("P could mean pass, or partly correct. Write pass or 0.5.")
        word = text = p_means
    if word in _WORDS or word in _BLANKS:
        return {"passed": _WORDS.get(word)}
    if word in _ERRORS:
        return {"passed": False, "is_error": True}
    if out_of := _OUT_OF.fullmatch(word):
        score, maximum = (parse_number(each, _NOT_A_RESULT)[0] for each in out_of.groups())
        return {"passed": None, "score": score, "maximum": maximum}
    score, is_percent = parse_number(text, _NOT_A_RESULT)
    if score > (whole := score.to_integral_value()) > 0 and score - whole < _ROUNDING_ERROR:
        score = whole  # a sum such as 1.0000000000000002 is not above the maximum
    if is_percent:
        return {"passed": None, "score": score, "maximum": Decimal(100), "is_percent": True}
    return {"passed": None, "score": score}


def parse_number(text: str, complaint: str) -> tuple[Decimal, bool]:
    """The number, and whether a % sign follows it."""
    tidy = text.strip().lower().replace("−", "-")
    if len(tidy) > _LONGEST_NUMBER or not (match := _SCORE.fullmatch(tidy)):
        raise ValueError(f"{text[:40]!r} {complaint}.")
    digits = match[1].replace(",", "" if COULD_BE_THOUSANDS.fullmatch(match[1]) else ".")
    return Decimal(digits), bool(match[2])


def is_number(text: str) -> bool:
    return len(text) <= _LONGEST_NUMBER and bool(_SCORE.fullmatch(text.strip().lower()))


def shown(number: Decimal) -> str:
    return f"{float(number):.10g}"


class Notation:
    """How a table writes decimals. "1,250" alone is ambiguous, but one "0,75" settles it."""

    def __init__(self, numbers: Iterable[str]) -> None:
        texts = set(numbers)
        commas = [match[0] for text in texts if (match := _DECIMAL_COMMA.search(text))]
        self.decimal_commas = not all(map(COULD_BE_THOUSANDS.fullmatch, commas))
        self.decimal_points = any("." in text for text in texts)

    def with_points(self, text: str) -> str:
        if _POINTS_AND_COMMA.search(text):
            return text.replace(".", "").replace(",", ".")
        if self.decimal_commas:
            if _POINT_COULD_BE_THOUSANDS.search(text):
                raise _ambiguous(text)
            return _DECIMAL_COMMA.sub(r"\1.\2", text)
        if not self.decimal_points and COULD_BE_THOUSANDS.fullmatch(text.rstrip("% ")):
            raise _ambiguous(text)
        return text


def _ambiguous(text: str) -> ValueError:
    readings = f"{re.sub('[.,]', '', text)} or {text.replace(',', '.')}"
    return ValueError(f"{text} could be {readings}. Write it without a thousands separator.")
