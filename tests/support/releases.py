"""What released versions wrote and offered, which every later version must open and offer.

On release, with the version set in pyproject.toml: `python -m tests.support.releases`.
docs/architecture.md lists what it writes. Never write a version's files again once it is out.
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

FIXTURES = ROOT / "tests" / "fixtures"
RELEASES = FIXTURES / "releases"
EXPORTS = FIXTURES / "exports"
DUMMY_SIGNING_KEY = "0123456789abcdef" * 4
_IN_THE_SITE = "import json; from tests.support import {}; print(json.dumps({}))"
# The tables that the sample site may leave empty, and why.
_MAY_BE_EMPTY = {
    "work in progress, deleted when it ends": (
        *("judging_providerhealth", "leaderboard_looseend", "leaderboard_screeninglease"),
    ),
    "only a site without a maintainer has one": ("accounts_setuplink",),
    "Django's own; the site uses roles instead": (
        *("auth_group", "auth_group_permissions"),
        *("accounts_user_groups", "accounts_user_user_permissions"),
    ),
    "written and migrated by a library alone": (
        *("django_admin_log", "account_emailconfirmation", "socialaccount_socialapp"),
        *("socialaccount_socialaccount", "socialaccount_socialtoken"),
    ),
}


def folders():
    """Oldest first."""
    found = sorted(RELEASES.iterdir(), key=lambda path: tuple(map(int, path.name.split("."))))
    assert found, f"{RELEASES} is empty."
    return found


def names_file(version):
    return FIXTURES / f"public_names_{version}.txt"


def interface_file(version):
    return FIXTURES / f"interface_{version}.txt"


def exports(version):
    found = sorted(EXPORTS.glob(f"{version}-*.zip"))
    assert found, f"{EXPORTS} has nothing from {version}."
    return found


def open_copy(release, folder):
    site = Site(folder)
    shutil.copytree(release / "data", site.data_dir)
    return site


def _ask(site, *calls):
    """The results of these calls, such as `sample_site.fill()`, made in one process of the site."""
    modules = ", ".join(call.partition(".")[0] for call in calls)
    program = _IN_THE_SITE.format(modules, f"[{', '.join(calls)}]")
    finished = site.run("shell", "-v0", "-c", program, CLAIMBOARD_SIGNING_KEY=DUMMY_SIGNING_KEY)
    return json.loads(finished.stdout.splitlines()[-1])


def assert_whole(site, release):
    """Later versions may add tables, rows and fields, but lose and change none."""
    then = json.loads((release / "expected.json").read_text())
    signed = [str(path) for path in exports(release.name) if path.with_suffix(".json").exists()]
    now, ledger_faults = _ask(
        site,
        f"sample_reading.observe({then['sample']!r})",
        f"sample_reading.ledger_faults({signed!r})",
    )
    assert now["drift"] == []
    lost = {name: count for name, count in then["rows"].items() if now["rows"][name] < count}
    assert lost == {}
    expected = _corrected(then["api"]) if release.name == "1.0.0" else then["api"]
    assert _as_far_as(expected, now["api"]) == expected
    assert ledger_faults == []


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
    for name in list(os.environ):
        if name.startswith(("CLAIMBOARD_", "CELERY_", "DATABASE_URL", "EMAIL_URL")):
            del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        staged = Path(folder) / "fixtures"
        _write(Site(folder, CLAIMBOARD_LEASE_SECONDS="30"), version, staged)
        _require_no_paths(staged, [folder, str(ROOT)])
        shutil.rmtree(RELEASES / version, ignore_errors=True)
        for path in EXPORTS.glob(f"{version}-*"):
            path.unlink()
        shutil.copytree(staged, FIXTURES, dirs_exist_ok=True)
    print(f"Wrote the files of {version} in {FIXTURES.relative_to(ROOT)}.")


def _write(site, version, fixtures):
    release = fixtures / RELEASES.name / version
    [sample] = _ask(site, "sample_site.fill()")
    _, seen, names, offered = _ask(
        site,
        f"sample_site.hand_out({sample!r}, {str(fixtures / EXPORTS.name / version)!r})",
        f"sample_reading.observe({sample!r})",
        "interface.as_text(interface.python_names())",
        "interface.as_text(interface.outside_python())",
    )
    assert (drift := seen.pop("drift")) == [], drift
    excused = {name for names in _MAY_BE_EMPTY.values() for name in names}
    if empty := [name for name, count in seen["rows"].items() if not count and name not in excused]:
        raise SystemExit(f"Nothing was written. Give the sample site rows in {', '.join(empty)}.")
    shutil.copytree(site.data_dir / "files", release / "data" / "files")
    (release / "data" / "signing_key").write_text(DUMMY_SIGNING_KEY + "\n")
    site.run("backup", release / "backup.zip", CLAIMBOARD_SIGNING_KEY=DUMMY_SIGNING_KEY)
    _copy_small(site.data_dir / "db.sqlite3", release / "data" / "db.sqlite3")
    (release / "expected.json").write_text(json.dumps({"sample": sample, **seen}) + "\n")
    (fixtures / names_file(version).name).write_text(names)
    (fixtures / interface_file(version).name).write_text(offered)


def _require_no_paths(fixtures, paths):
    """The archives are made from the database, so they need no search of their own."""
    for file in filter(Path.is_file, fixtures.rglob("*")):
        for path in paths:
            if f"{path}/".encode() in file.read_bytes():
                raise SystemExit(f"Nothing was written. {file.name} contains the path {path}.")


def _copy_small(source: Path, target: Path):
    """Every table and index takes at least a page, so small pages make a small file."""
    with closing(sqlite3.connect(source)) as database:
        database.executescript("PRAGMA journal_mode=DELETE; PRAGMA page_size=1024; VACUUM")
    shutil.copy(source, target)


if __name__ == "__main__":
    main()
