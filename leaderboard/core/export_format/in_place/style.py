"""The file names and shapes that a checkout uses, learned from the entries that it has."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import yaml

from judging.core.formats.jsonfile import dump_json, load_json
from judging.core.formats.yamlfile import load_yaml
from leaderboard.core.export_format.additions import PROVENANCE, Rulings, book_name
from leaderboard.core.export_format.checkout import Checkout
from leaderboard.core.export_format.entries import RECORD_FILE, EntryFolder, Judging
from leaderboard.core.export_format.in_place.json_text import dump_like, with_line_ends_of
from leaderboard.core.export_format.packing import File
from leaderboard.core.export_format.records import (
    CONTINUED_BY,
    OCCASIONAL,
    RecordedJudge,
    write_record,
)
from leaderboard.core.export_format.results import Results
from leaderboard.core.export_format.writer import Contents, ExportedEntry, published_entry
from leaderboard.core.uploads.metadata import OTHER_NAMES, Metadata, write_metadata

_TEMPLATE = "submissions/template/metadata.yaml"
# Such a name suits any entry, unlike cx_r1.md.
_PLAIN_NAME = re.compile(r"(?:books?|runs?|trial|attempt|markdown|md|txt|r|[\W\d_])+", re.I)
_RESULT_FILES = ("judge_record", "verified_entry", "verified_verdicts", "rulings")


@dataclass
class _Samples:
    """The files of the newest entries that have each kind of file."""

    suffixes: Counter[str] = field(default_factory=Counter)
    paths: dict[str, tuple[date, str]] = field(default_factory=dict)

    def offer(self, kind: str, day: date | None, path: str) -> None:
        offered = day or date.min, path
        self.paths[kind] = max(offered, self.paths.get(kind, offered))

    def take(self, judging: Judging, day: date | None) -> None:
        match = RECORD_FILE.search(judging.path)
        self.suffixes[match[1] if match else ""] += 1
        self.offer("record", day, judging.path)
        for kind, file in (("entry", judging.entry_file), ("verdicts", judging.verdicts_file)):
            if file:
                self.offer(kind, day, file.path)


class Style:
    def __init__(self, checkout: Checkout) -> None:
        self.folder, self.definition = checkout.folder, checkout.definition
        # An export keeps its own form, since its board.json needs labels and replies.
        self.is_export = checkout.manifest is not None
        self.judges: dict[str, RecordedJudge] = {}
        self._any = _Samples()
        self._by_judge: dict[str, _Samples] = defaultdict(_Samples)
        self._book_files: Counter[tuple[str, ...]] = Counter()
        self._book_keys: Counter[tuple[str, ...]] = Counter()

    def learn(self, entry: EntryFolder) -> None:
        self._any.offer("metadata", entry.date, entry.metadata_path)
        inside = f"{entry.path}/"
        paths = [book.path for book in entry.books if book and book.path.startswith(inside)]
        self._book_files[tuple(path.removeprefix(inside) for path in paths)] += 1
        self._book_keys.update({tuple(each.results.record.books) for each in entry.judgings})
        for judging in entry.judgings:
            judge = judging.results.record.judge
            self.judges.setdefault(judge.name, judge)
            self._any.take(judging, entry.date)
            self._by_judge[judge.name].take(judging, entry.date)

    def suffix(self, judge: str, taken: Sequence[str] = ()) -> str:
        """What follows `judge_record` in this judge's file names, in a folder that has `taken`."""
        own = re.sub(r"[^A-Za-z0-9._-]+", "-", judge)
        used = [suffix for suffix, _ in self._by_judge[judge].suffixes.most_common()]
        fresh = [f"_{own}", *(f"_{own}-{number}" for number in range(2, len(taken) + 3))]
        others = self._any.suffixes
        choices = used + [suffix for suffix in ("", *fresh) if suffix not in others]
        if others and not used:
            choices = [suffix for suffix in choices if suffix]
        names = {name.lower() for name in taken}
        suffix = next(
            suffix
            for suffix in choices
            if not any(f"{kind}{suffix}.json".lower() in names for kind in _RESULT_FILES)
        )
        others[suffix] += 1
        self._by_judge[judge].suffixes[suffix] += 1
        return suffix

    def entry_files(self, entry: ExportedEntry, contents: Contents) -> Iterator[File]:
        """A new folder's files, other than the judges'."""
        names = self._usual(self._book_files, len(contents.books), ".md")
        books = {name: data for name, data in zip(names, contents.books, strict=True) if data}
        if self.is_export:
            yield PROVENANCE, dump_json(entry.provenance.model_dump(mode="json"))
        elif len(books) < len(names):
            books = {}  # only provenance.json could say which run is missing
        yield from books.items()
        yield from contents.prompts.items()
        samples = [_TEMPLATE] * self.folder.has(_TEMPLATE)
        if newest := self._any.paths.get("metadata"):
            samples = [newest[1]]
        sample = self.folder.read(samples[0]) if samples else b""
        given = load_yaml(sample, samples[0]) if samples else None
        keys = list(given) if isinstance(given, dict) else []
        listed = [f"submissions/{entry.slug}/{name}" for name in books if "books" in keys]
        metadata = replace(entry.metadata, prompt_files=(*contents.prompts,), books=(*listed,))
        name = samples[0].rpartition("/")[2] if samples else "metadata.yaml"
        yield name, with_line_ends_of(sample, _metadata_like(keys, metadata))

    def judging_files(
        self, entry: ExportedEntry, contents: Contents, suffix: str, keys: Sequence[str] = ()
    ) -> Iterator[File]:
        """One judge's files. `keys` name the books, if the entry's other records already do."""
        keys = keys or self._usual(self._book_keys, len(contents.books), "")
        results = contents.results.with_book_names(keys)
        judge = results.record.judge.name
        record = json.loads(write_record(results.record, len(results.codes)))
        published = published_entry(entry, contents, self.definition)
        verdicts: dict[str, Any] = results.verified_verdicts()
        like = {kind: self._sample(judge, kind) for kind in ("record", "entry", "verdicts")}
        plain = like["record"] or dump_json([0])
        if like["record"] and not self.is_export:
            record = self._record_like(load_json(plain, ""), record, results, contents.judged_on)
            if like["entry"]:
                known = published | {"track": entry.metadata.track}
                wanted = [*load_json(like["entry"], ""), "date", "carried_over"]
                published = {key: known[key] for key in wanted if key in known}
            if not like["verdicts"]:
                verdicts = {}
            elif any(isinstance(runs, list) for runs in load_json(like["verdicts"], "").values()):
                verdicts = {code: list(runs.values()) for code, runs in verdicts.items()}
        yield f"judge_record{suffix}.json", dump_like(plain, record)
        yield f"verified_entry{suffix}.json", dump_like(like["entry"] or plain, published)
        if verdicts:
            yield f"verified_verdicts{suffix}.json", dump_like(like["verdicts"] or plain, verdicts)
        if results.rulings:
            rulings = Rulings(rulings=list(results.rulings)).model_dump(mode="json")
            yield f"rulings{suffix}.json", dump_like(plain, rulings)

    def _sample(self, judge: str, kind: str) -> bytes:
        """A file of this judge or, if the judge is new here, of any judge."""
        found = (self._by_judge[judge] if judge in self.judges else self._any).paths.get(kind)
        return self.folder.read(found[1]) if found else b""

    def _usual(self, seen: Counter[tuple[str, ...]], runs: int, ending: str) -> Sequence[str]:
        for names, count in () if self.is_export else seen.most_common():
            if len(names) == runs and (count > 1 or all(map(_PLAIN_NAME.fullmatch, names))):
                return names
        return [book_name(run) + ending for run in range(1, runs + 1)]

    def _record_like(
        self, sample: dict[str, Any], ours: dict[str, Any], results: Results, day: date | None
    ) -> dict[str, Any]:
        books = ours.pop("books")
        if results.record.judge.name in self.judges:
            judge = sample.get("judge")
            if isinstance(judge, dict):
                dated = {"verified_at": str(day)} if day and "verified_at" in judge else {}
                kept = {key: value for key, value in judge.items() if key not in OCCASIONAL}
                sample = sample | {"judge": kept | ours["judge"] | dated}
            elif CONTINUED_BY in ours["judge"]:
                sample = sample | {"judge": ours["judge"]}
            for key in ("protocol", "judge_model", "judge"):
                del ours[key]
                ours |= {key: sample[key]} if key in sample else {}
        return {key: ours[key] for key in sample | ours if key in ours} | {
            "books": {name: _passes_like(sample["books"], by) for name, by in books.items()}
        }


def _metadata_like(keys: list[str], metadata: Metadata) -> bytes:
    """These keys in this order, and after them any other that has a value. `contact` is empty."""
    standard = write_metadata(metadata)
    if not keys:
        return standard
    values = {"contact": "", "track": "", "books": []} | yaml.safe_load(standard)
    for old, name in OTHER_NAMES.items():
        if old in keys and name not in keys and name in values:
            values[old] = values.pop(name)
    order = [key for key in keys if key in values]
    order += [key for key, value in values.items() if value and key not in keys]
    return "".join(f"{key}: {_flow(values[key])}\n" for key in order).encode()


def _flow(value: object) -> str:
    """One line of YAML, with text in quotes."""
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    style = '"' if isinstance(value, str) else None
    text = yaml.safe_dump(value, default_style=style, allow_unicode=True, width=math.inf)
    return text.removesuffix("...\n").strip()


def _passes_like(sample_books: dict[str, Any], passes: dict[str, Any]) -> dict[str, Any]:
    """The same keys for the votes, the same parts in each, and the claims in the same order."""
    samples = next(filter(None, sample_books.values()), None)
    if samples is None:
        return passes
    first = min(samples, key=lambda key: (len(key), key))
    prefix = first.rstrip("0123456789")
    digits = first.removeprefix(prefix)
    shift, sample = int(int(digits) == 0), samples[first]
    written = {}
    for key, content in passes.items():
        votes = content["verdicts"]
        ordered = {code: votes[code] for code in sample["verdicts"] | votes if code in votes}
        number = str(int(key.removeprefix("pass")) - shift).zfill(len(digits))
        parts = {part: content[part] for part in sample if part in content}
        written[prefix + number] = parts | {"verdicts": ordered}
    return written
