"""Sites with many entries or many claims, for benchmarks.

Each has the benchmark of books `large`, under the imported judges `grader` and `second`. The
entries `entry-0` to `entry-2` are really imported, with books, verdicts and votes by `grader`.
tests/benchmarks/fill_site.py writes the rest in bulk. The offline judge is never run.
"""

import os
import sys
from copy import copy

from tests.support.checkouts import write_large_checkout
from tests.support.servers import Server
from tests.support.site import ROOT, Site

IMPORTED = 3
SCALE = int(os.environ.get("BENCH_ENTRIES", 100))
# For each way to grow, (entries, claims) of a site and of one ten times as large.
GROWTHS = {
    f"{50 * SCALE:,} tasks against {5 * SCALE:,}": ((20, 5 * SCALE), (20, 50 * SCALE)),
    f"{100 * SCALE:,} entries against {10 * SCALE:,}": ((10 * SCALE, 51), (100 * SCALE, 51)),
}


def script(name):
    return [sys.executable, str(ROOT / "tests" / "benchmarks" / name)]


def run_script(site, name, *arguments):
    """Run a script of tests/benchmarks with the site's settings, and return what it printed."""
    scripted = copy(site)
    scripted.program = script(name)
    return scripted.run(*arguments).stdout


class Gunicorn(Server):
    def __init__(self, site):
        super().__init__()
        changed = site.environment.items() - os.environ.items()
        self.settings = [f"{name}={value}" for name, value in changed]

    def command(self):
        bind = f"GUNICORN_CMD_ARGS=--bind=127.0.0.1:{self.port}"
        return ["env", *self.settings, bind, *script("board_beside_empty.py")]


def build_large_site(folder, database_url, entries, claims):
    site = Site(folder, DATABASE_URL=database_url, PYTHONPATH=str(ROOT))
    checkout = write_large_checkout(folder / "checkout", IMPORTED, claims=claims, passes=3)
    (checkout / "submissions" / "entry-0" / "prompt.md").write_text("Describe the kilns.\n")
    site.run("migrate")
    site.run("import_benchmark", checkout, "--slug=large", "--no-wait")
    run_script(site, "fill_site.py", entries - IMPORTED)
    return site
