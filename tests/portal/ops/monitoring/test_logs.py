import json
import logging
from io import StringIO

import pytest
from celery.app.trace import LOG_FAILURE
from django.db import IntegrityError, OperationalError
from django.test import Client

from judging import audit
from portal.accounts.tokens import new_secret
from portal.ops.monitoring.logs import JsonFormatter, TextFormatter

BOOK = "The kiln thermostat reads low."
logger = logging.getLogger("portal.example")


@pytest.fixture
def lines(monkeypatch, caplog):
    """Call it for what production would have logged so far."""
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-openai-key")
    monkeypatch.setenv("EMAIL_URL", "smtp://post:dummy-mail-password@mail.example.org")
    caplog.set_level(logging.INFO, "portal")
    handler = logging.StreamHandler(StringIO())
    handler.setFormatter(JsonFormatter())
    logging.getLogger().addHandler(handler)
    yield lambda: [json.loads(line) for line in handler.stream.getvalue().splitlines()]
    logging.getLogger().removeHandler(handler)


def test_an_error_keeps_its_kind_and_place_but_not_what_it_quotes(lines):
    try:
        raise IntegrityError(f"Failing row contains ({BOOK})")
    except IntegrityError as error:
        logger.exception("Could not store: %s", error)
        logger.error(error)
        task = {"name": "sweep", "id": 1, "description": "raised unexpected", "exc": repr(error)}
        logging.getLogger("celery.app.trace").error(LOG_FAILURE, task, exc_info=True)
    assert BOOK not in str(lines())
    first, _, last = lines()
    assert first["error"] == "django.db.utils.IntegrityError"
    assert "test_logs.py" in first["stack"][-1]
    assert last["message"] == "Task sweep raised unexpected"


def test_a_lost_connection_keeps_its_cause(lines):
    logger.warning("Waiting: %s", OperationalError(f"connection refused\nCONTEXT: {BOOK}"))
    assert lines()[0]["message"] == "Waiting: django.db.utils.OperationalError: connection refused"


def test_secrets_are_blanked_in_either_format(lines, caplog):
    secrets = ["dummy-openai-key", "dummy-mail-password", new_secret("cb_")[0]]
    logger.warning("%s, %s and %s at redis://:pw@broker/0", *secrets)
    blanked = "[hidden], [hidden] and [hidden] at redis://[hidden]@broker/0"
    assert lines()[0]["message"] == blanked
    assert TextFormatter().format(caplog.records[0]).endswith(blanked)


def test_each_signing_key_is_blanked_though_it_looks_like_a_digest(settings):
    keys = settings.CLAIMBOARD_SIGNING_KEYS = ["ab" * 32, "cd" * 32]
    record = logging.makeLogRecord({"msg": f"{keys[1]} and {keys[0]}"})
    for formatter in (JsonFormatter(), TextFormatter()):
        assert "[hidden] and [hidden]" in formatter.format(record)


def test_a_request_is_logged_by_its_route_and_never_its_path(db, lines):
    client = Client(enforce_csrf_checks=True)
    client.get("/healthz")
    client.get("/accounts/password/reset/key/1-hush/?next=hush")
    client.post("/accounts/password/reset/key/1-hush/")
    client.get("/setup/hush/")
    client.get("/hush")
    assert "hush" not in str(lines())
    requests = [line for line in lines() if line["logger"] == "portal.requests"]
    assert len(requests) == 4
    assert requests[-1] | {"time": "", "ms": 0} == {
        "time": "",
        "level": "info",
        "logger": "portal.requests",
        "message": "GET (no route) 404",
        "method": "GET",
        "route": "(no route)",
        "status": 404,
        "ms": 0,
    }


def test_an_action_is_logged_without_what_people_wrote(benchmark, lines):
    audit.record("benchmark.changed", benchmark, benchmark=benchmark, reason=BOOK, note=BOOK)
    (line,) = lines()
    assert (line["message"], line["benchmark"]) == ("benchmark.changed", benchmark.pk)
    assert BOOK not in str(line)
