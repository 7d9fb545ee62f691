"""Finds text in a book that looks like the name of a commit, path, table or dashboard.

Only the form is checked here. `reader` decides which mentions are citations.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Mention:
    name: str
    announced: bool  # the book says what it is, as in "commit 1234567" or "table `fees`"
    quoted: bool = False  # written in backticks


_TOKEN = re.compile(r"[\w.<>*{}~@$%/\\:-]++")
_NOT_ONE_NAME = re.compile(r"[*{}@$%<>]|://|\.\.\.")
_PLACEHOLDER_PREFIX = re.compile(r"^(?:<[\w-]+>|\$\{?\w+\}?|~)[./:]")
_HASH = re.compile(
    r"(?<![\w#=$-])(?<!\w\.)(?:(?<!/)|(?<=`/)|(?<=commit/))[0-9a-f]{7,40}(?![\w-]|\.\w)"
)
_SAYS_COMMIT = re.compile(r"\b(?:commits?|git show|sha|revision)[ :`*(/]{1,5}$", re.I)
_SAYS_OTHER_ID = re.compile(
    r"\b(?:id|uuid|ref|session|token|key|run|md5|checksum|colou?r)[ :`*(=\"']{1,5}$", re.I
)
_CONTINUES_LIST = re.compile(r"[` ]{0,2}(?:,|, and|and|/|\+)[` ]{0,3}")
_SAYS_TABLE_BEFORE = re.compile(r"(?:\b(?i:table|view):? \**`|\b(?:FROM|JOIN|INTO|UPDATE) +`?)$")
_SAYS_TABLE_AFTER = re.compile(r"`\** (?:table|view)\b(?!-)")
# A lower-case phrase in quotation marks describes a dashboard rather than naming it.
_NAME = r"(?:`|[\"“](?=[A-Z]))([^\W\d][\w &/'-]{1,60})[`\"”]"
_DASHBOARD = re.compile(rf"\b[Dd]ashboard:? \**{_NAME}|{_NAME}\** [Dd]ashboard\b(?!-)")
_LOOK_BACK = 24


def hashes(text: str) -> Iterator[Mention]:
    listed_until = None
    for match in _HASH.finditer(text):
        before = text[max(0, match.start() - _LOOK_BACK) : match.start()]
        announced = bool(_SAYS_COMMIT.search(before)) or (
            listed_until is not None
            and not match[0].isdigit()
            and bool(_CONTINUES_LIST.fullmatch(text, listed_until, match.start()))
        )
        listed_until = match.end() if announced else None
        if not _SAYS_OTHER_ID.search(before):
            yield Mention(match[0], announced, before.endswith("`"))


def names(text: str) -> Iterator[Mention]:
    """Paths, dotted names and words, without line numbers. Globs, URLs and emails are skipped."""
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        token = match[0]
        quoted = text[start - 1 : start] == "`" == text[end : end + 1]
        follows_sql = text.endswith(("FROM ", "JOIN ", "INTO "), 0, start)
        if len(token) > 300 or (token.isalpha() and not quoted and not follows_sql):
            continue
        if not quoted:
            token = token.removeprefix("**").rstrip(".:").removesuffix("**").rstrip(".:")
        token = _PLACEHOLDER_PREFIX.sub("", token)
        if _NOT_ONE_NAME.search(token) or text[end : end + 1] == "(":
            continue
        said_before = _SAYS_TABLE_BEFORE.search(text, max(0, start - _LOOK_BACK), start)
        announced = said_before or _SAYS_TABLE_AFTER.match(text, end)
        if token := _without_colons(token).replace("\\", "/"):
            yield Mention(token, bool(announced), quoted)


def announced_dashboards(text: str) -> Iterator[str]:
    return (match[1] or match[2] for match in _DASHBOARD.finditer(text))


def _without_colons(token: str) -> str:
    """`app.py:12` and `app.py::main` name the file; `Evidence:app.py` and `abc1234:app.py` too."""
    parts = token.split(":")
    return next((part for part in parts if "." in part or "/" in part), parts[0])
