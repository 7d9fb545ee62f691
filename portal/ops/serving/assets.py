"""Collecting static files, only when they have changed."""

from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.management import call_command

from judging.core.digests import digest_json
from portal.data_folder import exclusively

# No page loads these, and compressing them would slow the first start.
_UNUSED = ["rest_framework", "redoc", "*.js.map"]


def collect_static() -> None:
    found = (each for finder in get_finders() for each in finder.list(_UNUSED))
    sources = [Path(storage.path(name)) for name, storage in found]
    digest = digest_json(sorted((str(path), path.stat().st_mtime_ns) for path in sources))
    stamp = Path(settings.STATIC_ROOT) / ".collected"
    with exclusively(settings.CLAIMBOARD_DATA_DIR, "static"):
        if not stamp.exists() or stamp.read_text() != digest:
            call_command(
                "collectstatic", interactive=False, clear=True, ignore_patterns=_UNUSED, verbosity=0
            )
            stamp.write_text(digest)
