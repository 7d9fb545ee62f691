"""Things that a test may need and a machine may lack."""

import os
import shutil
from pathlib import Path

import pytest

# tests/conftest.py sets this before each test.
in_quick_suite = False


def _asking_for(thing):
    """Fails even where the thing is present, so that the mistake shows on every machine."""
    if in_quick_suite:
        pytest.fail(
            f"This test needs {thing}, but `make test` must need nothing installed. "
            "Mark it with `pytest.mark.needs_more`."
        )


def absent(reason):
    """Skip with the reason, or fail where everything is meant to be present."""
    if os.environ.get("REQUIRE_ALL"):
        pytest.fail(f"REQUIRE_ALL is set, but {reason}", pytrace=False)
    pytest.skip(reason)


def program(*names):
    _asking_for(names[0])
    for name in names:
        if path := shutil.which(name):
            return path
    return absent(f"{names[0]} is not on PATH")


def postgres_programs():
    """The folder with initdb and postgres. Debian keeps it off PATH."""
    _asking_for("PostgreSQL")
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders += [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    for folder in folders:
        if (folder / "initdb").exists():
            return folder
    return absent("PostgreSQL's initdb was not found")


def novamart():
    _asking_for("NovaMart")
    path = os.environ.get("NOVAMART_DIR", "")
    if not (path and (Path(path) / "claims").is_dir()):
        absent("NOVAMART_DIR does not name a NovaMart checkout")
    return Path(path).resolve()


def harness_results():
    _asking_for("harnesses' result files")
    path = os.environ.get("HARNESS_RESULTS_DIR", "")
    if not (path and (Path(path) / "terminal-bench").is_dir()):
        absent("HARNESS_RESULTS_DIR does not name the folder of harnesses' result files")
    return Path(path).resolve()
