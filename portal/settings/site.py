"""Apps, pages, static files and the API."""

from pathlib import Path

from portal.settings.environment import DATA_DIR, number

# The wheel has templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parent.parent
_assets = _package if (_package / "templates").is_dir() else _package.parent

INSTALLED_APPS = [
    "judging",
    "leaderboard",
    "portal.accounts",
    "portal.submissions",
    "portal.review",
    "portal.hosting",
    "portal.ops",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.github",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "portal.ops.monitoring.logs.log_requests",
    "portal.compression.CompressionMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "portal.error_responses.RefusalMiddleware",
    "portal.ops.outages.OutageMiddleware",
]
ROOT_URLCONF = "portal.urls"
WSGI_APPLICATION = "portal.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {
                "navigation": "portal.navigation",
                "refused_forms": "portal.refused_forms",
            },
        },
    }
]
FORM_RENDERER = "portal.forms.FormRenderer"

# In the database, so that throttles count across processes and machines.
CACHES = {
    "default": {
        "BACKEND": "portal.ops.shared_cache.SharedCache",
        "LOCATION": "claimboard_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    # Each process's own; keys include the benchmark's revision, so nothing needs deleting.
    "pages": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 150},
    },
}

STATIC_URL = "/static/"
STATIC_ROOT = DATA_DIR / "static"
STATICFILES_DIRS = [_assets / "static"]
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.FileSystemFinder",
    "django.contrib.staticfiles.finders.AppDirectoriesFinder",
    "portal.staticfiles.PlotlyFinder",
]

DATA_UPLOAD_MAX_NUMBER_FILES = 1_100
CLAIMBOARD_UPLOADS_PER_HOUR = max(1, int(number("CLAIMBOARD_UPLOADS_PER_HOUR", 300)))
USE_I18N = False
USE_TZ = True
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["portal.accounts.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "portal.error_responses.api_exception_handler",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Claimboard API",
    "DESCRIPTION": "Figures are percentages, rounded to one decimal.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
}
