"""`claimboard serve` as a real process, on the embedded defaults."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import httpx
import psutil
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from leaderboard.core.ledger.signing import fingerprint_of, public_key_of
from tests.support.servers import wait_until
from tests.support.site import ROOT, Site


def get(site, path):
    return httpx.get(site.url + path, trust_env=False, timeout=60)


def family(site):
    return psutil.Process(site.process.pid).children(recursive=True)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def used_site(tmp_path_factory):
    """One data folder for all these starts, since the first is the slowest."""
    site = Site(tmp_path_factory.mktemp("serve"))
    yield site
    site.kill()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_it_serves_the_judged_demo_and_stops_cleanly(used_site, stop):
    site = used_site.serve()
    rows = get(site, "/api/v1/benchmarks/demo/leaderboard/").json()["results"]
    assert len(rows) == 4 and rows[0]["mean_recall"] > rows[-1]["mean_recall"] > 0
    assert httpx.get(site.setup_link, trust_env=False).status_code == 200
    assert "DEBUG" not in get(site, "/no-such-page/").text
    key_file = site.data_dir / "signing_key"
    key = key_file.read_text().strip()
    public = public_key_of(Ed25519PrivateKey.from_private_bytes(bytes.fromhex(key)))
    assert fingerprint_of(public) in get(site, "/b/demo/ledger/").text
    assert key_file.stat().st_mode & 0o777 == 0o600 and key not in site.log.read_text()
    assert hasattr(site, "first_key") or f"{key_file}. Keep a copy" in site.log.read_text()
    assert vars(site).setdefault("first_key", key) == key
    started = family(site)
    assert len(started) >= 3
    os.killpg(site.process.pid, stop)  # as a terminal does
    assert site.process.wait(30) == 0
    wait_until(lambda: all(map(is_gone, started)), "its processes to end", seconds=10)
    assert "Traceback" not in site.log.read_text()


def test_a_second_serve_is_refused_and_killing_the_first_leaves_no_process(used_site):
    site = used_site.serve()
    assert f"{site.url}/accounts/" in site.run("create_user", "ada@example.org").stdout
    second = site.run("serve", "--port", 0, check=False)
    assert (second.returncode, "already running" in second.stderr) == (1, True)
    assert site.url in second.stderr
    started = family(site)
    site.process.kill()
    site.process.wait()
    wait_until(lambda: all(map(is_gone, started)), "its processes to end", seconds=30)
    assert len(started) >= 3


def test_a_busy_port_is_named(used_site):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        refused = used_site.run("serve", "--port", port, check=False)
    assert refused.returncode == 1
    assert refused.stderr.startswith(f"Port {port} is in use.")


def test_on_macos_the_web_processes_are_forked_before_numpy_is_imported(used_site):
    as_macos = f"""
import os, platform, sys
sys.path.insert(0, {str(ROOT)!r})
platform.system = lambda: "Darwin"
os.register_at_fork(before=lambda: print("numpy" in sys.modules, flush=True))
import portal.__main__
"""
    site = used_site
    environment = site.environment | {"CLAIMBOARD_WEB_BIND": f"127.0.0.1:{site.port}"}
    command = [sys.executable, "-c", as_macos, "web"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as web:

        def home_page():
            assert web.poll() is None
            with suppress(httpx.ConnectError):
                return get(site, "/")

        try:
            assert wait_until(home_page, "the home page", seconds=180).status_code == 200
        finally:
            web.terminate()
        assert set(web.stdout.read().split()) == {"False"}
