"""Schemathesis against the OpenAPI schema, on gunicorn and PostgreSQL, with a site's real rows."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import releases
from tests.support.deployment import Deployment
from tests.support.servers import Redis, any_s3, wait_until

EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "50")
RELEASE = releases.folders()[-1]
SAMPLE = json.loads((RELEASE / "expected.json").read_text())["sample"]
MAINTAINER, TEAM = SAMPLE["tokens"].values()


def real_names(submission):
    """Made-up ones get no further than a 404."""
    first, second = (SAMPLE["entries"][name]["slug"] for name in ("published", "registered"))
    entry_id = SAMPLE["entries"][submission]["id"]
    ids = {"entry_id": entry_id, "registration_id": entry_id}
    return {"slug": "pottery", "entry": first, "a": first, "b": second, **ids}


@pytest.fixture(scope="module")
def web(tmp_path_factory, postgres):
    folder = tmp_path_factory.mktemp("site")
    settings = {"CLAIMBOARD_UPLOADS_PER_HOUR": "100000"}
    with (
        Redis() as redis,
        any_s3() as s3,
        Deployment(folder, postgres, redis, s3.new_bucket(), **settings) as site,
    ):
        site.run("restore", RELEASE / "backup.zip")
        site.start("web")
        wait_until(site.readiness, "the web server", seconds=180)
        yield site


@pytest.mark.parametrize(
    ("token", "parameters"),
    [
        (None, real_names("published")),
        (MAINTAINER, {}),
        (MAINTAINER, real_names("waiting")),
        (TEAM, real_names("registered")),
    ],
    ids=["stranger", "made-up names", "maintainer", "team"],
)
def test_no_request_meets_a_server_error_and_answers_fit_the_schema(
    web, tmp_path, capsys, token, parameters
):
    pinned = "".join(f'{name} = "{value}"\n' for name, value in parameters.items())
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{pinned}")
    headers = ["X-Forwarded-Proto: https"]
    if token:
        headers.append(f"Authorization: Bearer {token}")
    finished = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{web.url}/api/v1/schema/"),
            *("--url", web.url, "--max-examples", EXAMPLES, "--no-color", "--max-redirects", "0"),
            *("--checks", "not_a_server_error,response_schema_conformance"),
            *("--phases", "coverage,fuzzing", "--suppress-health-check", "all"),
            *(f"--header={header}" for header in headers),
        ],
        cwd=tmp_path,
        env={"NO_PROXY": "127.0.0.1"},
        capture_output=True,
        text=True,
    )
    errors = [line for line in web.log_lines() if "stack" in line and line["level"] == "error"]
    assert (finished.returncode, errors) == (0, []), finished.stdout + finished.stderr
    with capsys.disabled():
        print("", re.search(r"\d+ generated.*", finished.stdout)[0])
