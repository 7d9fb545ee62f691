"""The board at 100 and 1,000 entries on PostgreSQL: 51 claims, three runs, five votes a cell."""

import json
import os
import random
import re
import socket
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from statistics import median

import pytest

from leaderboard.core.stats.scoring import Tally
from tests.support import recipe
from tests.support.checkouts import write_large_checkout
from tests.support.large_sites import Gunicorn, script
from tests.support.site import ROOT, Site

SMALL = int(os.environ.get("BENCH_ENTRIES", 100))
LARGE = 10 * SMALL
SIZES = f"{LARGE:,} entries against {SMALL}"
CONNECTIONS = 4


@pytest.fixture(scope="module")
def sites(postgres, tmp_path_factory):
    def filled(entries):
        folder = tmp_path_factory.mktemp("board")
        site = Site(folder, DATABASE_URL=postgres.new_database(), PYTHONPATH=str(ROOT))
        checkout = write_large_checkout(folder / "checkout", entries, books=False)
        site.run("migrate")
        site.run("import_benchmark", checkout, "--slug=large")
        site.program = script("board_timings.py")
        return site

    return filled(SMALL), filled(LARGE)


@pytest.fixture(scope="module")
def timings(sites):
    small, large = (json.loads(site.run().stdout.splitlines()[-1]) for site in sites)
    assert large["votes"] == LARGE * 51 * 3 * 5
    return small, large


def compared(timings, key):
    few, many = (each[key] for each in timings)
    return many / few, f"{1000 * many:.1f} ms and {1000 * few:.1f} ms"


def test_a_cold_board_page(timings, target):
    ratio, note = compared(timings, "page")
    target(f"cold board page, {SIZES}, time", ratio, at_most=2, note=note)
    few, many = (each["queries"] for each in timings)
    target(f"cold board page, {SIZES}, extra queries", many - few, at_most=0, note=f"{many} in all")


def test_publishing(timings, target):
    ratio, note = compared(timings, "publish")
    target(f"publishing into {SIZES}, time", ratio, at_most=12, note=note)


def answers_in(seconds, port, path, encoding):
    """Over a bare socket, since a slow client would flatter the ratio."""
    request = f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAccept-Encoding: {encoding}\r\n\r\n"
    count, deadline = 0, time.perf_counter() + seconds
    with socket.create_connection(("127.0.0.1", port)) as link, link.makefile("rb") as stream:
        while time.perf_counter() < deadline:
            link.sendall(request.encode())
            head = b"".join(takewhile(bytes.strip, stream))
            assert head.startswith(b"HTTP/1.1 200")
            stream.read(int(re.search(rb"Content-Length: (\d+)", head)[1]))
            count += 1
    return count


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_a_warm_board_page(sites, timings, target, encoding):
    with Gunicorn(sites[1]) as server, ThreadPoolExecutor(CONNECTIONS) as pool:

        def rate(path):
            asking = [
                pool.submit(answers_in, 2, server.port, path, encoding) for _ in range(CONNECTIONS)
            ]
            return sum(each.result() for each in asking) / 2

        rounds = [(rate("/b/large/"), rate("/empty/")) for _ in range(6)][1:]
    page, empty = (median(rates) for rates in zip(*rounds, strict=True))
    name = f"warm board page ({encoding}) against an empty view, requests a second"
    target(name, page / empty, at_least=0.3, note=f"{page:,.0f} and {empty:,.0f}")


def test_an_interval(target):
    """Both have their draws made already, so only the resampling is timed."""
    tallies = [Tally(random.Random(seed).choices(range(4), k=51), 3) for seed in range(20)]

    def fast():
        return [tally.interval() for tally in tallies]

    def plain():
        return [recipe.interval(tally.counts, tally.runs) for tally in tallies]

    assert fast() == plain()
    ours, loop = (min(timeit.repeat(way, number=1, repeat=5)) / 20 for way in (fast, plain))
    note = f"{1000 * ours:.2f} ms and {1000 * loop:.1f} ms, identical bounds"
    target("an interval against a plain loop, speed", loop / ours, at_least=50, note=note)
