"""Real servers on loopback, each started and stopped by the test that uses it."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psycopg

from tests.support import needs


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, *, seconds=60, every=0.1):
    """Poll until `condition` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up after {seconds} s waiting for {what}."
        time.sleep(every)
    return result


class Server:
    """A process that can be stopped and started again on the same port and data."""

    stop_signal = signal.SIGTERM
    user = None

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="claimboard-server-"))
        self.process = None

    def command(self):
        raise NotImplementedError

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self):
        log = self.folder / "server.log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                self.command(), stdout=output, stderr=output, cwd=self.folder, user=self.user
            )
        wait_until(lambda: self.process.poll() is not None or self.is_ready(), type(self).__name__)
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(self.stop_signal)
            self.process.wait(60)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Postgres(Server):
    stop_signal = signal.SIGINT  # does not wait for clients

    def __init__(self):
        self.programs = needs.postgres_programs()
        super().__init__()
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self.user = "nobody"
            shutil.chown(self.folder, self.user)
        options = ["-U", "postgres", "--auth=trust", "--no-sync", "-E", "UTF8", "--locale=C"]
        subprocess.run(
            [self.programs / "initdb", "-D", "data", *options],
            cwd=self.folder,
            user=self.user,
            check=True,
            capture_output=True,
        )

    def command(self):
        options = ["--fsync=off", "--max_connections=300", "--unix_socket_directories="]
        address = ["-h", "127.0.0.1", "-p", str(self.port)]
        return [self.programs / "postgres", "-D", "data", *address, *options]

    def url(self, database="postgres"):
        return f"postgres://postgres@127.0.0.1:{self.port}/{database}"

    def is_ready(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        """The DATABASE_URL of a new, empty database."""
        name = f"site_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Server):
    def __init__(self):
        self.program = needs.program("redis-server", "valkey-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
