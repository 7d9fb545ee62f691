"""Import, export and verify at 100 and 1,000 entries: 51 claims, 5 passes, three 40 KB books."""

import json
import os
import shutil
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
    steps = {
        "import": ("import_benchmark", checkout, "--slug=large", "--no-wait"),
        "export": ("export_board", "large", folder / "export"),
        "verify": ("verify", folder / "export"),
    }
    printed = {step: site.run(*arguments).stdout for step, arguments in steps.items()}
    assert all(f"{entries:,} entries" in output for output in printed.values())
    shutil.rmtree(folder)
    return {step: json.loads(output.splitlines()[-1]) for step, output in printed.items()}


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
