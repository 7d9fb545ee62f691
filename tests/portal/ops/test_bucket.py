import pytest

from portal.ops.bucket import Bucket

OWN_KEYS = {"access_key": "dummy-s3-key", "secret_key": "dummy-s3-secret"}


@pytest.mark.parametrize(
    ("endpoint", "keys", "is_sent"),
    [
        ("http://127.0.0.1:1", OWN_KEYS, False),
        ("http://127.0.0.1:1", {}, False),
        (None, OWN_KEYS, False),
        (None, {}, True),
    ],
)
def test_the_aws_session_token_goes_only_to_aws_with_its_own_keys(
    monkeypatch, endpoint, keys, is_sent
):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        monkeypatch.setenv(name, f"dummy-{name}")
    bucket = Bucket(bucket_name="books", endpoint_url=endpoint, region_name="us-east-1", **keys)
    # Signing a URL uses the same credentials as a request, and sends nothing.
    assert ("dummy-AWS_SESSION_TOKEN" in bucket.url("book.md")) == is_sent
