"""`kill -9` on the whole of `serve`, in the middle of judging NovaMart's real books."""

import json
import shutil
import sqlite3
from contextlib import closing

from leaderboard.core.ledger.chain import check_chain
from leaderboard.core.ledger.lines import Line
from leaderboard.core.ledger.signing import sign_head
from tests.support.provider import LoopbackProvider
from tests.support.servers import wait_until

CELLS, PASSES, AT_ONCE = 153, 3, 8
VOTES = """
    SELECT vote.id, cell.id, vote.pass_number, vote.value FROM judging_vote vote
    JOIN judging_verdict cell ON cell.id = vote.verdict_id
    JOIN judging_judge judge ON judge.id = cell.judge_id
    JOIN judging_book book ON book.id = cell.book_id
    WHERE judge.name = ? AND book.label IN (?, ?, ?)
"""
LEDGER = """
    SELECT line.* FROM leaderboard_ledgerline line
    JOIN judging_benchmark benchmark ON benchmark.id = line.benchmark_id
    WHERE benchmark.slug = 'novamart' ORDER BY line.number
"""


def test_judging_finishes_after_a_restart_with_no_vote_lost_or_doubled(site, novamart, tmp_path):
    claims_only = tmp_path / "checkout"
    shutil.copytree(novamart / "claims", claims_only / "claims")
    site.run("import_benchmark", claims_only, "--slug", "novamart")
    api = site.api("ada@example.org", "--team", "Kiln", "--maintainer")
    books = sorted(next(novamart.glob("submissions/*/book_r1.md")).parent.glob("book_r*.md"))

    with LoopbackProvider(lambda cell: "partial", latency=0.05) as provider:
        site.run(
            *("add_judge", "slow", "--model", "openai-compatible:loopback", "--no-try"),
            *("--base-url", provider.base_url(), "--concurrency", AT_ONCE, "--passes", PASSES),
            *("--official-for", "novamart"),
        )
        site.serve()
        files = [("files", (book.name, book.read_bytes())) for book in books]
        created = api.post(
            "benchmarks/novamart/submissions/", files=files, data={"system_name": "S"}
        )
        path = f"submissions/{created.json()['id']}/"
        labels = [book["label"] for book in created.json()["books"]]

        def votes(judge):
            with closing(sqlite3.connect(site.data_dir / "db.sqlite3", timeout=60)) as database:
                return set(database.execute(VOTES, [judge, *labels]))

        api.post(path + "approve/").raise_for_status()
        wait_until(lambda: len(votes("slow")) >= 40, "the first votes", seconds=120)
        site.kill()
        survivors = votes("slow") | votes("offline")
        assert len(votes("slow")) < CELLS * PASSES

        site.serve()
        wait_until(lambda: api.get(path).json()["status"] == "judged", "judging", seconds=240)
        wait_until(lambda: len(votes("offline")) == CELLS, "the preview")

    assert survivors <= votes("slow") | votes("offline")
    assert len(votes("slow")) == len({vote[1:3] for vote in votes("slow")}) == CELLS * PASSES
    assert provider.stats()["requests"] <= CELLS * PASSES + AT_ONCE
    with closing(sqlite3.connect(site.data_dir / "db.sqlite3")) as database:
        database.row_factory = sqlite3.Row
        rows = database.execute(LEDGER).fetchall()
    lines = [
        Line(**{**row, "time": f"{row['time']}Z", "opening": json.loads(row["opening"])})
        for row in rows
    ]
    assert list(check_chain(lines, sign_head("novamart", lines[-1], []))) == []
    assert [line.kind for line in lines[-3:]] == ["uploaded", "judged", "judged"]
