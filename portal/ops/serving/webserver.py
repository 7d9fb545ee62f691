"""gunicorn, set up for production. GUNICORN_CMD_ARGS overrides any of its settings."""

from typing import Any

import django
from django.apps import apps
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication


class WebServer(BaseApplication):  # type: ignore[misc]
    def load_config(self) -> None:
        chosen: dict[str, Any] = {
            "bind": settings.CLAIMBOARD_WEB_BIND,
            "workers": settings.CLAIMBOARD_WEB_PROCESSES,
            "threads": 8,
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

    def load(self) -> WSGIHandler:
        if not apps.ready:
            django.setup()
        # Imported before the fork, the views are shared and no first visitor waits for them.
        _ = get_resolver().url_patterns
        return WSGIHandler()
