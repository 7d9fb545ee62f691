"""Exports and receipts that releases wrote from their data in tests/fixtures/releases."""

import json
import zipfile

import pytest

from leaderboard.core.export_format.verify import verify
from leaderboard.core.export_format.verify_command import main
from leaderboard.importing import import_benchmark
from tests.support import releases

EXPORTS = [path for release in releases.folders() for path in releases.exports(release.name)]
SIGNED = [path for path in EXPORTS if not path.name.startswith("1.0.0-")]
# Of `releases.DUMMY_SIGNING_KEY`.
FINGERPRINT = "bd4e02f43853c45ca08a9ca2cbe399445861f4927d10b0861cce33c6f2fd4645"


def read(path, name):
    with zipfile.ZipFile(path) as archive:
        [member] = [member for member in archive.namelist() if member.endswith(f"/{name}")]
        return json.loads(archive.read(member))


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_a_released_export_verifies_and_imports_with_the_same_figures(path, db, client, capsys):
    manifest, exported = read(path, "manifest.json"), read(path, "board.json")["rows"]
    found = verify(path)
    assert (found.faults, found.differences) == ([], [])
    if path in SIGNED:
        status = main(
            [str(path), "--key", FINGERPRINT, "--receipt", str(path.with_suffix(".json"))]
        )
        assert status == 0, capsys.readouterr().out
    assert exported
    if manifest["figures_only"]:
        return
    assert found.verified_files == 2 * len(exported)

    import_benchmark(path, "again", strict=True)
    route, judge = "/api/v1/benchmarks/again/leaderboard/", manifest["judge"]
    rows = {row["slug"]: row for row in client.get(route, {"judge": judge}).json()["results"]}
    assert rows.keys() == exported.keys()
    if judge == "offline":  # 1.0.0 wrote 0, although this judge does not look for them
        exported = {slug: row | {"contradictions": None} for slug, row in exported.items()}
    assert {
        slug: {key: rows[slug][key] for key in row} for slug, row in exported.items()
    } == exported
