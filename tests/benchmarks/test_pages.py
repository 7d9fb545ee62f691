"""Every public page on large sites, from the product's own gunicorn on PostgreSQL."""

import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy
from pathlib import Path

import httpx
import psycopg
import pytest
from django.urls import resolve

from leaderboard.display.parameters import PARAMETERS
from tests.support.large_sites import GROWTHS, SCALE, Gunicorn
from tests.support.site import Site

ROUNDS = 3
MANY_TASKS = 140 * SCALE
PAGES = [
    *("", "?judge=second", "?q=system&sort=-date&page=999", "board.csv", "board.json", "plots/"),
    *("claims/", "claims/K-7/", "compare/", "compare/judges/", "compare/judges/?cells=all&page=99"),
    *("entries/entry-0/", "entries/entry-0/badge.svg", "entries/entry-0/claims/K-7/"),
    *("entries/entry-0/prompts/1/", "about/", "versions/", "judges/", "judges/grader/"),
    *("board.md", "board.tex", "embed/", "report/", "ledger/"),
]
API = ["leaderboard/", "entries/entry-0/", "compare/?a=entry-0&b=entry-1", "compare/judges/"]
URLS = [
    *("/", "/api/docs/", "/api/v1/schema/", "/b/large/books/{label}/"),
    *(f"/b/large/{page}" for page in PAGES),
    *(f"/api/v1/benchmarks/large/{route}" for route in API),
]
ANY_SIZE = ("board.csv", "board.json", "board.md", "board.tex", "{label}/")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """`with served(site)` gives one web process and a client of it."""
    # Compressing the static files is slow, so the sites share them.
    collector = Site(tmp_path_factory.mktemp("static"))
    collector.run("collectstatic", "--no-input")

    @contextmanager
    def serve(site):
        shutil.copytree(collector.data_dir / "static", site.data_dir / "static", dirs_exist_ok=True)
        site = copy(site)
        site.environment = site.environment | {"CLAIMBOARD_WEB_PROCESSES": "1"}
        with Gunicorn(site) as server:
            url = f"http://127.0.0.1:{server.port}"
            with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:
                yield server, client

    return serve


def cold(site, client, url):
    """The seconds for a page that is not cached, and its bytes as sent and once unpacked."""
    with psycopg.connect(site.environment["DATABASE_URL"]) as database:
        database.execute("UPDATE judging_benchmark SET revision = gen_random_uuid()")
        [label] = database.execute("SELECT label FROM judging_book WHERE words > 0").fetchone()
    started = time.perf_counter()
    response = client.get(url.format(label=label))
    seconds = time.perf_counter() - started
    assert response.status_code == 200, url
    return seconds, response.num_bytes_downloaded, len(response.content)


@pytest.mark.parametrize("growth", GROWTHS)
def test_every_public_page(large_site, served, target, growth):
    assert {resolve(url.partition("?")[0]).view_name for url in URLS} >= set(PARAMETERS)
    small, large = (large_site(*size) for size in GROWTHS[growth])
    times, sizes = {}, {}
    with served(small) as (_, few), served(large) as (_, many):
        for url in URLS:
            # The first round loads templates and makes the bootstrap's draws, once for a process.
            rounds = [(cold(small, few, url), cold(large, many, url)) for _ in range(1 + ROUNDS)]
            before, after = (min(side) for side in zip(*rounds[1:], strict=True))
            times[url] = after[0] / before[0], after[0], before[0]
            if not url.endswith(ANY_SIZE):
                sizes[url] = after[1] / 1000, after[2] / 1000
            print(url, times[url], after[1:])
    url = max(times, key=times.get)
    ratio, after, before = times[url]
    note = f"{url}, {1000 * after:,.0f} ms and {1000 * before:,.0f} ms; the worst of {len(URLS)}"
    target(f"any cold public page, {growth}, time", ratio, at_most=12, note=note)
    url = max(sizes, key=sizes.get)
    note = f"{url}; the largest once unpacked is {max(kb for _, kb in sizes.values()):.0f} KB"
    target(f"any public page, {growth}, KB sent", sizes[url][0], at_most=300, note=note)


def test_eight_comparisons_at_once(large_site, served, target):
    """In a new process, so the comparisons also make the bootstrap's draws."""
    urls = [f"/b/large/compare/?a=entry-0&b=added-{number}" for number in range(8)]
    with served(large_site(11, MANY_TASKS)) as (server, client), ThreadPoolExecutor(8) as pool:
        assert [response.status_code for response in pool.map(client.get, urls)] == [200] * 8
        master = server.process.pid
        [worker] = Path(f"/proc/{master}/task/{master}/children").read_text().split()
        peak_kb = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{worker}/status").read_text())[1])
    name = f"a web process during eight comparisons on {MANY_TASKS:,} tasks, MB"
    target(name, peak_kb * 1024 / 1e6, at_most=400, note="peak resident memory")
