"""Database, broker, file store and logs."""

from typing import Any

import environ

from portal.data_folder import make_folder
from portal.settings.environment import DATA_DIR, IN_PRODUCTION, choice, count, number, text, url

CLAIMBOARD_DATA_DIR = DATA_DIR
CLAIMBOARD_LEASE_SECONDS = number("CLAIMBOARD_LEASE_SECONDS", 30)
CLAIMBOARD_SWEEP_SECONDS = number("CLAIMBOARD_SWEEP_SECONDS", 5)
CLAIMBOARD_BACKOFF_SECONDS = number("CLAIMBOARD_BACKOFF_SECONDS", 1)
CLAIMBOARD_WORKER_REQUESTS = max(1, int(number("CLAIMBOARD_WORKER_REQUESTS", 64)))
CLAIMBOARD_WEB_BIND = text("CLAIMBOARD_WEB_BIND", "127.0.0.1:8000")
CLAIMBOARD_WEB_PROCESSES = count("CLAIMBOARD_WEB_PROCESSES", 2)

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database_url = url(
    "DATABASE_URL",
    "postgres://USER:PASSWORD@HOST:5432/NAME",
    ("postgres", "postgresql", "psql", "pgsql", "sqlite"),
)
_database: dict[str, Any] = (
    environ.Env.db_url_config(_database_url)
    if _database_url
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": make_folder(DATA_DIR) / "db.sqlite3"}
)
if _database["ENGINE"].endswith("sqlite3"):
    # Without IMMEDIATE, two writers that both began by reading fail instead of waiting.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    # Notice within a minute that the server has gone. Options in the URL win.
    _patience = {"connect_timeout": 5, "keepalives_idle": 30, "keepalives_interval": 3}
    _database["OPTIONS"] = _patience | _database.get("OPTIONS", {})
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

CELERY_BROKER_URL = (
    url("CELERY_BROKER_URL", "redis://:PASSWORD@HOST:6379/0", ("redis", "rediss", "filesystem"))
    or "filesystem://localhost"
)
# A request gives up on the broker at once: the sweeper finds the work later.
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {
    "socket_connect_timeout": 2,
    "socket_timeout": 3,
    "socket_keepalive": True,
    "max_retries": 0,
}
if CELERY_BROKER_URL.startswith("filesystem"):
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(make_folder(DATA_DIR / "queue")),
        "data_folder_out": str(DATA_DIR / "queue"),
        "polling_interval": 0.1,
    }
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = count("CLAIMBOARD_WORKER_THREADS", 8)
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # only silences a warning
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# The schedule is fixed and kept in memory, so there is no file for a crash to damage.
CELERY_BEAT_SCHEDULER = "portal.ops.scheduler:SteadyScheduler"
CELERY_BEAT_SCHEDULE = {
    task: {
        "task": task,
        "schedule": CLAIMBOARD_SWEEP_SECONDS,
        "options": {"expires": max(60, CLAIMBOARD_SWEEP_SECONDS)},
    }
    for task in (
        "judging.tasks.sweep",
        "leaderboard.tasks.sweep",
        "portal.accounts.tasks.sweep",
        "portal.submissions.tasks.sweep",
        "portal.hosting.tasks.sweep",
        "portal.ops.tasks.sweep",
    )
}

_books: dict[str, Any] = {
    "BACKEND": "django.core.files.storage.FileSystemStorage",
    "OPTIONS": {"location": DATA_DIR / "files"},
}
if text("CLAIMBOARD_S3_BUCKET"):
    _books = {
        "BACKEND": "portal.ops.bucket.Bucket",
        "OPTIONS": {
            "bucket_name": text("CLAIMBOARD_S3_BUCKET"),
            "endpoint_url": url("CLAIMBOARD_S3_ENDPOINT_URL", "https://HOST", ("http", "https"))
            or None,
            "region_name": text("CLAIMBOARD_S3_REGION") or None,
            # Separate from the AWS_ variables of Bedrock judges, which are used if these are unset.
            "access_key": text("CLAIMBOARD_S3_ACCESS_KEY") or None,
            "secret_key": text("CLAIMBOARD_S3_SECRET_KEY") or None,
        },
    }
else:
    make_folder(DATA_DIR / "files")
STORAGES = {
    "default": _books,
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedManifestStaticFilesStorage"},
}

_log_format = choice("CLAIMBOARD_LOG_FORMAT", "json" if IN_PRODUCTION else "text", ("json", "text"))
_log_level = choice(
    "CLAIMBOARD_LOG_LEVEL", "info" if IN_PRODUCTION else "warning", ("info", "warning", "error")
)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {"()": "portal.ops.monitoring.logs.JsonFormatter"},
        "text": {"()": "portal.ops.monitoring.logs.TextFormatter"},
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": _log_format}},
    # Libraries stay at this level: below it, some print the requests that they send.
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        # The portal logs requests itself, without their paths.
        "gunicorn.access": {"level": "CRITICAL"},
        "gunicorn.http": {"level": "ERROR"},  # it warns of every HEAD request
        **{
            name: {"level": _log_level.upper(), "propagate": True}
            for name in ("judging", "leaderboard", "portal", "gunicorn.error")
        },
    },
}
