"""Steps that the tests of accounts share."""

import re
from io import StringIO
from urllib.parse import urlsplit

from django.core.management import call_command
from django.urls import reverse

from tests.support.factories import PASSWORD


def is_signed_in(client):
    return client.get(reverse("account")).status_code == 200


def sign_up(client, email="new@example.org"):
    return client.post(reverse("account_signup"), {"email": email, "password1": PASSWORD})


def sign_in(client, email, password=PASSWORD):
    return client.post(reverse("account_login"), {"login": email, "password": password})


def link_in(text):
    return urlsplit(re.search(r"http://\S+/accounts/\S+", text).group()).path


def choose_password(client, path, password):
    form_path = client.get(path).url
    client.post(form_path, {"password1": password, "password2": password})


def create_user(*arguments):
    output = StringIO()
    call_command("create_user", *arguments, stdout=output)
    return output.getvalue()
