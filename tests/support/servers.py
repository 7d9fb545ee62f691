"""Real servers on loopback, each started and stopped by the test that uses it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from functools import cached_property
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
    user = environment = None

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
                self.command(),
                stdout=output,
                stderr=output,
                cwd=self.folder,
                user=self.user,
                env=self.environment,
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
    password = "dummy-redis-password"

    def __init__(self):
        self.program = needs.program("redis-server", "valkey-server")
        super().__init__()
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def command(self):
        options = ["--save", "", "--requirepass", self.password]
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), *options]


class S3(Server):
    access_key = "dummy-s3-key"
    secret_key = "dummy-s3-secret"

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @cached_property
    def client(self):
        import boto3  # slow, and most test runs need no S3

        return boto3.client(
            "s3",
            endpoint_url=self.url,
            region_name="us-east-1",
            aws_access_key_id=self.access_key,
            aws_secret_access_key=self.secret_key,
        )

    def new_bucket(self):
        """The environment that puts a site's books in a new, empty bucket."""
        name = f"books-{uuid.uuid4().hex}"
        self.client.create_bucket(Bucket=name)
        return {
            "CLAIMBOARD_S3_BUCKET": name,
            "CLAIMBOARD_S3_ENDPOINT_URL": self.url,
            "CLAIMBOARD_S3_ACCESS_KEY": self.access_key,
            "CLAIMBOARD_S3_SECRET_KEY": self.secret_key,
        }


class Moto(S3):
    """Comes with the development dependencies, but accepts wrong keys."""

    def command(self):
        return [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(self.port)]


class SeaweedFS(S3):
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.program = needs.program("weed")
        super().__init__()
        keys = {"accessKey": self.access_key, "secretKey": self.secret_key}
        identity = {"name": "site", "credentials": [keys], "actions": ["Admin", "Read", "Write"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def command(self):
        parts = ("master.port", "volume.port", "filer.port")
        ports = [*parts, *(f"{part}.grpc" for part in (*parts, "s3.port"))]
        return [
            *(self.program, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=1000"),
            *("-master.electionTimeout=1s", "-filer.localSocket=filer.sock"),
            *("-s3", f"-s3.port={self.port}", "-s3.port.iceberg=0", "-s3.config=s3.json"),
            "-s3.localSocket=s3.sock",
            *(f"-{name}={free_port()}" for name in ports),
        ]


def any_s3():
    return SeaweedFS() if shutil.which("weed") else Moto()
