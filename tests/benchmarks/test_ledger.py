"""`verify` with the ledger, against the same export without it."""

import random
import shutil
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from leaderboard.access import OPERATOR
from leaderboard.boards import first_board
from leaderboard.core.export_format.ledger_check import Evidence
from leaderboard.core.export_format.ledger_files import HEAD, LINES
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.verify import verify
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark
from leaderboard.ledger.site_keys import site_fingerprints
from tests.support.checkouts import edit_json, regenerate_manifest, write_large_checkout

ENTRIES, RULINGS = 100, 10  # an entry has 153 cells
ROUNDS = 5


def ruled_checkout(root):
    draw = random.Random(0)
    write_large_checkout(root, ENTRIES, book_bytes=40_000)
    for folder in (root / "submissions").iterdir():
        said = {"verdict": "correct", "reason": "It is there.", "at": "2026-03-04T10:00:00Z"}
        rulings = [
            said | {"book": f"book_r{draw.randint(1, 3)}", "claim": f"K-{claim}"}
            for claim in draw.sample(range(51), RULINGS)
        ]
        (folder / "rulings.json").write_text("{}")
        edit_json(folder / "rulings.json", lambda file, made=rulings: file.update(rulings=made))
    return root


def cpu_seconds(export, evidence):
    started = time.thread_time()
    found = verify(export, evidence)
    assert found.slugs and (found.faults, found.differences) == ([], [])
    return time.thread_time() - started


@pytest.mark.parametrize("board", ["NovaMart", f"{ENTRIES} entries with {RULINGS} rulings each"])
def test_the_ledger_adds_little_to_verify(board, db, request, settings, tmp_path, target):
    settings.CLAIMBOARD_SIGNING_KEYS = ["ab" * 32]
    is_real = board == "NovaMart"
    source = request.getfixturevalue("novamart") if is_real else ruled_checkout(tmp_path / "in")
    benchmark = import_benchmark(source, "measured").benchmark
    save(Export(first_board(benchmark), OPERATOR).files(), signed := tmp_path / "signed")
    bare = shutil.copytree(signed, tmp_path / "bare", ignore=shutil.ignore_patterns(HEAD, LINES))
    edit_json(bare / "manifest.json", lambda manifest: manifest.pop("ledger_judge"))
    regenerate_manifest(bare)

    key = Evidence(keys=site_fingerprints())
    # Even CPU time varies with a machine's load. Two threads take turns, so both get the same.
    with ThreadPoolExecutor(2) as pool:
        rounds = [list(pool.map(cpu_seconds, (signed, bare), (key, None))) for _ in range(ROUNDS)]
    ratios = [with_it / without for with_it, without in rounds]
    lines = len((signed / LINES).read_bytes().splitlines())
    note = f"median of {min(ratios):.2f} to {max(ratios):.2f}, in CPU time; {lines:,} lines"
    target(f"verify with the ledger, {board}", statistics.median(ratios), at_most=1.3, note=note)
