"""Secret, hosts, HTTPS and the Content-Security-Policy."""

from urllib.parse import urlsplit

from portal.embedded import generated_secret_key
from portal.settings.environment import DATA_DIR, text

DEBUG = False
SECRET_KEY = text("CLAIMBOARD_SECRET_KEY") or generated_secret_key(DATA_DIR)

# The public address, for links in mail.
CLAIMBOARD_URL = text("CLAIMBOARD_URL", "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = [urlsplit(CLAIMBOARD_URL).hostname, "127.0.0.1", "localhost", "[::1]"]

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
