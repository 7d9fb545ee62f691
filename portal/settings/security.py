"""Secrets, hosts, HTTPS and the Content-Security-Policy."""

import re
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from portal.data_folder import (
    SIGNING_KEY_FILE,
    generated_secret_key,
    last_address,
    stored_signing_keys,
)
from portal.settings.environment import DATA_DIR, IN_PRODUCTION, count, text


def _public_address() -> str:
    address = text("CLAIMBOARD_URL").rstrip("/").lower()
    if not address and not IN_PRODUCTION:
        return last_address(DATA_DIR) or "http://127.0.0.1:8000"
    scheme = "https" if IN_PRODUCTION else "https?"
    if not re.fullmatch(rf"{scheme}://([a-z0-9.-]+|\[::1\])(:\d{{1,5}})?", address):
        raise ImproperlyConfigured(
            "Set CLAIMBOARD_URL to the site's public URL, with no path, "
            "such as https://board.example.org."
        )
    return address


def _secret_key() -> str:
    key = text("CLAIMBOARD_SECRET_KEY")
    # A generated key would differ from one machine to the next.
    if IN_PRODUCTION and (len(key) < 50 or len(set(key)) < 5):
        raise ImproperlyConfigured(
            "Set CLAIMBOARD_SECRET_KEY to at least 50 random characters, the same on every "
            "machine; `openssl rand -hex 32` prints one."
        )
    return key or generated_secret_key(DATA_DIR)


def _signing_keys() -> list[str]:
    """Each is the 32 bytes of an Ed25519 private key. In hex, it needs no quoting in a `.env`."""
    given = text("CLAIMBOARD_SIGNING_KEY")
    keys = (given or stored_signing_keys(DATA_DIR)).replace(",", " ").split()
    if not all(re.fullmatch("[0-9a-fA-F]{64}", key) for key in keys):
        source = "CLAIMBOARD_SIGNING_KEY" if given else f"The file {DATA_DIR / SIGNING_KEY_FILE}"
        raise ImproperlyConfigured(
            f"{source} must contain a key of 64 hexadecimal digits, or several with commas "
            "between them. Copy the site's key again. For a new key, run `openssl rand -hex 32`."
        )
    return list(dict.fromkeys(key.lower() for key in keys))


DEBUG = False
CLAIMBOARD_URL = _public_address()
SECRET_KEY = _secret_key()
CLAIMBOARD_SIGNING_KEYS = _signing_keys()
CLAIMBOARD_METRICS_TOKEN = text("CLAIMBOARD_METRICS_TOKEN")

ALLOWED_HOSTS = [
    urlsplit(CLAIMBOARD_URL).hostname,
    *text("CLAIMBOARD_EXTRA_HOSTS").replace(",", " ").split(),
    *("127.0.0.1", "localhost", "[::1]"),
]
CSRF_TRUSTED_ORIGINS = [CLAIMBOARD_URL]
CSRF_FAILURE_VIEW = "portal.error_responses.form_expired"

if IN_PRODUCTION:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Health checks come directly, not through the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    # Without this, every visitor would share the proxy's address, and so its login throttle.
    ALLAUTH_TRUSTED_PROXY_COUNT = count("CLAIMBOARD_PROXY_COUNT", 1, least=0)

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        # The hash is that of an empty string: Plotly adds an empty <style> and fills it by script.
        "style-src": ["'self'", "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"],
        "img-src": ["'self'", "data:", "blob:"],
        "connect-src": ["'self'"],
        "form-action": ["'self'", *(["github.com"] if text("CLAIMBOARD_GITHUB_CLIENT_ID") else [])],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}
