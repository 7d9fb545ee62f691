"""Adding entries and records to a checkout, and bringing the files that list them up to date."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from judging.core.errors import InputError, Problem
from judging.core.humanize import counted, listed
from leaderboard.core.export_format.additions import BOARD, MANIFEST
from leaderboard.core.export_format.checkout import Checkout
from leaderboard.core.export_format.entries import EntryFolder
from leaderboard.core.export_format.in_place.changes import Changes
from leaderboard.core.export_format.in_place.json_text import dump_like
from leaderboard.core.export_format.in_place.style import Style
from leaderboard.core.export_format.in_place.website import (
    WEBSITE,
    Facts,
    UnknownLayout,
    Website,
    facts_of,
)
from leaderboard.core.export_format.ledger_files import HEAD, LINES
from leaderboard.core.export_format.packing import File
from leaderboard.core.export_format.results import Results
from leaderboard.core.export_format.verify import BoardRow, board_row, examine, ranked
from leaderboard.core.export_format.writer import Contents, ExportedEntry, published_entry


class Update:
    """Go through `entries`, then `add` what is new, then `finish`."""

    def __init__(self, checkout: Checkout, changes: Changes) -> None:
        self.checkout, self.changes = checkout, changes
        self.style = Style(checkout)
        self.warnings: list[str] = []
        self.new_folders: list[str] = []
        self.updated_files: list[str] = []
        self._before = examine(checkout)
        if self._before.faults:
            raise InputError(self._before.faults)
        if differences := self._before.differences:
            found = counted(len(differences), "difference")
            self.warnings.append(f"verify already finds {found} here. The first: {differences[0]}")
        self._book_keys: dict[str, list[str]] = {}
        self._file_names: dict[str, list[str]] = {}
        self._board: dict[str, BoardRow] = {}
        # By judge: what a website could say about the entries that were there, and the new ones.
        self._known: dict[str, list[Facts]] = defaultdict(list)
        self._new: dict[str, list[Facts]] = defaultdict(list)

    def entries(self) -> Iterator[EntryFolder]:
        for entry in filter(lambda entry: entry.metadata_path, self.checkout.entries([])):
            self.style.learn(entry)
            self._file_names[entry.slug] = list(self.checkout.folder.files(entry.path))
            for judging in entry.judgings:
                results = judging.results
                self._book_keys[entry.slug] = list(results.record.books)
                published = results.verified_entry(self.checkout.definition)
                self._known[published["judge"]].append(
                    facts_of(entry.slug, entry.metadata, published)
                )
                self._note_row(entry.slug, results)
            yield entry

    def add(self, entry: ExportedEntry, contents: Contents) -> None:
        """Add the judge's record, and the entry's folder too if it is not there yet."""
        slug, judge = entry.slug, contents.results.record.judge.name
        files: list[File] = []
        if slug not in self._file_names:
            self._require_free(slug)
            files += self.style.entry_files(entry, contents)
            self.new_folders.append(slug)
        names = self._file_names.setdefault(slug, [])
        suffix = self.style.suffix(judge, names)
        files += self.style.judging_files(entry, contents, suffix, self._book_keys.get(slug, ()))
        for name, data in files:
            self.changes.add(f"submissions/{slug}/{name}", data)
            names.append(name)
        published = published_entry(entry, contents, self.checkout.definition)
        self._new[judge].append(facts_of(slug, entry.metadata, published))
        self._note_row(slug, contents.results)

    def finish(self) -> None:
        if not self._new:
            return
        if self.checkout.folder.has(WEBSITE):
            try:
                self._update_website()
            except UnknownLayout as cause:
                self.warnings.append(f"{WEBSITE} was left as it is. {cause} Add the rows by hand.")
        if self.checkout.manifest:
            self._update_export()
        lists = (WEBSITE, BOARD, MANIFEST)
        self.updated_files = [name for name in lists if name in self.changes.hashes]
        self.changes.apply(self._require_no_new_difference)

    def _require_free(self, slug: str) -> None:
        # Folders that differ only in case are one folder on Windows and macOS.
        submissions = self.checkout.folder.root / "submissions"
        there = [path.name for path in submissions.glob("*")] + self.new_folders
        if clash := next((name for name in there if name.casefold() == slug.casefold()), None):
            raise name_clash(clash)

    def _note_row(self, slug: str, results: Results) -> None:
        manifest = self.checkout.manifest
        if manifest and manifest.judge == results.record.judge.name:
            self._board[slug] = board_row(results, self.checkout.definition)

    def _update_website(self) -> None:
        website = Website(self.checkout.folder.read(WEBSITE))
        judges = website.shown_judges(self._known)
        if not judges:
            judges = list(self._new)[:1]
            if website.rows:
                self.warnings.append(
                    f"{WEBSITE}: Its figures match no record in the checkout. "
                    f"Check that they are from {judges[0]}, like the new rows."
                )
        before = [row.text for row in website.rows]
        for facts in (facts for judge in judges for facts in self._new.get(judge, [])):
            if not website.has_row(facts["slug"]):
                website.add(facts)
        if before != [row.text for row in website.rows]:
            self.changes.replace(WEBSITE, website.content())
        if left_out := [slug for slug in self.new_folders if not website.has_row(slug)]:
            self.warnings.append(
                f"{WEBSITE} shows {listed(judges)}, so it gets no row for {listed(left_out)}."
            )
        if website.unfilled:
            keys = listed(sorted(website.unfilled))
            self.warnings.append(f"{WEBSITE}: The new rows have null for {keys}. Fill these in.")

    def _update_export(self) -> None:
        """Only new and replaced files get a new hash, so an altered file stays detectable."""
        folder = self.checkout.folder
        board, manifest = folder.json(BOARD), folder.json(MANIFEST)
        order = {slug: at for at, slug in enumerate(board["rows"] | self._board)}
        placed = ranked(self._board, self.checkout.definition.method)
        rows = sorted(placed.items(), key=lambda r: (r[1]["rank"], order[r[0]]))
        # An older row keeps its own keys and values, other than its place.
        new = {facts["slug"] for added in self._new.values() for facts in added}
        board["rows"] = {
            slug: row if slug in new else board["rows"].get(slug, row) | _place(row)
            for slug, row in rows
        }
        self.changes.replace(BOARD, dump_like(folder.read(BOARD), board))
        renewed = tuple(f"submissions/{slug}/" for slug in self.new_folders)
        kept = {p: sha for p, sha in manifest["files"].items() if not p.startswith(renewed)}
        manifest["files"] = kept | self.changes.hashes
        # It is not signed again, since the site cannot vouch for the files that were there.
        manifest.pop("ledger_judge", None)
        for name in filter(folder.has, (LINES, HEAD)):
            self.changes.remove(name)
            manifest["files"].pop(name, None)
            if name == LINES:
                self.warnings.append(
                    f"{LINES} and {HEAD} were removed, since they do not cover what was added. "
                    "This export is now unsigned. Make a new export to get a signed one."
                )
        self.changes.replace(MANIFEST, dump_like(folder.read(MANIFEST), manifest))

    def _require_no_new_difference(self) -> None:
        after = examine(Checkout(self.checkout.folder))
        known = {(each.file, each.place) for each in self._before.differences}
        found = [p for p in after.faults + after.differences if (p.file, p.place) not in known]
        if found:
            raise InputError([Problem("Nothing was changed, because verify would fail:"), *found])


def name_clash(name: str) -> InputError:
    cause = "A different entry on the site has this name. Rename this folder, and export again."
    return InputError(cause, file=f"submissions/{name}")


def _place(row: dict[str, Any]) -> dict[str, Any]:
    return {key: row[key] for key in ("rank", "rank_range")}
