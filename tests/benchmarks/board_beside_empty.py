"""The product's own gunicorn, with an empty view at /empty/ ahead of its routes."""

import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
django.setup()

from django.http import HttpResponse  # noqa: E402
from django.urls import path  # noqa: E402

from portal import urls  # noqa: E402
from portal.ops.serving.webserver import WebServer  # noqa: E402

urls.urlpatterns.insert(0, path("empty/", lambda request: HttpResponse()))
WebServer().run()
