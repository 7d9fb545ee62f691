"""The same data gives the same export on SQLite and on PostgreSQL."""

import json

from leaderboard.exporting.canonical import canonical
from tests.support.checkouts import edit_json, write_checkout, write_entry

CLAIM = """
- claim_id: K-5
  claim_text: The kiln log is kept by the door.
  must_include: [The log is by the door.]
  zone: north
  author_note: {written: May, by: hand}
  tags: {room: shed, building: east, at: door}
  evidence: [{source_type: file, ref: kilns.md, at: top}]
"""
# Unlike the test server's default, this sorts "alpha" before "Zed", as most real servers do.
USUAL_ORDER = 'ALTER TABLE leaderboard_entry ALTER slug TYPE varchar(200) COLLATE "und-x-icu"'
ONE_MOMENT = "UPDATE leaderboard_entry SET date='2026-03-04', published_at='2026-03-04 05:06:07.08'"


def run_sql(site, statement, **environment):
    script = f"from django.db import connection; connection.cursor().execute({statement!r})"
    site.run("shell", "-v0", "-c", script, **environment)


def test_stored_json_has_one_form():
    given = {"bb": [1e22, -0.0, 1.5], "c": {"y": 1, "x": None}, "a": 1.0}
    expected = '{"a": 1.0, "bb": [1' + "0" * 22 + ', 0.0, 1.5], "c": {"x": null, "y": 1}}'
    assert json.dumps(canonical(given)) == expected


def test_a_site_moved_to_postgresql_exports_the_same_bytes(site, postgres, tmp_path):
    root = write_checkout(tmp_path / "checkout")
    (root / "claims" / "more.yaml").write_text(CLAIM)
    (root / "estate.json").write_text(
        '{"tables": ["kilns"], "paths": ["kilns.md"], "dashboards": ["heat"]}'
    )
    (root / "submissions" / "alpha" / "verified_entry.json").unlink()
    judge = {"name": "grader", "temperature": -0.0, "seed": 1e22, "top": {"pp": 1e-7, "q": 2.0}}
    for slug in ("alpha", "beta", "Zed", "a-z"):
        folder = write_entry(root, slug, ["cccmm"] * 3, codes=[f"K-{n}" for n in range(1, 6)])
        edit_json(folder / "judge_record.json", lambda record: record.update(judge=judge))
    site.run("import_benchmark", root, "--slug=kilns")
    run_sql(site, ONE_MOMENT)
    site.run("backup", "site.zip")
    moved = {"DATABASE_URL": postgres.new_database(), "CLAIMBOARD_DATA_DIR": str(tmp_path / "new")}
    site.run("restore", "site.zip", **moved)
    run_sql(site, USUAL_ORDER, **moved)

    def exported(folder, **environment):
        site.run("export_board", "kilns", folder, **environment)
        paths = (path for path in folder.rglob("*") if path.is_file())
        files = {str(path.relative_to(folder)): path.read_text() for path in paths}
        # The restore adds a line to the ledger.
        manifest = json.loads(files.pop("manifest.json"))
        for name in ("ledger.jsonl", "ledger_head.json"):
            del files[name], manifest["files"][name]
        return files | {"manifest.json": json.dumps(manifest)}

    before = exported(tmp_path / "before")
    assert exported(tmp_path / "after", **moved) == before
    assert list(json.loads(before["board.json"])["rows"]) == ["Zed", "a-z", "alpha", "beta"]
    site.run("verify", tmp_path / "after", "--since", tmp_path / "before")
