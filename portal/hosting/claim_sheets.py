"""Shows what was understood of a spreadsheet or pasted list, until the person accepts it.

Nothing is stored meanwhile: the rows travel in the page's form. To use it, call `posted_sheet` on
a form with `claim_files` or `pasted`, and include hosting/claim_sheet.html in the next form.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

from django.core import signing
from django.http import HttpRequest, QueryDict

from judging.core.claim_diff import Change, changes
from judging.core.claims import TaggedClaim
from judging.core.digests import digest_json
from judging.core.errors import InputError, Problem, summarised
from judging.core.formats.claimsheets.columns import Role
from judging.core.formats.claimsheets.grids import Grid, grids_in_file, grids_in_text, is_sheet
from judging.core.formats.claimsheets.ids import Known
from judging.core.formats.claimsheets.reading import Choices, Reading, read_sheet
from judging.core.formats.claimsheets.rows import Row
from judging.core.formats.text import MEGABYTE
from portal.hosting.claim_uploads import ClaimUpload, read_within_limit

_SALT = "claim sheet"
_MOST_CARRIED = 2 * MEGABYTE  # Django takes 2.5 MB of fields in a form
_MOST_SHOWN = 200


@dataclass(frozen=True)
class SheetPreview:
    reading: Reading
    carried: str
    choices: Choices
    earlier: Sequence[TaggedClaim]
    posted: QueryDict

    roles = tuple(Role)

    @property
    def is_accepted(self) -> bool:
        """The person pressed the button to save, on a page that showed these very claims."""
        is_seen = self.posted.get("sheet_seen") == self.fingerprint
        return is_seen and "read_again" not in self.posted and not self.reading.problems

    @property
    def upload(self) -> ClaimUpload:
        return ClaimUpload(self.reading.found(), is_sheet=True)

    @cached_property
    def fingerprint(self) -> str:
        claims = (*self.reading.claims, *self.absent)
        return digest_json([[claim.spec.digest, claim.tags] for claim in claims])

    @property
    def problems(self) -> list[Problem]:
        return summarised(self.reading.problems)

    @cached_property
    def changes(self) -> list[Change]:
        return [change for change in changes(self.earlier, self.reading.claims) if change.after]

    @cached_property
    def absent(self) -> list[TaggedClaim]:
        codes = {claim.spec.code for claim in self.reading.claims}
        return [claim for claim in self.earlier if claim.spec.code not in codes]

    @property
    def retire_others(self) -> bool:
        """At first, a sheet with most of the claims is taken to be the whole list."""
        if self.posted.get("retire_asked"):
            return "retire_others" in self.posted
        return "retire_others" in self.posted or 2 * len(self.absent) < len(self.earlier)

    @property
    def rows(self) -> list[Row]:
        """The first rows, and any later ones that need a look or have a ticked box."""
        rows = self.reading.rows
        odd = [row for row in rows[_MOST_SHOWN:] if row.can_keep or not row.claim]
        odd.sort(key=lambda row: row.number not in self.choices.leave_out | self.choices.keep)
        return rows[:_MOST_SHOWN] + sorted(odd[:_MOST_SHOWN], key=lambda row: row.number)


def posted_sheet(request: HttpRequest, known: Known | None = None) -> SheetPreview | None:
    """None if the request has no sheet or list. Raises an InputError if it cannot be opened."""
    posted, files = request.POST, request.FILES.getlist("claim_files")
    names = [file.name or "" for file in files]
    pasted = posted.get("pasted", "")
    if pasted.strip() and files:
        raise InputError("There is both a file and a pasted list. Send one at a time.")
    if pasted.strip():
        name = "the pasted list"
        grids = grids_in_text(pasted, name)
    elif len(files) == 1 and is_sheet(name := names[0], or_list=True):
        grids = grids_in_file(read_within_limit(files[0], name), name)
    elif files and all(map(is_sheet, names)):
        raise InputError("These are several spreadsheets. Upload one at a time.")
    elif "sheet_rows" in posted:
        name, grids = _unpacked(posted["sheet_rows"])
    else:
        return None
    carried = signing.dumps([name, [asdict(grid) for grid in grids]], salt=_SALT, compress=True)
    if len(carried) > _MOST_CARRIED:
        cause = "There is too much text here. Remove other sheets, or split the claims."
        raise InputError(cause, file=name)
    choices, known = _choices(posted), known or Known()
    reading = read_sheet(name, grids, choices, known)
    return SheetPreview(reading, carried, choices, known.claims, posted)


def _unpacked(carried: object) -> tuple[str, list[Grid]]:
    try:
        name, grids = signing.loads(str(carried), salt=_SALT)
    except signing.BadSignature:
        raise InputError("This page is out of date. Upload the sheet again.") from None
    return name, [Grid(**grid | {"rows": list(map(tuple, grid["rows"]))}) for grid in grids]


def _choices(posted: QueryDict) -> Choices:
    """What was chosen for another sheet, or under other headings, no longer applies."""

    def numbers(name: str) -> frozenset[int]:
        return frozenset(int(each[:9]) for each in posted.getlist(name) if each.isdecimal())

    sheet = posted.get("sheet", "")
    if sheet != posted.get("sheet_shown", ""):
        return Choices(sheet)
    heading_row = min(numbers("heading_row"), default=None)
    if numbers("heading_row") != numbers("heading_row_shown"):
        return Choices(sheet, heading_row)
    roles = {
        name.removeprefix("column_"): Role[role]
        for name in posted
        if name.startswith("column_") and (role := posted.get(name, "")) in Role.__members__
    }
    return Choices(sheet, heading_row, "", roles, numbers("leave_out"), numbers("keep"))
