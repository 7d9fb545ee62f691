from urllib.parse import urlencode

from django.test import Client
from django.urls import reverse

from tests.support.factories import PASSWORD, client_for, make_entry, make_user

REASON = "Two runs are <b>the same</b> file."


def rejecting(benchmark):
    """A maintainer, a submission's page, and the URL of its form for rejecting."""
    entry = make_entry(benchmark)
    user = make_user(role="maintainer", benchmark=benchmark)
    return user, *(reverse(n, args=[entry.pk]) for n in ("review_submission", "review_reject"))


def send(client, url, page, **data):
    headers = {"Referer": f"http://testserver{page}"}
    kind = "application/x-www-form-urlencoded"
    return client.post(url, urlencode(data), kind, headers=headers, follow=True)


def test_a_refusal_is_shown_once_on_the_page_of_its_form_with_what_was_typed(benchmark):
    user, page, url = rejecting(benchmark)
    client = client_for(user)
    benchmark.entries.update(state="withdrawn")
    back = send(client, url, f"{page}?judge=offline", reason=REASON, password="not kept")
    assert back.redirect_chain == [(f"{page}?judge=offline", 302)]
    assert "withdrawn" in back.context["kept"]["reason"]
    assert "Two runs are &lt;b&gt;the same" in back.text
    assert "<b>the same" not in back.text
    assert "not kept" not in back.text
    assert "refused-form" not in client.get(page).text

    gone = send(client, f"{page}flags/999/clear/", page, reason=REASON, shown='{"a": "1"}')
    assert "it no longer exists" in gone.text
    assert gone.context["sentences"] == [REASON]
    assert gone.redirect_chain == [(page, 302)]


def test_scripts_and_other_sites_get_the_status_and_are_sent_nowhere(benchmark):
    user, page, url = rejecting(benchmark)
    client = client_for(user)
    for headers in (
        {},
        {"Referer": f"https://elsewhere.example{page}"},
        {"Referer": "http://testserver//elsewhere.example/"},
        {"Referer": f"http://testserver{page}", "Sec-Fetch-Mode": "cors"},
    ):
        assert client.post(url, headers=headers).status_code == 400
    api = client.post("/api/v1/nothing/", headers={"Referer": f"http://testserver{page}"})
    assert (api.status_code, list(api.json())) == (404, ["detail"])
    opened = client.get(url)
    assert (opened.status_code, opened["Allow"]) == (405, "POST")
    assert "only receives a form" in opened.text


def test_what_was_typed_survives_an_expired_form_and_signing_in_again(benchmark):
    user, page, url = rejecting(benchmark)
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(user)
    expired = send(strict, url, page, reason=REASON)
    assert "The form had expired" in expired.text
    assert expired.context["kept"]["fields"] == {"reason": [REASON]}

    client = Client()
    sign_in = send(client, url, page, reason=REASON)
    assert "Two runs" not in sign_in.text
    login = {"login": user.email, "password": PASSWORD}
    back = client.post(sign_in.redirect_chain[-1][0], login, follow=True)
    assert back.redirect_chain[-1][0] == page
    assert back.context["kept"]["fields"] == {"reason": [REASON]}
    assert benchmark.entries.get().state == "received"


def test_a_strangers_form_stores_nothing_large(benchmark):
    _, page, url = rejecting(benchmark)
    for path in (url, "/nothing/", f"/nothing/?{'q' * 50_000}"):
        client = Client()
        form = "application/x-www-form-urlencoded"
        client.post(
            path, "r=" + "a" * 50_000, form, headers={"Referer": f"http://testserver{page}"}
        )
        assert len(str(client.session["refused_form"])) < 1_000
