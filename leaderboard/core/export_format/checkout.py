"""A NovaMart checkout or an export, read one entry at a time to save memory."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.claimsheets.reading import Choices
from leaderboard.core.export_format.additions import MANIFEST, read_manifest
from leaderboard.core.export_format.definition import read_definition
from leaderboard.core.export_format.entries import RECORD_FILE, EntryFolder, read_entry
from leaderboard.core.export_format.folders import Folder, open_folder
from leaderboard.core.export_format.settings import MAX_RUNS
from leaderboard.core.stats.small_samples import Method
from leaderboard.core.uploads.archives import is_clutter

USUAL_RUNS = 3
_SAMPLED_ENTRIES = 9


class Checkout:
    def __init__(self, folder: Folder, choices: Choices | None = None) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder.read(MANIFEST)) if folder.has(MANIFEST) else None
        if self.manifest and self.manifest.figures_only:
            raise InputError(
                "This export of a sealed benchmark has only figures, with no claims or votes. "
                "Its maintainers can make a full export with export_board --confidential.",
                file=MANIFEST,
            )
        method = self.manifest.method if self.manifest else Method.BOOTSTRAP
        self.definition = replace(read_definition(folder, choices), method=method)
        self.slugs = [
            name
            for name in folder.subfolders("submissions")
            if not (name.lower() == "template" or name.startswith((".", "__")) or is_clutter(name))
        ]

    @cached_property
    def run_count(self) -> int:
        """The number in benchmark.yaml, or else the number of books in most judge records."""
        if self.definition.settings.runs:
            return self.definition.settings.runs
        counts: Counter[int] = Counter()
        for slug in self.slugs[:_SAMPLED_ENTRIES]:
            for name in filter(RECORD_FILE.fullmatch, self.folder.files(f"submissions/{slug}")):
                # A faulty record is reported when its entry is read.
                with suppress(InputError, KeyError, TypeError):
                    counts[len(self.folder.json(f"submissions/{slug}/{name}")["books"])] += 1
        plausible = [USUAL_RUNS, *(count for count in counts if 0 < count <= MAX_RUNS)]
        return max(plausible, key=counts.__getitem__)

    def entry(self, slug: str) -> EntryFolder:
        return read_entry(self.folder, slug, self.definition, self.run_count)

    def entries(self, problems: list[Problem]) -> Iterator[EntryFolder]:
        """Yield each entry that can be read. Add the errors of the others to `problems`."""
        for slug in self.slugs:
            with collecting(problems):
                yield self.entry(slug)


@contextmanager
def open_checkout(path: Path, choices: Choices | None = None) -> Iterator[Checkout]:
    with open_folder(path) as folder:
        yield Checkout(folder, choices)
