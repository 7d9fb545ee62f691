"""Importing the ratings that people made for a benchmark's repository."""

from judging.core.errors import InputError
from judging.core.formats.labelfiles import LabelRow, read_labels
from judging.core.humanize import counted, listed
from judging.models import ClaimSet
from judging.models.calibration import Label
from leaderboard import labelling
from leaderboard.access import OPERATOR
from leaderboard.core.export_format.folders import Folder

PATHS = ("scoring/judges/validation/labels/labels.csv", "labels.csv")


def import_ratings(folder: Folder, claim_set: ClaimSet, warnings: list[str]) -> str:
    """Say what was added, if anything. A faulty table gives a warning, as no score needs it."""
    path = next(filter(folder.has, PATHS), None)
    if path is None:
        return ""
    try:
        data = folder.read(path)
        rows = _not_seen_before(read_labels(data, path).labels, claim_set)
        slugs = {s.casefold() for s in claim_set.benchmark.entries.values_list("slug", flat=True)}
        lines = {row.line for row in rows if row.entry.casefold() in slugs}
        if absent := [row.entry[:80] for row in rows if row.line not in lines]:
            warnings.append(
                f"{path}: Left out {counted(len(absent), 'rating')} of entries that are not here: "
                f"{listed(sorted(set(absent)))}."
            )
        # Even with no new rating, the table may give stored ones their design.
        imported = labelling.import_labels(
            claim_set, OPERATOR, data, path, lines=lines, from_repository=True
        )
    except InputError as error:
        warnings += [*str(error).splitlines(), f"No rating was imported from {path}."]
        return ""
    if lines:
        return f"{path}: {imported}"
    return (
        f"{path}: Its ratings were already here. {imported.designs}"
        if str(imported.designs)
        else ""
    )


def _not_seen_before(rows: list[LabelRow], claim_set: ClaimSet) -> list[LabelRow]:
    """So a rating that was withdrawn or corrected here, or made before an erratum, stays so."""
    stored = Label.objects.filter(claim__benchmark=claim_set.benchmark, user=None).values_list(
        "book__run__entry__slug", "book__run__number", "claim__code", "rater", "value"
    )
    seen = {(slug.casefold(), run, code.casefold(), *rest) for slug, run, code, *rest in stored}
    return [
        row
        for row in rows
        if (row.entry.casefold(), row.run, row.claim.casefold(), row.rater, row.outcome) not in seen
    ]
