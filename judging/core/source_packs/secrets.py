"""Guesses whether a file has a password or key in it. Passages are sent to a model's provider."""

import re
from pathlib import PurePosixPath

_NAME = re.compile(
    r"\.env(\.(?!example|sample|template|dist).+)?|id_(rsa|dsa|ecdsa|ed25519)"
    r"|\.(netrc|pgpass|npmrc|pypirc|htpasswd|git-credentials)"
    r"|.+\.(pem|key|p12|pfx|jks|tfstate)|(secrets?|credentials?)(\.(json|ya?ml|toml|ini|env|txt))?",
    re.IGNORECASE,
)
_PASSWORD = r"(?:password|passwd|secret|token|api_?key|secret_?(?:access_)?key)"
_CONTENTS = {
    "a private key": re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY"),
    "an access key": re.compile(
        r"\b(?:AKIA[0-9A-Z]{16}|AIza[\w-]{35}|gh[pousr]_\w{30}|github_pat_\w{30}|glpat-[\w-]{20}"
        r"|xox[abprs]-\d[\w-]{10}|sk_live_\w{20}|sk-(?=[\w-]{0,40}[A-Z])[\w-]{30})"
    ),
    "a URL with a password": re.compile(
        r"://[^\s/:@]{0,100}:(?![$<{%*]|(?i:pass(?:word)?)@)[^\s/@]{3,100}@"
    ),
    # With both letters and digits, unlike most placeholders and names of variables.
    "a password": re.compile(
        rf"{_PASSWORD}[\"']? {{0,20}}[:= ] {{0,20}}(?:[\"']|(?<=[=:])|(?<=: ))(?![$<{{%])"
        r"(?=[^\s\"']{0,100}\d)(?=[^\s\"']{0,100}[a-z])[^\s\"'()\[\].,]{8,200}(?:[\"']|$)",
        re.IGNORECASE | re.MULTILINE,
    ),
}


def why_secret(path: str, text: str = "") -> str:
    """The reason, which never repeats the secret, or ""."""
    if _NAME.fullmatch(PurePosixPath(path).name):
        return "files of this name often have keys"
    for kind, pattern in _CONTENTS.items():
        if found := pattern.search(text):
            line = text.count("\n", 0, found.start()) + 1
            return f"line {line} may have {kind}"
    return ""
