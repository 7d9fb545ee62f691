"""Import, export and verify at 100 and 1,000 entries: 51 claims, 5 passes, three 40 KB books."""

import json
import os
import shutil
import statistics
import sys
import threading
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
    """On SQLite. Each entry has 51 claims, three runs, one vote for each cell and no books."""

    def seconds_to_import(entries):
        folder = tmp_path / str(entries)
        checkout = write_large_checkout(folder / "checkout", entries, passes=1, books=False)
        times = []
        # The small import repeats, each time into an empty site, while the large one runs.
        while not times or not is_large_done.is_set():
            home = folder / str(len(times))
            Site(home).run("migrate")
            site = Site(home, program=MEASURED, PYTHONPATH=str(ROOT))
            output = site.run("import_benchmark", checkout, "--slug=long").stdout
            assert f"{entries:,} entries" in output
            times.append(json.loads(output.splitlines()[-1])["seconds"])
            if entries == 100 * SMALL:
                break
        return statistics.mean(times)

    is_large_done = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        small = pool.submit(seconds_to_import, 10 * SMALL)
        try:
            many = seconds_to_import(100 * SMALL)
        finally:
            is_large_done.set()
    few = small.result()
    shutil.rmtree(tmp_path)
    name = f"import of {100 * SMALL:,} entries without books against {10 * SMALL:,}, time"
    target(name, many / few, at_most=12, note=f"{many:.1f} s and {few:.1f} s")
