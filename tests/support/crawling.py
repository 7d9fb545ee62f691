"""Reading everything that one client can get: every route, and every link from there."""

import gzip
import html
import io
import itertools
import re
import zipfile
from collections import Counter, deque
from dataclasses import dataclass
from urllib.parse import parse_qs, unquote, urldefrag, urljoin, urlsplit

from django.urls import Resolver404, URLResolver, get_resolver, resolve
from django.utils.regex_helper import normalize

_LINK = re.compile(r'(?:href|src|data-[\w-]+)="([/?][^"]*)"|"http://testserver(/[^"]*)"')


@dataclass(frozen=True)
class Answer:
    url: str
    route: str
    status: int
    text: str  # the headers and the body, with archives unpacked


def crawl(client, values, *, queries=("",), per_shape=3):
    """The answers to GET on every route of the URLconf, and on the links that they hold.

    `values` maps a route parameter's name to the values to try; a parameter that it does not
    name gets those under "*". Each route is tried with each of `queries`. Of links that differ
    only in their values, `per_shape` are followed.
    """
    waiting = deque(_route_urls(values, queries))
    seen, followed, answers = set(waiting), Counter(), []
    while waiting:
        answers.append(answer := read(client.get(waiting.popleft())))
        for link in _links(answer):
            shape = _route_of(link), frozenset(parse_qs(urlsplit(link).query))
            if link not in seen and shape[0] is not None and followed[shape] < per_shape:
                seen.add(link)
                followed[shape] += 1
                waiting.append(link)
    return answers


def read(response):
    url = response.wsgi_request.get_full_path()
    text = f"{response.serialize_headers().decode('latin-1')}\n{_unpacked(response.getvalue())}"
    return Answer(url, _route_of(url), response.status_code, text)


def leaks(answers, secrets):
    """Each place where a secret stands, in any case and with any separators, as a sentence."""
    assert answers, "There is nothing to look in."
    found = []
    for answer in answers:
        text = unquote(html.unescape(answer.text))
        for secret in secrets:
            loosely = r"[\W_]*".join(map(re.escape, filter(str.isalnum, secret)))
            if match := re.search(loosely, text, re.IGNORECASE):
                around = text[max(0, match.start() - 60) : match.end() + 60]
                found.append(f"{answer.url} ({answer.status}): {' '.join(around.split())}")
    return found


def _route_urls(values, queries):
    for template, names in _routes(get_resolver().url_patterns):
        for chosen in itertools.product(*(values.get(name, values["*"]) for name in names)):
            path = "/" + template % dict(zip(names, chosen, strict=True))
            if _template_of(path) == template:
                yield from (path + query for query in queries)


def _routes(patterns, prefix=""):
    for pattern in patterns:
        regex = prefix + pattern.pattern.regex.pattern.removeprefix("^")
        if isinstance(pattern, URLResolver):
            yield from _routes(pattern.url_patterns, regex)
        else:
            yield from normalize(regex)


def _template_of(path):
    """The route that the path resolves to, so that a value is tried only where it fits."""
    if _route_of(path) is None:
        return None
    steps = resolve(path).tried[-1]
    return normalize("".join(s.pattern.regex.pattern.removeprefix("^") for s in steps))[0][0]


def _route_of(url):
    try:
        return resolve(unquote(urlsplit(url).path)).view_name
    except Resolver404:
        return None


def _links(answer):
    redirects = re.findall(r"^Location: (/\S*)", answer.text, re.MULTILINE)
    for link in [*redirects, *("".join(groups) for groups in _LINK.findall(answer.text))]:
        if not link.startswith("//"):
            yield urldefrag(urljoin(answer.url, html.unescape(link))).url


def _unpacked(body):
    if body.startswith(b"\x1f\x8b"):
        return _unpacked(gzip.decompress(body))
    if body.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            return "\n".join(f"{n}\n{_unpacked(archive.read(n))}" for n in archive.namelist())
    return body.decode(errors="replace")
