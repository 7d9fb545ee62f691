"""Reading and writing a benchmark's settings, claims and estate index."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from judging.core.citations.estate import Estate, read_estate
from judging.core.claims import TaggedClaim, claim_set_digest
from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.claimfiles import ClaimFiles, is_claim_file, read_claims, write_claims
from judging.core.formats.claimsheets.grids import grids_in_file
from judging.core.formats.claimsheets.reading import Choices, read_sheet
from judging.core.formats.jsonfile import dump_json
from judging.core.formats.warnings import warn
from judging.core.humanize import listed
from leaderboard.core.export_format import strata_descriptions
from leaderboard.core.export_format.folders import Folder
from leaderboard.core.export_format.settings import (
    SETTINGS,
    Settings,
    read_settings,
    write_settings,
)
from leaderboard.core.stats.small_samples import Method

ESTATE = "estate.json"
# Names that suggest claims or settings, such as billing.yaml.txt, but not a schema or a README.
_MEANT_AS_CLAIMS = re.compile(r"(?![.])(?!.*schema).*\.(ya?ml(\.txt)?|jsonl?|csv|xlsx?)", re.I)


@dataclass(frozen=True)
class Definition:
    settings: Settings
    claims: list[TaggedClaim]
    strata: list[str]
    estate: Estate | None = None
    method: Method = Method.SMALL_SAMPLES
    understood: tuple[str, ...] = ()  # how a sheet was read

    @cached_property
    def codes(self) -> list[str]:
        return sorted(claim.spec.code for claim in self.claims)

    @cached_property
    def tags(self) -> dict[str, dict[str, str]]:
        return {claim.spec.code: claim.tags for claim in self.claims}

    @cached_property
    def digest(self) -> str:
        return claim_set_digest((claim.spec for claim in self.claims), self.estate)

    @property
    def is_tasks(self) -> bool:
        return self.settings.kind == "tasks"


def read_definition(folder: Folder, choices: Choices | None = None) -> Definition:
    problems: list[Problem] = []
    settings, estate = Settings(), None
    settings_file = next(filter(folder.has, (SETTINGS, "benchmark.yml")), "")
    with collecting(problems):
        if settings_file:
            settings = read_settings(folder.read(settings_file), settings_file)
    with collecting(problems):
        if folder.has(ESTATE):
            estate = read_estate(folder.read(ESTATE), ESTATE)
    with collecting(problems):
        found, understood = _read_claims(folder, choices, tasks=settings.kind == "tasks")
        known = sorted({tag for claim in found.claims for tag in claim.tags})
        for tag in settings.strata or []:
            if tag not in known:
                cause = f"No claim has the tag {tag!r}. The tags are: {', '.join(known) or 'none'}."
                problems.append(Problem(cause, settings_file, "strata"))
        if settings.cluster_by and settings.cluster_by not in known:
            cause = f"No task has the tag {settings.cluster_by!r}, so it cannot group them."
            problems.append(Problem(cause, settings_file, "cluster_by"))
        tags = {claim.spec.code: claim.tags for claim in found.claims}
        for cause in strata_descriptions.unknown_names(settings.strata_descriptions or {}, tags):
            problems.append(Problem(cause, settings_file, "strata_descriptions"))
    if problems:
        raise InputError(problems)
    strata = found.strata if settings.strata is None else list(dict.fromkeys(settings.strata))
    return Definition(settings, found.claims, strata, estate, understood=understood)


def _read_claims(
    folder: Folder, choices: Choices | None, *, tasks: bool
) -> tuple[ClaimFiles, tuple[str, ...]]:
    """Beside YAML files, a sheet is something else, such as notes."""
    names = list(folder.files("claims"))
    paths = [f"claims/{name}" for name in names if is_claim_file(name)]
    sheets = [] if paths or tasks else folder.sheets()
    if sheets[1:]:
        cause = f"Several files could have the claims: {listed(sheets)}."
        raise InputError(f"{cause} Give the one file, or put it alone in claims/.")
    cause = (
        "This file is not read. Claims go in .yaml files or else in one spreadsheet, "
        "and benchmark.yaml beside claims/."
    )
    warn(
        Problem(cause, f"claims/{name}")
        for name in names
        if not is_claim_file(name)
        and f"claims/{name}" not in sheets
        and _MEANT_AS_CLAIMS.fullmatch(name.rpartition("/")[2])
    )
    if not sheets:
        if choices and choices != Choices():
            raise InputError("The claims here are not in a sheet. Remove the options for one.")
        return read_claims({path: folder.read(path) for path in paths}, tasks=tasks), ()
    reading = read_sheet(sheets[0], grids_in_file(folder.read(sheets[0]), sheets[0]), choices)
    if reading.problems and not reading.rows:
        options = "--text-column or --heading-row" if reading.grid else "--sheet"
        reading.problems.append(Problem(f"import_benchmark takes your choice as {options}."))
    return reading.found(), tuple(reading.describe())


def write_definition(definition: Definition) -> Iterator[tuple[str, bytes]]:
    in_use = {tag for tags in definition.tags.values() for tag in tags}
    strata = [tag for tag in definition.strata if tag in in_use]
    described = definition.settings.strata_descriptions or {}
    described = strata_descriptions.in_use(described, definition.tags)
    update = {"strata": strata, "strata_descriptions": described or None}
    yield SETTINGS, write_settings(definition.settings.model_copy(update=update))
    for name, data in write_claims(definition.claims).items():
        yield f"claims/{name}", data
    if definition.estate:
        yield ESTATE, dump_json(definition.estate)
