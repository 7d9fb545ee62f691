"""Exports that releases wrote from their data in tests/fixtures/releases. Never edit one."""

import json
import zipfile

import pytest

from leaderboard.core.export_format.verify import verify
from leaderboard.importing import import_benchmark
from tests.support.site import ROOT


@pytest.mark.parametrize("name", ["1.0.0-model", "1.0.0-offline"])
def test_a_released_export_verifies_and_imports_with_the_same_figures(name, db, client):
    path = ROOT / "tests" / "fixtures" / "exports" / f"{name}.zip"
    found = verify(path)
    assert (found.faults, found.differences, found.verified_files) == ([], [], 4)

    import_benchmark(path, "again", strict=True)
    with zipfile.ZipFile(path) as archive:
        [board] = [member for member in archive.namelist() if member.endswith("board.json")]
        exported = json.loads(archive.read(board))["rows"]
    route, judge = "/api/v1/benchmarks/again/leaderboard/", name.partition("-")[2]
    rows = {row["slug"]: row for row in client.get(route, {"judge": judge}).json()["results"]}
    assert len(rows) == 2
    if judge == "offline":  # 1.0.0 wrote 0, although this judge does not look for them
        exported = {slug: row | {"contradictions": None} for slug, row in exported.items()}
    assert {
        slug: {key: rows[slug][key] for key in row} for slug, row in exported.items()
    } == exported
