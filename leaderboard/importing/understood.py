"""What `import_benchmark` says about the files before it imports them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from judging.core.errors import InputError
from judging.core.formats.labelfiles import read_labels
from judging.core.humanize import counted, listed
from leaderboard.core.export_format.checkout import Checkout
from leaderboard.core.export_format.verify import Findings
from leaderboard.importing import ratings

# Their values are long or secret, or are shown elsewhere.
_NAMED_ONLY = {"description", "brief", "links", "citation", "strata_descriptions", "canary"}


def describe(checkout: Checkout, findings: Findings) -> Iterator[str]:
    definition = checkout.definition
    specs = [claim.spec for claim in definition.claims]
    yield from definition.understood
    if definition.is_tasks:
        yield f"Read {counted(len(specs), 'task')}."
    else:
        yield (
            f"Read {counted(len(specs), 'claim')}, with "
            f"{counted(sum(len(spec.points) for spec in specs), 'required point')}, "
            f"{counted(sum(len(spec.forbidden) for spec in specs), 'forbidden point')} and "
            f"{counted(sum(len(spec.traps) for spec in specs), 'trap')}. "
            f"An entry has {counted(checkout.run_count, 'run')}."
        )
    if definition.strata:
        yield f"Strata: {listed(definition.strata, 20)}."
    if tags := {tag for own in definition.tags.values() for tag in own} - {*definition.strata}:
        yield f"Other tags, which do not affect scores: {listed(sorted(tags), 20)}."
    settings = definition.settings.model_dump(exclude_none=True, exclude={"kind", "runs", "strata"})
    if settings:
        yield f"Settings: {'; '.join(_setting(*each) for each in settings.items())}."
    entries = counted(len(findings.slugs), "entry", "entries")
    names = f": {listed(findings.slugs)}" if findings.slugs else ""
    yield f"Read {entries} and {counted(findings.records, 'judge record')}{names}."
    if path := next(filter(checkout.folder.has, ratings.PATHS), None):
        with suppress(InputError):  # the import reports it
            yield f"{path}: {read_labels(checkout.folder.read(path), path).summary}"


def _setting(key: str, value: object) -> str:
    if isinstance(value, datetime):
        moment = value.astimezone(UTC)
        return f"{key} {moment.day} {moment:%B %Y, %H:%M} UTC"
    return key if key in _NAMED_ONLY else f"{key} {value}"
