"""Import, export and verify at 100 and 1,000 entries: 51 claims, 5 passes, three 40 KB books."""

import json
import os
import shutil
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.checkouts import write_large_checkout
from tests.support.site import ROOT, Site

SMALL = int(os.environ.get("BENCH_ENTRIES", 100))
VERIFY_ROUNDS = 3  # one is so short that a hiccup decides it
MEASURED = [sys.executable, str(Path(__file__).with_name("measured_command.py"))]


class Sized:
    """A site with so many entries. Exports and checks repeat, to the same work at any size."""

    def __init__(self, folder, entries, **environment):
        self.entries = entries
        self.checkout = write_large_checkout(folder / "checkout", entries, book_bytes=40_000)
        Site(folder, **environment).run("migrate")
        self.site = Site(folder, program=MEASURED, PYTHONPATH=str(ROOT), **environment)
        self.exports = [folder / f"export-{number}" for number in range(10 * SMALL // entries)]

    def load(self):
        return self._mean([("import_benchmark", self.checkout, "--slug=large", "--no-wait")])

    def export(self):
        return self._mean(("export_board", "large", export) for export in self.exports)

    def verify(self):
        return self._mean(("verify", export) for export in VERIFY_ROUNDS * self.exports)

    def _mean(self, commands):
        outputs = [self.site.run(*command).stdout for command in commands]
        assert all(f"{self.entries:,} entries" in output for output in outputs)
        runs = [json.loads(output.splitlines()[-1]) for output in outputs]
        return {key: statistics.mean(figures[key] for figures in runs) for key in runs[0]}


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_ten_times_the_entries(database, request, tmp_path, target):
    def at(entries):
        if database == "SQLite":
            return Sized(tmp_path / str(entries), entries)
        url = request.getfixturevalue("postgres").new_database()
        return Sized(tmp_path / str(entries), entries, DATABASE_URL=url)

    sizes = at(SMALL), at(10 * SMALL)
    measured = {"import": [size.load() for size in sizes]}
    # Side by side, because a shared machine's speed drifts by more than the margin.
    with ThreadPoolExecutor(2) as pool:
        measured["export"] = list(pool.map(Sized.export, sizes))
        measured["verify"] = list(pool.map(Sized.verify, sizes))
    shutil.rmtree(tmp_path)
    for step, (few, many) in measured.items():
        name = f"{step} on {database}, {10 * SMALL:,} entries against {SMALL}"
        times = "{:.1f} s and {:.1f} s".format
        note = f"{times(many['seconds'], few['seconds'])}; CPU {times(many['cpu'], few['cpu'])}"
        target(f"{name}, time", many["seconds"] / few["seconds"], at_most=12, note=note)
        note = f"{many['megabytes']:.0f} MB and {few['megabytes']:.0f} MB"
        target(f"{name}, peak memory", many["megabytes"] / few["megabytes"], at_most=2, note=note)


def test_importing_a_very_long_board(tmp_path, target):
    """On SQLite, with light entries: one run on 100 claims, one vote for each cell, no books."""
    sizes = few, many = 10 * SMALL, 100 * SMALL
    for entries in sizes:
        folder = tmp_path / str(entries)
        write_large_checkout(folder, entries, claims=100, runs=1, passes=1, books=False)
        (folder / "benchmark.yaml").write_text("runs: 1\n")

    def seconds_to_import(entries):
        home = tempfile.mkdtemp(dir=tmp_path)
        Site(home).run("migrate")
        site = Site(home, program=MEASURED, PYTHONPATH=str(ROOT))
        site.timeout = 1800
        output = site.run("import_benchmark", tmp_path / str(entries), "--slug=long").stdout
        assert f"{entries:,} entries" in output
        return json.loads(output.splitlines()[-1])["seconds"]

    # The small import repeats, into an empty site each time, for as long as the large one runs.
    with ThreadPoolExecutor(1) as pool:
        large, small = pool.submit(seconds_to_import, many), [seconds_to_import(few)]
        while not large.done():
            small.append(seconds_to_import(few))
    # The last one ran partly alone.
    long, short = large.result(), statistics.mean(small[:-1] or small)
    shutil.rmtree(tmp_path)
    name = f"import of {many:,} light entries against {few:,}, time"
    target(name, long / short, at_most=12, note=f"{long:.1f} s and {short:.1f} s")
