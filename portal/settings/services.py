"""Database, broker, file store and logs."""

from typing import Any

import environ

from portal.embedded import make_folder
from portal.settings.environment import DATA_DIR, number, text

CLAIMBOARD_DATA_DIR = DATA_DIR
CLAIMBOARD_LEASE_SECONDS = number("CLAIMBOARD_LEASE_SECONDS", 30)
CLAIMBOARD_SWEEP_SECONDS = number("CLAIMBOARD_SWEEP_SECONDS", 5)

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database: dict[str, Any] = (
    environ.Env.db_url_config(text("DATABASE_URL"))
    if text("DATABASE_URL")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": make_folder(DATA_DIR) / "db.sqlite3"}
)
if _database["ENGINE"].endswith("sqlite3"):
    # Without IMMEDIATE, two writers that both began by reading fail instead of waiting.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL",
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

CELERY_BROKER_URL = text("CELERY_BROKER_URL", "filesystem://")
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {"socket_connect_timeout": 2, "max_retries": 0}
if CELERY_BROKER_URL.startswith("filesystem"):
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(make_folder(DATA_DIR / "queue")),
        "data_folder_out": str(DATA_DIR / "queue"),
        "control_folder": str(DATA_DIR / "queue-control"),
        "polling_interval": 0.1,
    }
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = int(number("CLAIMBOARD_WORKER_THREADS", 8))
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# The schedule is fixed and kept in memory, so there is no file for a crash to damage.
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    task: {
        "task": task,
        "schedule": CLAIMBOARD_SWEEP_SECONDS,
        "options": {"expires": max(60, CLAIMBOARD_SWEEP_SECONDS)},
    }
    for task in ("judging.tasks.sweep", "leaderboard.tasks.sweep", "portal.submissions.tasks.sweep")
}

_books: dict[str, Any] = {
    "BACKEND": "django.core.files.storage.FileSystemStorage",
    "OPTIONS": {"location": DATA_DIR / "files"},
}
if text("CLAIMBOARD_S3_BUCKET"):
    _books = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": text("CLAIMBOARD_S3_BUCKET"),
            "endpoint_url": text("CLAIMBOARD_S3_ENDPOINT_URL") or None,
            "addressing_style": "path",
            "signature_version": "s3v4",
        },
    }
STORAGES = {
    "default": _books,
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedManifestStaticFilesStorage"},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}},
}
