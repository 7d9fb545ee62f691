"""Searching a column for what a person typed, with the same result on every database."""

import re
from collections import defaultdict
from functools import cache

from django.db.models import Q

from judging.core.formats.text import composed

_LAST_CASED = 0x1E943
# The letters that an ASCII word can stand for, as in STRASSE and ISTANBUL.
_LIKE_ASCII = "ßẞİı"


def containing(field: str, words: str) -> Q:
    """Case makes no difference in any script, and no character is a wildcard."""
    # SQLite, and PostgreSQL in the C locale, ignore the case of ASCII letters only.
    letters = re.findall("ss|.", _folded(composed(words)), re.DOTALL)
    in_any_case = Q((f"{field}__regex", "".join(map(_in_any_case, letters))))
    if not words.isascii():
        return in_any_case
    # A regular expression is slow on SQLite, so it is kept for the rows that need it.
    unusual = Q(*((f"{field}__contains", letter) for letter in _LIKE_ASCII), _connector=Q.OR)
    return Q((f"{field}__icontains", words)) | (unusual & in_any_case)


def _folded(text: str) -> str:
    """One spelling for all cases. Turkish pairs I with ı and İ with i, so all four are one."""
    plain = re.sub("[İı]", "i", text).replace("ẞ", "ss").replace("ß", "ss")
    return "".join(char.casefold() if len(char.casefold()) == 1 else char for char in plain)


def _in_any_case(letter: str) -> str:
    if letter == "ss":
        return "([sS][sS]|[ßẞ])"
    forms = _forms().get(letter)
    return f"[{letter}{forms}]" if forms else re.escape(letter)


@cache
def _forms() -> dict[str, str]:
    """The other forms of each folded letter. Some have several: σ has Σ and ς."""
    forms: dict[str, str] = defaultdict(str, i="İı")
    for char in map(chr, range(_LAST_CASED + 1)):
        if (folded := char.casefold()) != char:
            forms[folded] += char
    return forms
