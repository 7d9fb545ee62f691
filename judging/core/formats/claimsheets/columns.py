"""Which row of a sheet has the headings, and what each column holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import median

from judging.core.formats.claimsheets.wording import count_words, ends_sentence, is_heading, plain
from judging.core.formats.workbooks import Records

HEADINGS_WITHIN = 50  # rows that are not blank
TAG_PREFIX = "Tag: "  # makes a tag of a column whose heading would mean something else
_SENTENCE = 3  # words


class Role(StrEnum):
    TEXT = "the claim"
    QUESTION = "a question, put before the claim"
    ID = "the id"
    POINTS = "must include"
    FORBIDDEN = "must not include"
    TRAPS = "traps"
    RUBRIC = "the rubric"
    EVIDENCE = "evidence"
    TAG = "a tag"
    UNUSED = "not used"


_CLAIM = "(claim|fact|statement|finding|assertion|truth)s?"
_HEADINGS = {
    Role.TEXT: rf"((the|key|gold|ground|known|true|business|expected) )?{_CLAIM}"
    r"( text| statement)?|text",
    Role.ID: rf"(({_CLAIM}|question) ?)?(id|code)",
    Role.POINTS: r"(must include|required points?|key points?)( \d+)?|point \d+",
    Role.FORBIDDEN: r"(must not include|forbidden( points?)?)( \d+)?",
    Role.TRAPS: r"traps?( \d+)?",
    Role.RUBRIC: "rubric",
    Role.EVIDENCE: "evidence",
    # Row numbers change when a row is added, so they are no ids.
    Role.UNUSED: rf"({_CLAIM} )?(#|no|nr|n°|num|number)|row|s ?no",
}
_QUESTION = re.compile("q|questions?|prompt|metric|measure|kpi|term")
_ANSWER = re.compile(
    "a|((expected|correct|gold|true|right|reference) )?(answers?|value|definition|meaning)"
)


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    values: list[str]  # the cells under the heading that are not empty
    role: Role = Role.TAG

    @property
    def letter(self) -> str:
        first, second = divmod(self.index, 26)
        return (chr(64 + first) if first else "") + chr(65 + second)

    @property
    def name(self) -> str:
        """Also the name of its tag."""
        return self.heading.removeprefix(TAG_PREFIX) or f"Column {self.letter}"

    @property
    def has_sentences(self) -> bool:
        return _are_sentences(self.values)


def role_of(heading: str) -> Role:
    """What the heading alone says."""
    words = _words(heading)
    return next((role for role, form in _HEADINGS.items() if re.fullmatch(form, words)), Role.TAG)


def is_answer(heading: str) -> bool:
    return bool(_ANSWER.fullmatch(_words(heading)))


def is_plain_tag(heading: str) -> bool:
    words = _words(heading)
    is_paired = _QUESTION.fullmatch(words) or _ANSWER.fullmatch(words)
    return role_of(heading) is Role.TAG and not is_paired and not heading.startswith(TAG_PREFIX)


def names_the_claims(cells: Sequence[str]) -> bool:
    return bool(_named_for_claims(cells))


def find_headings(rows: Records) -> int:
    """The number of the row with the headings, or 0 if there is none."""
    top = rows[:HEADINGS_WITHIN]
    least = min(2, int(median(sum(map(bool, cells)) for _, cells in top)))  # a title has fewer
    top = [row for row in top if sum(map(bool, row[1])) >= least]
    named = [row for n, row in enumerate(top) if _heads_claims(row[1], top[n + 1 :], not n)]
    if least == 1:  # further down, a lone "Facts" is the title of a section
        named = [row for row in named if row in top[:3] or sum(map(bool, row[1])) > 1]
    if named:
        return max(named, key=lambda row: sum(map(bool, row[1])))[0]
    return _row_above_sentences(top, has_several_columns=least > 1)


def _heads_claims(cells: list[str], below: Records, is_first: bool) -> bool:
    """A row of claims may have "Fact" in it too, as its type."""
    places = _named_for_claims(cells)
    if places and is_first and all(count_words(cell) < _SENTENCE for cell in cells):
        return True
    return any(_are_sentences(_under(below, index)) for index in places)


def _row_above_sentences(top: Records, *, has_several_columns: bool) -> int:
    width = max(len(cells) for _, cells in top)
    main = max(range(width), key=lambda index: sum(map(count_words, _under(top, index))))
    values = _under(top, main)
    has_stops = sum(map(ends_sentence, values)) >= 0.7 * len(values)
    most_words = (
        6
        if has_stops and has_several_columns
        else max(2, int(median(map(count_words, values))) // 3)
    )
    found = 0
    for number, cells in top[:-1]:
        text = "".join(cells[main : main + 1])
        if text and is_heading(text, most_words):
            found = number
        elif count_words(text) >= _SENTENCE:
            break
    return found


def guess_columns(headings: Sequence[str], rows: Records) -> list[Column]:
    """If it is not clear which column has the claims, none gets that role."""
    width = max(len(headings), *(len(cells) for _, cells in rows), 0)
    names = [plain(heading) for heading in headings] + [""] * width
    columns = [Column(index, names[index], _under(rows, index)) for index in range(width)]
    columns = [replace(c, role=_role(c)) for c in columns if c.heading or c.values]
    named = [column for column in columns if column.index in _named_for_claims(names)]
    roles = {column.index: Role.TAG for column in named}
    free = [c for c in columns if c.has_sentences and (c.role is Role.TAG or c in named)]
    likely = [column for column in named if column.has_sentences] or free or named
    if not likely and len(columns) == 1 and re.search(r"[^\W\d]", "".join(columns[0].values)):
        likely = columns
    if pair := _question_and_answer(names):
        roles |= dict(zip(pair, (Role.QUESTION, Role.TEXT), strict=True))
    elif len(likely) == 1 and not _are_questions(likely[0]) and (likely[0] in named or not named):
        roles[likely[0].index] = Role.TEXT
    return [replace(column, role=roles.get(column.index, column.role)) for column in columns]


def _role(column: Column) -> Role:
    values = column.values
    if column.heading or len(set(values)) < max(2, len(values)):
        return role_of(column.heading)
    if all(re.fullmatch(r"\d+[.)]?", value) for value in values):
        return Role.UNUSED
    return Role.ID if all(re.fullmatch(r"[A-Za-z]+-\d+", value) for value in values) else Role.TAG


def _named_for_claims(cells: Sequence[str]) -> list[int]:
    named = [index for index, cell in enumerate(cells) if role_of(cell) is Role.TEXT]
    return named or _question_and_answer(cells)


def _question_and_answer(cells: Sequence[str]) -> list[int]:
    """An answer such as "30 days" is no claim without its question."""
    found = [
        [index for index, cell in enumerate(cells) if form.fullmatch(_words(cell))]
        for form in (_QUESTION, _ANSWER)
    ]
    is_pair = all(len(each) == 1 for each in found) and Role.TEXT not in map(role_of, cells)
    return [each[0] for each in found] if is_pair else []


def _words(heading: str) -> str:
    if heading.startswith(TAG_PREFIX) or len(heading) > 100:
        return ""
    return re.sub(r"\(.*\)|[\s_.:*-]+", " ", heading.casefold()).strip()


def _under(rows: Records, index: int) -> list[str]:
    return [cell for _, cells in rows for cell in cells[index : index + 1] if cell]


def _are_sentences(values: Sequence[str]) -> bool:
    """Labels can have several words too, but they repeat."""
    is_varied = 2 * len(set(values)) > len(values)
    return is_varied and median(map(count_words, values)) >= _SENTENCE


def _are_questions(column: Column) -> bool:
    return 2 * sum(value.endswith("?") for value in column.values) > len(column.values)
