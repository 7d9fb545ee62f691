"""The product as its users run it: commands and `serve`, in processes of their own."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.servers import free_port, wait_until

ROOT = Path(__file__).resolve().parents[2]


class Site:
    timeout = 600  # seconds for one command

    def __init__(self, folder, *, program=None, **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = self.folder / "data"
        self.program = program or [sys.executable, str(ROOT / "manage.py")]
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "serve.log"
        self.process = None
        inherited = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
        self.environment = inherited | {
            "CLAIMBOARD_DATA_DIR": str(self.data_dir),
            "CLAIMBOARD_LEASE_SECONDS": "3",
            "CLAIMBOARD_SWEEP_SECONDS": "1",
            **environment,
        }

    def run(self, *arguments, check=True, **environment):
        """Run `claimboard ARGUMENTS` and return the finished process."""
        finished = subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment | environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=self.timeout,
        )
        assert not check or finished.returncode == 0, finished.stdout + finished.stderr
        return finished

    def api(self, email, *options):
        """An API client for a new account; options are `create_user`'s."""
        token = self.run("create_user", email, *options).stdout.splitlines()[-1]
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(
            base_url=f"{self.url}/api/v1/", headers=headers, timeout=60, trust_env=False
        )

    def serve(self):
        with self.log.open("w") as output:
            self.process = subprocess.Popen(
                [*self.program, "serve", "--port", str(self.port)],
                env=self.environment,
                cwd=self.folder,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

        def has_spoken():
            return self.url in self.log.read_text() or self.process.poll() is not None

        wait_until(has_spoken, "serve to print its address", seconds=180)
        assert self.process.poll() is None, self.log.read_text()
        return self

    @property
    def setup_link(self):
        return re.search(r"http://\S+/setup/\S+", self.log.read_text()).group()

    def kill(self):
        """`kill -9` the server with all that it started."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None
