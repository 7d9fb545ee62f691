"""The product's settings, on a throwaway data folder, with nothing from the developer's shell."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith(("CLAIMBOARD_", "AWS_", "CELERY_", "DATABASE_URL", "EMAIL_URL")):
        del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["CLAIMBOARD_DATA_DIR"] = tempfile.mkdtemp(prefix="claimboard-test-")
atexit.register(shutil.rmtree, os.environ["CLAIMBOARD_DATA_DIR"], ignore_errors=True)
if os.environ.get("TEST_DATABASE") == "postgresql":
    # conftest.py starts the server and fills in its port.
    os.environ["DATABASE_URL"] = "postgres://postgres@127.0.0.1:1/claimboard"

from portal.settings import *  # noqa: E402, F403
from portal.settings import ALLOWED_HOSTS, CLAIMBOARD_DATA_DIR, DATABASES, STORAGES  # noqa: E402

os.environ.pop("DATABASE_URL", None)
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, as in the product: threads cannot share a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": str(CLAIMBOARD_DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

ALLOWED_HOSTS += ["testserver"]
STORAGES["staticfiles"] = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
STATIC_ROOT = None
WHITENOISE_AUTOREFRESH = WHITENOISE_USE_FINDERS = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
