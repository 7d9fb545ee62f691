"""Import, export and verify at 100 and 1,000 entries: 51 claims, 5 passes, three 40 KB books."""

import json
import os
import shutil
import statistics
import sys
from pathlib import Path

import pytest

from tests.support.checkouts import write_large_checkout
from tests.support.site import ROOT, Site

SMALL = int(os.environ.get("BENCH_ENTRIES", 100))
MEASURED = [sys.executable, str(Path(__file__).with_name("measured_command.py"))]


def measure(folder, entries, **environment):
    checkout = write_large_checkout(folder / "checkout", entries, book_bytes=40_000)
    Site(folder, **environment).run("migrate")
    site = Site(folder, program=MEASURED, PYTHONPATH=str(ROOT), **environment)

    def run(*arguments):
        output = site.run(*arguments).stdout
        assert f"{entries:,} entries" in output
        return json.loads(output.splitlines()[-1])

    def mean(runs):
        return {key: statistics.mean(figures[key] for figures in runs) for key in runs[0]}

    # The same work at both sizes, or one lucky second on a shared machine would set the ratio.
    exports = [folder / f"export-{number}" for number in range(10 * SMALL // entries)]
    measured = {
        "import": run("import_benchmark", checkout, "--slug=large", "--no-wait"),
        "export": mean([run("export_board", "large", export) for export in exports]),
        "verify": mean([run("verify", export) for export in exports]),
    }
    shutil.rmtree(folder)
    return measured


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_ten_times_the_entries(database, request, tmp_path, target):
    def at(entries):
        if database == "SQLite":
            return measure(tmp_path / str(entries), entries)
        url = request.getfixturevalue("postgres").new_database()
        return measure(tmp_path / str(entries), entries, DATABASE_URL=url)

    small, large = at(SMALL), at(10 * SMALL)
    for step in small:
        few, many = small[step], large[step]
        name = f"{step} on {database}, {10 * SMALL:,} entries against {SMALL}"
        times = "{:.1f} s and {:.1f} s".format
        note = f"{times(many['seconds'], few['seconds'])}; CPU {times(many['cpu'], few['cpu'])}"
        target(f"{name}, time", many["seconds"] / few["seconds"], at_most=12, note=note)
        note = f"{many['megabytes']:.0f} MB and {few['megabytes']:.0f} MB"
        target(f"{name}, peak memory", many["megabytes"] / few["megabytes"], at_most=2, note=note)
