"""deploy/compose.yaml without Docker: its commands and its environment, on loopback servers."""

import json
import os
import re
import signal
import subprocess
from contextlib import suppress

import httpx
import psycopg
import yaml

from tests.support.servers import wait_until
from tests.support.site import ROOT, Site

DEPLOY = ROOT / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
HOST = "board.example.org"
# What an operator fills in.
DOT_ENV = {
    "CLAIMBOARD_URL": f"https://{HOST}",
    "CLAIMBOARD_SECRET_KEY": "dummy-secret-key-0123456789-" * 2,
    "CLAIMBOARD_SIGNING_KEY": "0123456789abcdef" * 4,
    "CLAIMBOARD_METRICS_TOKEN": "dummy-metrics-token",
    "POSTGRES_PASSWORD": "dummy-postgres-password",
    "REDIS_PASSWORD": "dummy-redis-password",
}
# `create_user` would start a process for each.
_MAKE_TEAMS = """
import uuid
from portal.accounts import models, teams, tokens
for _ in range({count}):
    user = models.User.objects.create_user(f"{{uuid.uuid4().hex}}@example.org")
    teams.create_team(f"Team {{user.pk}}", user)
    print(tokens.issue_token(user, "test"))
"""


def environment_of(service, dot_env):
    """The service's own, with `${NAME}`, `${NAME:-default}` and `${NAME:?why}` filled in."""

    def fill(match):
        name, kind, fallback = match.groups()
        assert dot_env.get(name) or kind != "?", fallback
        return dot_env.get(name) or fallback or ""

    def filled(text):
        text, count = re.subn(r"\$\{(\w+)(?::([-?])([^{}]*))?\}", fill, text)
        return filled(text) if count else text

    from_file = dot_env if "env_file" in SERVICES[service] else {}
    return from_file | {k: filled(v) for k, v in SERVICES[service]["environment"].items()}


class Deployment(Site):
    def __init__(self, folder, postgres, redis, bucket, **settings):
        """`bucket` is from `S3.new_bucket`; `settings` are further lines of `.env`."""
        self.postgres, self.redis = postgres, redis
        addresses = {"DATABASE_URL": postgres.new_database(), "CELERY_BROKER_URL": redis.url}
        self.dot_env = DOT_ENV | addresses | bucket | settings
        super().__init__(folder, **environment_of("migrate", self.dot_env))
        self.environment["CLAIMBOARD_WEB_BIND"] = f"127.0.0.1:{self.port}"
        self.running = []
        self.visitor = self.client()

    def __enter__(self):
        self.run(*SERVICES["migrate"]["command"][1:])
        return self

    def __exit__(self, *_):
        for process in list(self.running):
            self.kill_service(process)

    def start(self, service):
        program, *arguments = SERVICES[service]["command"]
        assert program == "claimboard"
        with (self.folder / f"{service}.log").open("ab") as log:
            process = subprocess.Popen(
                [*self.program, *arguments],
                env=self.environment | environment_of(service, self.dot_env),
                cwd=self.folder,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )
        process.service = service
        self.running.append(process)
        return process

    def kill_service(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self.running.remove(process)

    def processes(self, service):
        return [process for process in self.running if process.service == service]

    def up(self, *, workers):
        """Start whatever is not running, and wait until all of it answers."""
        for service, count in {"web": 1, "beat": 1, "worker": workers}.items():
            for _ in range(count - len(self.processes(service))):
                self.start(service)
        wait_until(self._is_up, "the site to be ready", seconds=180, every=0.3)

    def _is_up(self):
        beating = {
            name.rpartition(":")[2] for (name,) in self.sql("SELECT name FROM ops_heartbeat")
        }
        workers = {str(process.pid) for process in self.processes("worker")}
        return self.readiness().get("ready") and workers <= beating

    def readiness(self):
        for process in self.running:
            assert process.poll() is None, self.logs(process.service)
        with suppress(httpx.TransportError):
            return self.visitor.get("/readyz").json()
        return {}

    def logs(self, service):
        return (self.folder / f"{service}.log").read_text()

    def log_lines(self):
        """Of every process. Each line must be JSON."""
        logs = (log.read_text() for log in self.folder.glob("*.log"))
        return [json.loads(line) for log in logs for line in log.splitlines()]

    def client(self, token=None):
        """Speaks to gunicorn as the proxy would."""
        headers = {"Host": HOST, "X-Forwarded-Proto": "https", "X-Forwarded-For": "127.0.0.1"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        return httpx.Client(
            base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False
        )

    def new_teams(self, count):
        """A client for the owner of each."""
        printed = self.run("shell", "-v0", "-c", _MAKE_TEAMS.format(count=count)).stdout
        return [self.client(token) for token in printed.split()]

    def new_maintainer(self, email="keeper@example.org"):
        return self.client(self.run("create_user", email, "--maintainer").stdout.splitlines()[-1])

    def sql(self, statement, *parameters):
        with psycopg.connect(self.dot_env["DATABASE_URL"], autocommit=True) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else []
