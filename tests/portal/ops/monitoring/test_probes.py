from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from judging.models import Attempt, Job
from portal.ops import tasks
from portal.ops.models import Heartbeat
from portal.ops.monitoring import heartbeat
from tests.support.factories import client_for, drain, make_benchmark, make_entry, make_user
from tests.support.llm import make_llm_judge
from tests.support.servers import wait_until


def scrape(client, settings):
    settings.CLAIMBOARD_METRICS_TOKEN = "dummy-token"
    text = client.get("/metrics", headers={"Authorization": "Bearer dummy-token"}).text
    return {
        " ".join([sample.name.removeprefix("claimboard_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_healthz_needs_no_database(client):
    assert client.get("/healthz").text == "ok\n"


def test_readiness_names_what_fails_and_nothing_more(db, client, monkeypatch):
    all_well = {"database": True, "broker": True, "storage": True, "worker": True}
    response = client.get("/readyz")
    assert response.status_code == 503
    assert response.json() == {"ready": False, "checks": all_well | {"worker": False}}

    heartbeat.record("studio:1", Heartbeat.Role.WORKER)
    assert client.get("/readyz").status_code == 200

    monkeypatch.setattr(default_storage, "location", "/nowhere/at/all")
    assert client.get("/readyz").json()["checks"] == all_well | {"storage": False}


def test_a_silent_worker_is_dead_and_later_forgotten(db):
    for name, silence in (("alive", 0), ("silent", 21), ("long gone", 90_000)):
        heartbeat.record(name, Heartbeat.Role.WORKER)
        seen_at = timezone.now() - timedelta(seconds=silence)
        Heartbeat.objects.filter(name=name).update(seen_at=seen_at)
    assert heartbeat.last_sweep() is None
    tasks.sweep()
    assert [worker.name for worker in heartbeat.live_workers()] == ["alive"]
    assert [beat.name for beat in Heartbeat.objects.all()] == ["alive", "silent", "sweeper"]
    assert abs(timezone.now() - heartbeat.last_sweep()) < timedelta(seconds=30)


def test_a_worker_beats_until_it_signs_off(transactional_db, settings):
    settings.CLAIMBOARD_SWEEP_SECONDS = 0.05
    pulse = heartbeat.WorkerPulse()
    pulse.start()
    first = wait_until(Heartbeat.objects.first, "a heartbeat")
    wait_until(lambda: Heartbeat.objects.get().seen_at > first.seen_at, "another heartbeat")
    assert Heartbeat.objects.get().started_at == first.started_at
    pulse.stop()
    wait_until(lambda: not Heartbeat.objects.exists(), "the worker to sign off")


@pytest.mark.parametrize("token", ["", "dummy-token"])
def test_metrics_are_closed_to_all_but_their_token(db, client, settings, token):
    settings.CLAIMBOARD_METRICS_TOKEN = token
    assert client_for(make_user(role="maintainer")).get("/metrics").status_code == 404
    for given in ("", "Bearer ", "Bearer dummy-tokeN", "Bearer é"):
        assert client.get("/metrics", headers={"Authorization": given}).status_code == 404


def test_metrics_follow_the_queue_its_failures_and_its_spend(db, client, settings, provider):
    benchmark = make_benchmark(needs_approval=False)
    make_llm_judge(provider, official_for=benchmark, passes=1)
    make_entry(benchmark)
    Job.objects.update(approved_at=timezone.now() - timedelta(minutes=10))
    queued = scrape(client, settings)
    assert (queued["jobs running"], queued["queue_cells"], queued["workers"]) == (2, 36, 0)
    assert 600 <= queued["queue_age_seconds submission"] < 660
    assert queued["queue_age_seconds background"] == 0 < queued["checks_age_seconds"]
    assert queued["sweep_age_seconds"] == float("inf")

    provider.fail_next("bad_json", "bad_json")
    drain()
    done = scrape(client, settings)
    assert done["queue_cells"] == done["queue_age_seconds submission"] == 0
    requests = {name: n for name, n in done.items() if name.startswith("model_requests_total")}
    assert requests.pop("model_requests_total model answered") == 18
    assert list(requests.values()) == [2]
    cost = sum(Attempt.objects.values_list("cost_usd", flat=True), Decimal())
    assert done["spend_dollars pottery"] == pytest.approx(float(cost)) and cost > 0
    assert done["spend_cap_dollars pottery"] == 500


def test_a_clock_set_back_does_not_make_the_dead_look_alive(db, client, settings):
    heartbeat.record("studio:1", Heartbeat.Role.WORKER)
    tasks.sweep()
    Heartbeat.objects.update(seen_at=timezone.now() + timedelta(hours=1))
    figures = scrape(client, settings)
    assert (figures["workers"], figures["sweep_age_seconds"]) == (0, float("inf"))
    tasks.sweep()
    assert 0 < scrape(client, settings)["sweep_age_seconds"] < 60
