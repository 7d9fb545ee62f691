"""One production site for all the drills: PostgreSQL, Redis, S3, gunicorn, beat and two workers."""

import pytest

from tests.drills.faults import Relay
from tests.support.contest import Contest, steady_vote
from tests.support.deployment import Deployment
from tests.support.provider import LoopbackProvider
from tests.support.servers import Redis, any_s3, wait_until

LEASE_SECONDS = 3
# Two workers are needed to fill the judge's concurrency, so each has requests in flight.
REQUESTS_A_WORKER = 3


@pytest.fixture(scope="session")
def s3():
    with any_s3() as server:
        yield server


@pytest.fixture(scope="session")
def way_to_s3(s3):
    with Relay(s3.port) as relay:
        yield relay


@pytest.fixture(scope="session")
def deployment(tmp_path_factory, postgres, s3, way_to_s3):
    bucket = s3.new_bucket() | {"CLAIMBOARD_S3_ENDPOINT_URL": way_to_s3.url}
    settings = {
        "CLAIMBOARD_LEASE_SECONDS": str(LEASE_SECONDS),
        "CLAIMBOARD_WORKER_REQUESTS": str(REQUESTS_A_WORKER),
    }
    folder = tmp_path_factory.mktemp("deployment")
    with Redis() as redis, Deployment(folder, postgres, redis, bucket, **settings) as site:
        yield site


@pytest.fixture(scope="session")
def opened_contest(deployment):
    with LoopbackProvider(steady_vote, latency=0.15) as provider:
        concurrency = 2 * REQUESTS_A_WORKER
        yield Contest(deployment, "kilns", claims=8, provider=provider, concurrency=concurrency)


@pytest.fixture(scope="session")
def teams(deployment):
    return iter(deployment.new_teams(40))


@pytest.fixture
def contest(opened_contest, way_to_s3):
    """With everything mended that an earlier drill broke."""
    site = opened_contest.site
    way_to_s3.mend()
    for server in (site.postgres, site.redis):
        if server.process.poll() is not None:
            server.start()
    site.up(workers=2)
    running = "SELECT 1 FROM judging_job WHERE state = 'running'"
    wait_until(lambda: not site.sql(running), "earlier judging to end", seconds=180)
    return opened_contest
