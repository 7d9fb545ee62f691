import gzip

import pytest

from tests.support.factories import client_for, make_recorded, make_user

GZIP = {"Accept-Encoding": "gzip"}


@pytest.mark.parametrize("url", ["/b/pottery/", "/account/", "/api/v1/schema/"])
def test_a_signed_in_page_is_compressed_unless_another_site_asked_for_it(benchmark, url):
    client = client_for(make_user())
    own = client.get(url, headers=GZIP | {"Sec-Fetch-Site": "same-origin"})
    forced = client.get(url, headers=GZIP | {"Sec-Fetch-Site": "cross-site"})
    assert len(gzip.decompress(own.content)) == len(forced.content)
    assert "Content-Encoding" not in forced


def test_an_archive_is_sent_as_it_is(client, benchmark):
    make_recorded(benchmark, ["cccmmm"] * 3)
    response = client.get("/b/pottery/export.zip", headers=GZIP)
    assert response.getvalue().startswith(b"PK") and "Content-Encoding" not in response
