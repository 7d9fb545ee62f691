import re
import runpy
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.support.deployment import DEPLOY, DOT_ENV, environment_of
from tests.support.site import ROOT, Site

KEY = DOT_ENV["CLAIMBOARD_SECRET_KEY"]
PRODUCTION = {"CLAIMBOARD_URL": "https://board.example.org", "CLAIMBOARD_SECRET_KEY": KEY}


@pytest.fixture
def load(monkeypatch):
    """The settings that an environment gives, leaving this process's own as they are."""

    def load(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        folder = ROOT / "portal" / "settings"
        reading = sys.modules["portal.settings.environment"]
        for name, value in runpy.run_path(str(folder / "environment.py")).items():
            if name.isupper():
                monkeypatch.setattr(reading, name, value)
        return {
            name: value
            for part in ("accounts.py", "security.py", "services.py")
            for name, value in runpy.run_path(str(folder / part)).items()
        }

    return load


@pytest.mark.parametrize(
    ("environment", "sentence"),
    [
        ({"CLAIMBOARD_PRODUCTION": "true"}, "Set CLAIMBOARD_URL to"),
        ({"CLAIMBOARD_URL": "https://board.example.org"}, "Set CLAIMBOARD_SECRET_KEY to"),
        (PRODUCTION | {"CLAIMBOARD_SECRET_KEY": "hush"}, "at least 50 random characters"),
        ({"CLAIMBOARD_PRODUCTION": "1", "CLAIMBOARD_URL": "http://a.example"}, "https://"),
        ({"CLAIMBOARD_URL": "board.example.org"}, "Set CLAIMBOARD_URL to"),
        ({"CLAIMBOARD_URL": "http://example.org/board"}, "with no path"),
        ({"CLAIMBOARD_PRODUCTION": "perhaps"}, "must be true or false"),
        ({"DATABASE_URL": "mysql://me:hush@db/board"}, "DATABASE_URL must look like"),
        ({"DATABASE_URL": "postgres://me:hush/hush@db/board"}, "Percent-encode"),
        ({"CELERY_BROKER_URL": "broker:6379"}, "CELERY_BROKER_URL must look like"),
        ({"CLAIMBOARD_S3_BUCKET": "b", "CLAIMBOARD_S3_ENDPOINT_URL": "s3.example"}, "https://"),
        ({"CLAIMBOARD_WEB_PROCESSES": "0.5"}, "must be a whole number"),
        ({"CLAIMBOARD_LEASE_SECONDS": "nan"}, "must be a number above zero"),
        ({"CLAIMBOARD_LEASE_SECONDS": "5m"}, "CLAIMBOARD_LEASE_SECONDS must be a number"),
        ({"CLAIMBOARD_SIGNUP_OPEN": "ture"}, "CLAIMBOARD_SIGNUP_OPEN must be true or false"),
        ({"EMAIL_URL": "smtp://me:hush/hush@mail.example"}, "EMAIL_URL must look like"),
        ({"EMAIL_URL": "mail.example:587"}, "EMAIL_URL must look like"),
        (
            {"CLAIMBOARD_SIGNING_KEY": "hush" * 16},
            "CLAIMBOARD_SIGNING_KEY must contain a key of 64",
        ),
        ({"CLAIMBOARD_SIGNING_KEY": f"{'ab' * 32},{'ab' * 31}"}, "64 hexadecimal digits"),
        ({"CLAIMBOARD_LOG_FORMAT": "xml"}, "one of json, text"),
    ],
)
def test_a_bad_setting_is_refused_without_repeating_a_secret(load, environment, sentence):
    with pytest.raises(ImproperlyConfigured, match=sentence) as refusal:
        load(**environment)
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("CLAIMBOARD_SIGNUP_OPEN", " Off ", False),
        ("CLAIMBOARD_SIGNUP_OPEN", "YES", True),
        ("CLAIMBOARD_SIGNUP_OPEN", "", True),
        ("CLAIMBOARD_LEASE_SECONDS", "1e3", 1000),
        ("CLAIMBOARD_WEB_PROCESSES", "3 ", 3),
        ("CLAIMBOARD_METRICS_TOKEN", "$HOME", "$HOME"),
    ],
)
def test_a_setting_is_read_as_it_was_meant(load, name, typed, value):
    assert load(**{name: typed})[name] == value


def test_signing_keys_come_from_the_environment_or_else_the_data_folder(load, tmp_path):
    new, old, file = "ab" * 32, "cd" * 32, tmp_path / "signing_key"
    assert load(CLAIMBOARD_DATA_DIR=str(tmp_path))["CLAIMBOARD_SIGNING_KEYS"] == []
    file.write_text(f"{old}\r\n{new}\r\n", "utf-8-sig")
    assert load()["CLAIMBOARD_SIGNING_KEYS"] == [old, new]
    file.write_bytes(b"hush\xff")
    with pytest.raises(ImproperlyConfigured, match=r"The file \S+signing_key must") as refusal:
        load()
    assert "hush" not in str(refusal.value)
    typed = f" {new.upper()}, {old},{new},"
    assert load(CLAIMBOARD_SIGNING_KEY=typed)["CLAIMBOARD_SIGNING_KEYS"] == [new, old]


def test_mail_is_set_up_from_its_url(load):
    settings = load(EMAIL_URL="smtp+tls://me:a%2Fb@mail.example:587")
    read = [settings[f"EMAIL_{name}"] for name in ("HOST", "PORT", "HOST_PASSWORD", "USE_TLS")]
    assert read == ["mail.example", 587, "a/b", True]


def test_a_database_server_alone_does_not_make_it_production(load):
    settings = load(DATABASE_URL="postgres://me@127.0.0.1/board?connect_timeout=9&sslmode=require")
    assert settings["SECRET_KEY"] and "SECURE_SSL_REDIRECT" not in settings
    options = settings["DATABASES"]["default"]["OPTIONS"]
    assert (options["connect_timeout"], options["sslmode"]) == (9, "require")


def test_production_passes_the_deployment_checks_or_stops_with_a_sentence(tmp_path):
    site = Site(tmp_path, **environment_of("web", DOT_ENV | {"CLAIMBOARD_S3_BUCKET": "books"}))
    assert "no issues (0 silenced)" in site.run("check", "--deploy").stdout
    stopped = site.run("worker", check=False, CLAIMBOARD_SECRET_KEY="")
    assert stopped.returncode == 1
    assert re.fullmatch(r"Set CLAIMBOARD_SECRET_KEY .*\.\n", stopped.stderr)


def test_the_example_names_every_setting_and_no_other():
    code = "".join(path.read_text() for path in (ROOT / "portal" / "settings").glob("*.py"))
    read = set(re.findall(r'\(\s*"(CLAIMBOARD_\w+|[A-Z_]+_URL)"', code))
    set_by_the_image = {"CLAIMBOARD_DATA_DIR", "CLAIMBOARD_PRODUCTION", "CLAIMBOARD_WEB_BIND"}
    example = (DEPLOY / "example.env").read_text()
    named = set(re.findall(r"^#?(CLAIMBOARD_\w+|[A-Z_]+_URL)=", example, re.MULTILINE))
    assert named == read - set_by_the_image
