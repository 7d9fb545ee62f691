"""Searching a column for what a person typed, with the same result on every database."""

import re

from django.db.models import Q

from judging.core.formats.text import composed


def containing(field: str, words: str) -> Q:
    """Case makes no difference, and no character is a wildcard."""
    if words.isascii():
        return Q((f"{field}__icontains", words))
    # SQLite, and PostgreSQL in the C locale, ignore the case of ASCII letters only.
    return Q((f"{field}__regex", "".join(map(_in_any_case, composed(words)))))


def _in_any_case(char: str) -> str:
    forms = sorted({form for form in (char, char.lower(), char.upper()) if len(form) == 1})
    return f"[{''.join(forms)}]" if len(forms) > 1 else re.escape(char)
