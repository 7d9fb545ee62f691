"""gunicorn, set up for production. GUNICORN_CMD_ARGS overrides any of its settings."""

import gc
from typing import Any
from wsgiref.types import WSGIApplication

import django
from django.apps import apps
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from portal.ops import threads
from portal.ops.serving import lanes


class WebServer(BaseApplication):  # type: ignore[misc]
    def load_config(self) -> None:
        chosen: dict[str, Any] = {
            "bind": settings.CLAIMBOARD_WEB_BIND,
            "workers": settings.CLAIMBOARD_WEB_PROCESSES,
            "threads": lanes.threads_needed(),
            "post_worker_init": _start_process,
            # False on macOS, where `portal.cli` leaves each web process to load the site.
            "preload_app": apps.ready,
            "graceful_timeout": 20,
            # Longer than the proxy keeps an idle connection, so that it never reuses a closed one.
            "keepalive": 100,
            "control_socket_disable": True,
            "logconfig_dict": settings.LOGGING,
        }
        given = vars(self.cfg.parser().parse_args(self.cfg.get_cmd_args_from_env()))
        chosen |= {name: value for name, value in given.items() if value not in (None, [])}
        for name, value in chosen.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        if not apps.ready:
            django.setup()
        # Imported before the fork, the views are shared and no first visitor waits for them.
        _ = get_resolver().url_patterns
        application = lanes.Lanes(WSGIHandler())
        # A search for garbage stops every thread, so leave out what is loaded for good.
        gc.freeze()
        return application


def _start_process(_worker: object) -> None:
    from portal.ops.serving import housekeeping  # it needs the site to be loaded

    threads.switch_often()
    housekeeping.start()
