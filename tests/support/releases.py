"""Data that released versions wrote, which every later version must migrate and open.

On release, with the version set in pyproject.toml: `python -m tests.support.releases`. It writes
tests/fixtures/releases/VERSION/: a data folder, its backup, and what the API then said.
Never write a folder again once its version is out.
"""

import json
import os
import shutil
import sqlite3
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

from tests.support.site import ROOT, Site

RELEASES = ROOT / "tests" / "fixtures" / "releases"
_IN_THE_SITE = "import json; from tests.support import sample_site; print(json.dumps({}))"


def folders():
    """Oldest first."""
    found = sorted(RELEASES.iterdir(), key=lambda path: tuple(map(int, path.name.split("."))))
    assert found, f"{RELEASES} is empty."
    return found


def open_copy(release, folder):
    site = Site(folder)
    shutil.copytree(release / "data", site.data_dir)
    return site


def _ask(site, expression):
    finished = site.run("shell", "-v0", "-c", _IN_THE_SITE.format(expression))
    return json.loads(finished.stdout.splitlines()[-1])


def assert_whole(site, release):
    """Later versions may add tables, rows and fields, but lose and change none."""
    then = json.loads((release / "expected.json").read_text())
    now = _ask(site, f"sample_site.observe({then['sample']!r})")
    assert now["drift"] == []
    lost = {name: count for name, count in then["rows"].items() if now["rows"][name] < count}
    assert lost == {}
    assert _as_far_as(then["api"], now["api"]) == _corrected(then["api"])
    assert _ask(site, "sample_site.start_ledgers()") == []


def _corrected(answers):
    """Two results of 1.0.0 were wrong, and are now null."""
    for path, answer in answers.items():
        if path.endswith("leaderboard/?judge=offline"):
            for row in answer["results"]:
                row["contradictions"] = row["contradictions"] or None  # it never looks for them
        elif answer.get("status") in ("withdrawn", "rejected") and answer["score"]:
            answer["score"] |= {"rank": None, "rank_range": None}
    return answers


def _as_far_as(then, now):
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: _as_far_as(then[key], now[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(_as_far_as, then, now))
    return now


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    release = RELEASES / version
    for name in list(os.environ):
        if name.startswith(("CLAIMBOARD_", "CELERY_", "DATABASE_URL", "EMAIL_URL")):
            del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder, CLAIMBOARD_LEASE_SECONDS="30")
        sample = _ask(site, "sample_site.fill()")
        seen = _ask(site, f"sample_site.observe({sample!r})")
        assert seen.pop("drift") == []
        shutil.rmtree(release, ignore_errors=True)
        shutil.copytree(site.data_dir / "files", release / "data" / "files")
        site.run("backup", release / "backup.zip")
        _copy_small(site.data_dir / "db.sqlite3", release / "data" / "db.sqlite3")
    (release / "expected.json").write_text(json.dumps({"sample": sample, **seen}) + "\n")
    print(f"Wrote {release.relative_to(ROOT)}.")


def _copy_small(source: Path, target: Path):
    """Every table and index takes at least a page, so small pages make a small file."""
    with closing(sqlite3.connect(source)) as database:
        database.executescript("PRAGMA journal_mode=DELETE; PRAGMA page_size=1024; VACUUM")
    shutil.copy(source, target)


if __name__ == "__main__":
    main()
