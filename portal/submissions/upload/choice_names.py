"""A team's choices about its result files are flags of the command, and fields of the API."""

import re


def as_fields(message: str) -> str:
    """The readers' messages name flags."""
    flags = r"(?<![\w-])--(entry-by|entry|missing-as-fail)(?![\w-])"
    return re.sub(flags, lambda flag: f"the field `{flag[1].replace('-', '_')}`", message)


def as_flags(message: str) -> str:
    fields = r"the field `(entry_by|entry|missing_as_fail)`"
    return re.sub(fields, lambda field: f"--{field[1].replace('_', '-')}", message)
