"""What can be tried of deploy/ with no Docker engine."""

import json
import re
import shutil
import ssl
import subprocess
import threading
from types import SimpleNamespace
from wsgiref.simple_server import make_server

import httpx
import pytest

from tests.support import needs
from tests.support.contest import invent_books
from tests.support.deployment import DEPLOY, DOT_ENV, HOST, SERVICES, environment_of
from tests.support.servers import Server, free_port, wait_until

FILLED_IN = DOT_ENV | {"CLAIMBOARD_S3_BUCKET": "books"}
OPTIONAL = {"CLAIMBOARD_METRICS_TOKEN", "CLAIMBOARD_SIGNING_KEY"}


def compose_config(folder, values):
    """`docker compose config`, with the example file as an operator would fill it in."""
    deploy = shutil.copytree(DEPLOY, folder / "deploy", dirs_exist_ok=True)
    text = (DEPLOY / "example.env").read_text()
    for name, value in values.items():
        text = re.sub(rf"^#?{name}=.*", f"{name}={value}", text, flags=re.MULTILINE)
    (deploy / ".env").write_text(text)
    command = [needs.program("docker-compose"), "config", "--format", "json"]
    return subprocess.run(command, cwd=deploy, env={}, capture_output=True, text=True)


def test_compose_reads_the_file_as_the_drills_do(tmp_path):
    finished = compose_config(tmp_path, FILLED_IN)
    assert (finished.returncode, finished.stderr) == (0, "")
    services = json.loads(finished.stdout)["services"]
    for name in ("migrate", "web", "worker", "beat", "proxy"):
        assert services[name]["command"] == SERVICES[name]["command"]
        assert services[name]["environment"] == environment_of(name, FILLED_IN)
    open_to_all = {
        name
        for name, service in services.items()
        for port in service.get("ports", [])
        if port.get("host_ip") != "127.0.0.1"
    }
    assert open_to_all == {"proxy"}


@pytest.mark.parametrize("name", sorted(FILLED_IN.keys() - OPTIONAL))
def test_compose_names_a_required_setting_that_is_missing(tmp_path, name):
    finished = compose_config(tmp_path, FILLED_IN | {name: ""})
    assert finished.returncode != 0
    assert re.search(f"{name} .*Set it in .env", finished.stderr)


class Proxy(Server):
    """With a certificate of its own, so that it asks no authority for one."""

    def __init__(self, site):
        self.program = needs.program(*SERVICES["proxy"]["command"])
        openssl = needs.program("openssl")
        super().__init__()
        self.http_port, self.certificate = free_port(), self.folder / "certificate.pem"
        subprocess.run(
            [
                *(openssl, "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={HOST}"),
                *("-addext", f"subjectAltName=DNS:{HOST}", "-keyout", "key.pem"),
                *("-out", self.certificate),
            ],
            cwd=self.folder,
            check=True,
            capture_output=True,
        )
        own = {"TLS_CERTIFICATE": str(self.certificate), "TLS_KEY": str(self.folder / "key.pem")}
        self.environment = environment_of("proxy", site.dot_env | own) | {
            "WEB_ADDRESS": site.url,
            "TRAEFIK_PROVIDERS_FILE_FILENAME": str(DEPLOY / "routes.yaml"),
            "TRAEFIK_ENTRYPOINTS_HTTP_ADDRESS": f"127.0.0.1:{self.http_port}",
            "TRAEFIK_ENTRYPOINTS_HTTPS_ADDRESS": f"127.0.0.1:{self.port}",
            "TRAEFIK_CERTIFICATESRESOLVERS_ACME_ACME_STORAGE": str(self.folder / "acme.json"),
            "TRAEFIK_CERTIFICATESRESOLVERS_ACME_ACME_CASERVER": site.url,
        }

    def command(self):
        return [self.program]

    def client(self, **headers):
        def name_the_host(request):
            request.extensions["sni_hostname"] = HOST

        return httpx.Client(
            base_url=f"https://127.0.0.1:{self.port}",
            headers={"Host": HOST, **headers},
            verify=ssl.create_default_context(cafile=self.certificate),
            event_hooks={"request": [name_the_host]},
            timeout=120,
            trust_env=False,
        )

    def has_its_routes(self):
        try:
            return self.client().get("/healthz").status_code == 200
        except httpx.TransportError:
            return False


@pytest.fixture
def proxy(contest):
    with Proxy(contest.site) as running:
        wait_until(running.has_its_routes, "the proxy to read its routes")
        yield running


def test_the_site_works_through_its_proxy(contest, teams, proxy):
    visitor = proxy.client()
    plain = httpx.get(f"http://127.0.0.1:{proxy.http_port}/b/kilns/", trust_env=False)
    assert plain.headers["Location"].startswith("https://")
    assert visitor.get("/b/kilns/", headers={"Host": "other.example.org"}).status_code == 404

    page = visitor.get("/b/kilns/")
    assert "max-age=31536000" in page.headers["Strict-Transport-Security"]
    unchanged = visitor.get("/b/kilns/", headers={"If-None-Match": page.headers["ETag"]})
    assert (unchanged.status_code, visitor.head("/b/kilns/").status_code) == (304, 200)
    stylesheet = visitor.get(re.search(r'href="(/static/css/site\.\w+\.css)"', page.text)[1])
    assert "immutable" in stylesheet.headers["Cache-Control"]

    form = visitor.get("/accounts/signup/")
    assert "Secure" in form.headers["Set-Cookie"]
    fields = {
        "email": "newcomer@example.org",
        "password1": "lantern-orchard-42",
        "csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', form.text)[1],
    }
    signed_up = visitor.post(
        "/accounts/signup/", data=fields, headers={"Origin": f"https://{HOST}"}
    )
    assert signed_up.status_code == 302

    team = proxy.client(Authorization=next(teams).headers["Authorization"])
    too_large = contest.send(team, [b"clay " * 1_000_000, *invent_books()[1:]])
    assert (too_large.status_code, "book_r1.md" in too_large.text) == (400, True)
    assert contest.upload(team, invent_books()).judged()["url"].startswith(f"https://{HOST}/")

    assert visitor.get("/metrics").status_code == 404
    scraper = proxy.client(Authorization=f"Bearer {DOT_ENV['CLAIMBOARD_METRICS_TOKEN']}")
    assert "claimboard_workers 2.0" in scraper.get("/metrics").text


@pytest.mark.parametrize(
    ("trusted", "passed_on"),
    [("", "127.0.0.1"), ("10.0.0.0/8,127.0.0.1", "192.0.2.7, 127.0.0.1")],
)
def test_the_proxy_keeps_a_visitors_address_only_from_a_trusted_proxy(trusted, passed_on):
    def echo(request, start_response):
        start_response("200 OK", [])
        return [request["HTTP_X_FORWARDED_FOR"].encode()]

    with make_server("127.0.0.1", 0, echo) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{web.server_port}"
        with Proxy(
            SimpleNamespace(url=url, dot_env=DOT_ENV | {"TRUSTED_PROXIES": trusted})
        ) as proxy:
            wait_until(proxy.has_its_routes, "the proxy to read its routes")
            assert proxy.client(**{"X-Forwarded-For": "192.0.2.7"}).get("/").text == passed_on
        web.shutdown()
