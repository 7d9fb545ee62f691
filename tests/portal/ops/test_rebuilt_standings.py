import json
import sqlite3
from contextlib import closing

from tests.support import releases


def test_upgrading_rebuilds_collapsed_intervals_and_ranks_from_too_few_claims(tmp_path):
    site = releases.open_copy(releases.RELEASES / "1.0.0", tmp_path)

    def query(statement, *values):
        with closing(sqlite3.connect(site.data_dir / "db.sqlite3")) as database, database:
            return database.execute(statement, values).fetchall()

    table = "leaderboard_score"
    listed = f"FROM {table} WHERE is_listed AND basis = 'reviewed'"
    [(board,)] = query(f"SELECT board_id {listed} GROUP BY board_id HAVING count(*) = 2 LIMIT 1")
    pair = f"{listed} AND board_id = {board} ORDER BY id"
    # As 1.0.0 stored six of six, and one of six.
    stored = [([3] * 6, 1.0, 1.0, 0, 1), ([3, 0, 0, 0, 0, 0], 0.0, 0.5, 1, 0)]
    for (pk,), (counts, *rest) in zip(query(f"SELECT id {pair}"), stored, strict=True):
        change = "counts = ?, ci_low = ?, ci_high = ?, better = ?, worse = ?"
        query(f"UPDATE {table} SET {change} WHERE id = ?", json.dumps(counts), *rest, pk)
    revisions = query("SELECT revision FROM judging_benchmark")

    site.run("migrate")
    assert query(f"SELECT round(ci_low, 3), ci_high, ahead, better, worse {pair}") == [
        (0.541, 1, 0, 0, 0),
        (0, 0.5, 1, 0, 0),
    ]
    assert not set(revisions) & set(query("SELECT revision FROM judging_benchmark"))
