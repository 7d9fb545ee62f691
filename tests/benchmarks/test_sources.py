"""Finding evidence among similar sources, and the cost of indexing sources and splitting books."""

import io
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import mean
from tempfile import TemporaryDirectory

import pytest

from judging.core.formats.claimfiles import read_claims
from judging.core.formats.text import MAX_BOOK_BYTES, MEGABYTE
from judging.core.source_packs.index import open_index
from judging.core.source_packs.pack_file import write_pack
from judging.core.statements.draw import draw_order
from tests.support.similar_sources import hide_evidence, is_retrieved, similar_sources

# In a process of its own, so that the peak of memory is its own.
INDEXING = """
import pathlib, re, sys, time
from judging.core.source_packs.index import open_index
pack, started = pathlib.Path(sys.argv[1]), time.process_time()
open_index(pathlib.Path(sys.argv[3]), [], sys.argv[2], lambda: pack.open("rb"))
peak = re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
print(time.process_time() - started, int(peak) / 1024)
"""


@pytest.fixture
def claims(novamart):
    files = {path.name: path.read_bytes() for path in sorted(novamart.glob("claims/*.yaml"))}
    return [claim.spec for claim in read_claims(files).claims]


def retrieved(claims, seed, cache):
    sources, places = hide_evidence(claims, similar_sources(claims, 5 * MEGABYTE, seed), seed)
    pack = io.BytesIO()
    digest = write_pack(sources, pack).digest
    index = open_index(cache, [], digest, lambda: io.BytesIO(pack.getvalue()))
    return sum(is_retrieved(index.search(claim.text, 5), places[claim.code]) for claim in claims)


def test_a_claim_finds_its_evidence(claims, tmp_path, target):
    # The search was tuned on seeds 1 and 2.
    found = [retrieved(claims, seed, tmp_path) for seed in range(3, 8)]
    share = 100 * sum(found) / len(found) / len(claims)
    note = f"{found} of {len(claims)}"
    target("claims with their evidence in the top five, %", share, at_least=80, note=note)


def test_indexing_is_linear(claims, tmp_path, target):
    def packed(megabytes):
        pack = tmp_path / f"{megabytes}.jsonl.gz"
        with pack.open("wb") as file:
            return pack, write_pack(similar_sources(claims, megabytes * MEGABYTE, 1), file).digest

    def measured(pack, digest):
        with TemporaryDirectory(dir=tmp_path) as cache:
            output = subprocess.check_output([sys.executable, "-c", INDEXING, pack, digest, cache])
        return [*map(float, output.split())]

    few, many = packed(5), packed(50)
    # Even CPU time drifts with the machine's load, so the small one repeats beside the large one.
    with ThreadPoolExecutor(1) as pool:
        running, beside = pool.submit(measured, *many), []
        while not running.done():
            beside.append(measured(*few)[0])
    (large, peak), small = running.result(), mean(beside)
    note = f"{large:.1f} s and {small:.1f} s of CPU"
    target("indexing 50 MB of sources over 5 MB", large / small, at_most=12, note=note)
    target("memory to index 50 MB of sources, MB", peak, at_most=1024)


@pytest.mark.parametrize(
    "unit", ["The fee is *low*. It never rose.\n\n", "*a _b **c ", "`a ``b ", "(a [b. ", "| a\n"]
)
def test_splitting_is_linear(unit, target):
    def seconds(size):
        started = time.process_time()
        draw_order(unit * (size // len(unit)), "nonce", 1)
        return time.process_time() - started

    ratio = seconds(MAX_BOOK_BYTES) / seconds(MAX_BOOK_BYTES // 8)
    target(f"splitting 8 times as much of {unit!r}", ratio, at_most=16)
