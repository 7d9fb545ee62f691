"""Reading and writing a benchmark's settings, claims and estate index."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from judging.core.citations.estate import Estate, read_estate
from judging.core.claims import TaggedClaim, claim_set_digest
from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.claimfiles import is_claim_file, read_claims, write_claims
from judging.core.formats.jsonfile import dump_json
from judging.core.formats.warnings import warn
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


def read_definition(folder: Folder) -> Definition:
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
        paths = [f"claims/{name}" for name in folder.files("claims") if is_claim_file(name)]
        cause = (
            "This file is not read. Claims go in .yaml files, and benchmark.yaml beside claims/."
        )
        warn(
            Problem(cause, f"claims/{name}")
            for name in folder.files("claims")
            if not is_claim_file(name) and _MEANT_AS_CLAIMS.fullmatch(name.rpartition("/")[2])
        )
        found = read_claims(
            {path: folder.read(path) for path in paths}, tasks=settings.kind == "tasks"
        )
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
    return Definition(settings, found.claims, strata, estate)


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
