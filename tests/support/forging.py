"""A dishonest host: it changes an export, then rebuilds the figures, the chain and the manifest."""

import json
import shutil

from judging.core.formats.jsonfile import dump_json
from leaderboard.core.export_format.checkout import open_checkout
from leaderboard.core.export_format.ledger_files import HEAD, LINES, ExportedLedger
from leaderboard.core.export_format.verify import board_row, ranked
from leaderboard.core.ledger import kinds
from leaderboard.core.ledger.lines import NO_LINE, Line, next_line
from tests.support.checkouts import edit_json, regenerate_manifest


class Forger:
    def __init__(self, export, root):
        self.root = shutil.copytree(export, root)
        self.manifest = self.read("manifest.json")
        self.benchmark = self.read(HEAD)["benchmark"]
        self.lines = list(map(Line.model_validate_json, (root / LINES).read_bytes().splitlines()))

    def read(self, name):
        return json.loads((self.root / name).read_text())

    def edit(self, slug, name, change):
        edit_json(self.root / "submissions" / slug / name, change)

    def provenance(self, slug):
        return self.read(f"submissions/{slug}/provenance.json")

    def lines_of(self, slug, kind=kinds.OfEntry):
        """The entry's open lines, leaving out those of other boards."""
        entry, judge = self.provenance(slug)["entry_id"], self.manifest["ledger_judge"]
        return [
            line
            for line in self.lines
            if isinstance(said := line.content, kind)
            and (said.entry, getattr(said, "judge", judge)) == (entry, judge)
        ]

    def remove(self, lines):
        self.lines = [line for line in self.lines if line not in lines]

    def close(self, lines):
        self.lines = [line.closed() if line in lines else line for line in self.lines]

    def reword(self, line, content):
        line.opening = type(line.opening)(
            **line.opening.model_dump() | {"content": content.model_dump(mode="json")}
        )
        line.commitment = line.opening.commitment

    def append(self, content, slug=None, **options):
        last, nonce = self.lines[-1], self.provenance(slug)["nonce"] if slug else ""
        self.lines.append(next_line(last, last.time, content, nonce=nonce, **options))
        return self.lines[-1]

    def drop_folder(self, slug):
        shutil.rmtree(self.root / "submissions" / slug)

    def change_vote(self, slug):
        """Turn one cell's verdict round. Returns the `Judged` content that fits the new votes."""
        old = self.lines_of(slug, kinds.Judged)[-1].content
        books = self.read(f"submissions/{slug}/judge_record.json")["books"]
        code, vote = max(books["book_r2"]["pass1"]["verdicts"].items())
        for recorded in books["book_r2"].values():
            recorded["verdicts"][code] = "missing" if vote == "correct" else "correct"
            recorded.pop("claim_recall", None)
            if reply := recorded.get("replies", {}).get(code):
                reply["verdict"] = recorded["verdicts"][code]
        self.edit(slug, "judge_record.json", lambda record: record.update(books=books))
        votes = [
            (run, code, int(number.removeprefix("pass")), vote, None)
            for run, passes in enumerate(books.values(), 1)
            for number, recorded in passes.items()
            for code, vote in recorded["verdicts"].items()
        ]
        return kinds.Judged.of(old.entry, old.version, old.judge, votes)

    def finish(self, keys):
        """Make everything agree again, and sign it with these keys."""
        if not self.manifest["figures_only"]:
            self._recompute_figures()
        previous = NO_LINE
        for number, line in enumerate(self.lines, 1):
            line.number, line.previous = number, previous
            previous = line.hash
        ledger = ExportedLedger(self.benchmark, self.manifest["ledger_judge"], self.lines, keys)
        (self.root / LINES).write_bytes(ledger.write_lines())
        (self.root / "manifest.json").write_bytes(dump_json(self.manifest))
        regenerate_manifest(self.root)
        (self.root / HEAD).write_bytes(ledger.write_head(self.read("manifest.json")))
        regenerate_manifest(self.root)
        return self.root

    def _recompute_figures(self):
        rows = {}
        with open_checkout(self.root) as checkout:
            definition = checkout.definition
            for entry in checkout.entries(problems := []):
                for judging in entry.judgings:
                    results, folder = judging.results, self.root / entry.path
                    figures = judging.entry_file.content | results.verified_entry(definition)
                    (folder / "verified_entry.json").write_bytes(dump_json(figures))
                    verdicts = dump_json(results.verified_verdicts())
                    (folder / "verified_verdicts.json").write_bytes(verdicts)
                    rows[entry.slug] = board_row(results, definition)
                    if said := entry.provenance.registration:
                        said.checks = said.checked(results.measures(definition).tallies, None)
                        provenance = dump_json(entry.provenance.model_dump(mode="json"))
                        (folder / "provenance.json").write_bytes(provenance)
        assert problems == []
        (self.root / "board.json").write_bytes(dump_json({"rows": ranked(rows, definition.method)}))
